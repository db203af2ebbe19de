#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/experiment.h"
#include "core/model/signature.h"

/// Other tools' files as experiments. Nothing here runs code, and bad input throws Error.
namespace kl {

struct Imported {
  Experiment experiment;  ///< With its `files`. `assumptions` say what was not carried over.
  std::map<std::string, std::filesystem::path> data;  ///< Files to copy, by their name in the experiment.
};

/// A Kernel Tuner T1 file, whose text was read from `path`.
Imported import_t1(std::string_view text, const std::filesystem::path& path);

/// The kernels of an experiment's source, or none if it cannot be built: Lab::signatures.
using FindSignatures = std::function<std::vector<KernelSignature>(const Experiment&)>;

/// A launch that the OpenCL Intercept Layer captured: a folder such as Replay/Enqueue_12_saxpy.
Imported import_capture(const std::filesystem::path& folder, const FindSignatures& find_signatures);

/// Writes experiment.toml and its files into `folder`, which must be new or empty, and nowhere else.
/// Returns the experiment's path.
std::filesystem::path write_imported(const Imported& imported, const std::filesystem::path& folder);

}  // namespace kl
