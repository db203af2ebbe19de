#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/model/experiment.h"

/// The lab replaces only what it wrote itself, with a file of the same kind.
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

/// What the file of a chart says of its maker.
inline constexpr std::string_view chart_signature = "A Kernel Lab chart";

using Paths = std::vector<std::filesystem::path>;

/// Throws Error if the file cannot be written, is one of the `inputs`, or holds anything but the lab's own
/// file of that kind.
void require_replaceable(const std::filesystem::path& path, FileKind kind, const Paths& inputs = {});

/// Their own files, their sources and their data.
Paths files_read_by(std::span<const Experiment> experiments);

/// The TOML with a last line by which require_replaceable knows that nobody has edited it.
std::string stamped(const std::string& toml);

/// "r.LABEL.json" for "r.json", with a number if that is taken.
std::filesystem::path free_name(const std::filesystem::path& path, const std::string& label);

}  // namespace kl
