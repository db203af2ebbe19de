#pragma once

#include <filesystem>
#include <string_view>

#include "core/model/experiment.h"

// The user's own copies of experiments. Failures throw Error.
namespace kl {

// Makes a folder in `parent` called `name`, or `name-2` and so on if that is taken.
std::filesystem::path make_new_folder(const std::filesystem::path& parent, std::string_view name);

// The experiment file of the user's copy, under `parent`, of a bundled experiment. The copy is made on first
// use. One that the user has not changed follows new versions of the bundled experiment.
std::filesystem::path own_copy(const std::filesystem::path& bundled_file,
                               const std::filesystem::path& parent);

// Writes an experiment with its sources and embedded data into a new folder of `parent`, and returns its
// experiment file. The names may come from a results file, so none can lead out of that folder.
std::filesystem::path write_experiment(const Experiment& experiment, const std::filesystem::path& parent);

}  // namespace kl
