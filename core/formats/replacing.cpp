#include "core/formats/replacing.h"

#include <fstream>

#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace kl {
namespace fs = std::filesystem;
namespace {

using namespace std::string_view_literals;

constexpr std::string_view stamp_start = "# Kernel Lab may replace this file until it is edited: ";

/// What the file would have to be, in words; nothing if it is that. Each kind is known by how it starts.
std::string_view unmet_kind(const fs::path& path, FileKind kind) {
  std::string head(4096, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
  const auto unless = [](bool is_it, std::string_view words) { return is_it ? "" : words; };
  switch (kind) {
    case FileKind::results:
      return unless(head.starts_with('{') && contains(head, "\"lab_version\":"), "a results file");
    case FileKind::experiment: {
      const std::string text = fs::file_size(path) < limits::source_bytes ? read_file(path) : "";
      return unless(text == stamped(text.substr(0, text.rfind(stamp_start))), "an unedited experiment");
    }
    case FileKind::html:
      return unless(contains(head, " - Kernel Lab</title>"), "an HTML report");
    case FileKind::pdf:
      return unless(contains(head, "/Creator (\xFE\xFF\0K\0e\0r\0n\0e\0l\0 \0L\0a\0b"sv), "a PDF report");
    case FileKind::markdown:
      return unless(contains(head, " · Kernel Lab ") || contains(head, " · New: "), "a Markdown report");
    case FileKind::csv:
      return unless(head.starts_with("experiment,variant,device,flag_set,flags,"), "a CSV report");
    case FileKind::json_report:
      return unless(head.starts_with(R"({"format":1,"lab_version")") ||
                        head.starts_with("{\n  \"format\": 1,\n  \"threshold\""),
                    "a JSON report");
    case FileKind::t4:
      return unless(contains(head, "\n \"metadata\": {\n  \"timeunit\": \"milliseconds\"\n }"), "a T4 file");
    case FileKind::benchmark:
      return unless(contains(head, R"("executable":"kernel-lab )"), "a Google Benchmark file");
    case FileKind::winners:
      return unless(contains(head.substr(0, 80), "Tuning winners from Kernel Lab"),
                    "a file of tuning winners");
    case FileKind::array:
      return unless(head.starts_with("\x93NUMPY"), "an array");
    case FileKind::picture:
      return unless(head.starts_with("\x89PNG") && contains(head, "Software\0Kernel Lab"sv), "a picture");
    case FileKind::chart:
      return unless(contains(head, chart_signature) ||
                        contains(head, "/Creator (\xFE\xFF\0A\0 \0K\0e\0r\0n\0e\0l\0 \0L\0a\0b"sv),
                    "a chart");
    case FileKind::kernel:
      return unless(lower_case(path.extension().string()) == ".cl", "a kernel file");
  }
  return "";
}

}  // namespace

void require_replaceable(const fs::path& path, FileKind kind, const Paths& inputs) {
  std::error_code error;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(input, path, error))
      throw Error(path.string() + " is one of the inputs; write to another file");
  }
  require_writable(path);
  if (!fs::is_regular_file(path, error) || fs::is_empty(path, error)) return;
  if (const std::string_view wanted = unmet_kind(path, kind); !wanted.empty()) {
    throw Error(path.string() + " is not " + std::string(wanted) +
                (kind == FileKind::kernel ? "" : " that Kernel Lab wrote") +
                ", so it is not replaced; write to another file, or delete it first");
  }
}

Paths files_read_by(std::span<const Experiment> experiments) {
  Paths paths;
  for (const Experiment& experiment : experiments) {
    const fs::path folder = experiment.path.parent_path();
    paths.insert(paths.end(), {experiment.path, experiment.stored_in});
    for (const auto& file : experiment.files) paths.push_back(folder / file.first);
    for (const Fill* fill : experiment.file_fills()) paths.push_back(folder / fill->file);
  }
  return paths;
}

std::string stamped(const std::string& toml) {
  return toml + std::string(stamp_start) + content_hash(toml) + "\n";
}

fs::path free_name(const fs::path& path, const std::string& label) {
  for (int number = 1;; ++number) {
    const std::string middle = "." + label + (number == 1 ? "" : "-" + std::to_string(number));
    fs::path name = path.parent_path() / (path.stem().string() + middle + path.extension().string());
    if (std::error_code error; !fs::exists(name, error)) return name;
  }
}

}  // namespace kl
