#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/model/experiment.h"

/// The lab replaces only what it wrote itself and nobody has edited since, with a file of the same kind.
/// Results and kernels are known by their kind alone: a run is resumed on any machine, and a kernel is saved
/// by a person.
namespace kl {

enum class FileKind {
  results,
  experiment,
  html,
  pdf,
  markdown,
  csv,
  json_report,
  t4,
  benchmark,
  winners,
  array,
  picture,
  chart,
  kernel
};

using Paths = std::vector<std::filesystem::path>;

/// Throws Error if the file cannot be written, is one of the `inputs`, or holds anything but the lab's own
/// file of that kind.
void require_replaceable(const std::filesystem::path& path, FileKind kind, const Paths& inputs = {});

/// Writes the file if it is replaceable, so that it is known again until it is edited. Where the format has
/// comments, its last line holds its hash. The hashes of other files are kept in the user's data folder.
void write_own_file(const std::filesystem::path& path, FileKind kind, std::string_view bytes,
                    const Paths& inputs = {});

/// Their own files, their sources and their data.
Paths files_read_by(std::span<const Experiment> experiments);

/// "r.LABEL.json" for "r.json", with a number if that is taken.
std::filesystem::path free_name(const std::filesystem::path& path, const std::string& label);

}  // namespace kl
