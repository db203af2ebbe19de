#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <stop_token>
#include "core/model/experiment.h"
#include "core/model/recorded_launch.h"
#include "core/model/signature.h"

/// Other tools' files as experiments. Nothing here runs code, and bad input throws Error.
namespace kl {

class Lab;

struct Imported {
  Experiment experiment;  ///< With its `files`. `assumptions` say what was not carried over.
  std::map<std::string, std::filesystem::path> data;  ///< Files to copy, by their name in the experiment.
  std::vector<KernelParameter> parameters;  ///< Of a recorded launch's kernel, if any device built it.
};

/// A Kernel Tuner T1 file, whose text was read from `path`.
Imported import_t1(std::string_view text, const std::filesystem::path& path);

/// What an import asks of a compiler: the Lab's functions of these names.
struct SourceReader {
  std::function<void(Experiment&)> read_headers;
  std::function<std::vector<KernelSignature>(const Experiment&)> signatures;
};

SourceReader source_reader(Lab& lab, const std::stop_token& stop);

/// A launch of a running program, whose memories name their files by whole paths. The experiment holds copies
/// of the headers, so it needs nothing of the program's.
Imported import_recorded(const RecordedLaunch& launch, const SourceReader& reader);

/// A launch that the OpenCL Intercept Layer captured: a folder such as Replay/Enqueue_12_saxpy.
Imported import_capture(const std::filesystem::path& folder, const SourceReader& reader);

/// Writes experiment.toml and its files into `folder`, which must be new or empty, and nowhere else.
/// Returns the experiment's path.
std::filesystem::path write_imported(const Imported& imported, const std::filesystem::path& folder);

}  // namespace kl
