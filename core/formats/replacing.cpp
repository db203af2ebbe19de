#include "core/formats/replacing.h"

#include <array>
#include <fstream>
#include <optional>

#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view stamp_words = "Kernel Lab may replace this file until it is edited: ";

std::string_view describe(FileKind kind) {
  switch (kind) {
    case FileKind::results:
      return "a results file";
    case FileKind::experiment:
      return "an experiment";
    case FileKind::html:
      return "an HTML report";
    case FileKind::pdf:
      return "a PDF report";
    case FileKind::markdown:
      return "a Markdown report";
    case FileKind::csv:
      return "a CSV report";
    case FileKind::json_report:
      return "a JSON report";
    case FileKind::t4:
      return "a T4 file";
    case FileKind::benchmark:
      return "a Google Benchmark file";
    case FileKind::winners:
      return "a file of tuning winners";
    case FileKind::array:
      return "an array";
    case FileKind::picture:
      return "a picture";
    case FileKind::chart:
      return "a chart";
    case FileKind::kernel:
      return "a kernel file";
  }
  return "";
}

/// Stored: a change to a kind's words makes its older files someone else's.
std::string hash_of(FileKind kind, std::string_view bytes) {
  return content_hash(std::string(describe(kind)) + content_hash(bytes));
}

/// The last line for these bytes. Empty where the format has no comments.
std::string stamp_for(const fs::path& path, FileKind kind, std::string_view bytes) {
  const std::string extension = lower_case(path.extension().string());
  const std::string text = std::string(stamp_words) + hash_of(kind, bytes);
  if (kind == FileKind::experiment) return "# " + text + "\n";
  if (kind == FileKind::html || kind == FileKind::markdown ||
      (kind == FileKind::chart && extension == ".svg"))
    return "\n<!-- " + text + " -->\n";
  return kind == FileKind::winners && bytes.starts_with("/*") ? "/* " + text + " */\n" : "";
}

/// An empty file, which says that the lab wrote these bytes under this name. The folder is left out, so that
/// it can be moved.
fs::path receipt_for(const fs::path& path, FileKind kind, std::string_view bytes) {
  return data_folder() / "written" / content_hash(path.filename().string() + hash_of(kind, bytes));
}

/// Nothing if the file is not the lab's own, and an empty path if it needs no receipt.
std::optional<fs::path> proof_of_origin(const fs::path& path, FileKind kind) {
  const auto found = [](bool is_own) { return is_own ? std::optional(fs::path()) : std::nullopt; };
  if (kind == FileKind::kernel)
    return found(has(std::array{".cl", ".spvasm"}, lower_case(path.extension().string())));
  std::error_code error;
  if (fs::file_size(path, error) > (kind == FileKind::array ? limits::data_bytes : limits::results_bytes))
    return std::nullopt;
  const std::string file = read_file(path);
  if (kind == FileKind::results) {
    // A JSON report holds results too, on one line.
    if (file.starts_with("{\"") && contains(file, "\"analysis\":"))
      return proof_of_origin(path, FileKind::json_report);
    const std::string head = file.substr(0, 4096);
    return found(head.starts_with('{') && head.find("\"lab_version\":") < head.find("\"title\":"));
  }
  const std::size_t stamp_size = stamp_for(path, kind, std::string_view(file).substr(0, 2)).size();
  if (stamp_size == 0) {
    fs::path receipt = receipt_for(path, kind, file);
    return fs::exists(receipt, error) ? std::optional(std::move(receipt)) : std::nullopt;
  }
  const std::string_view body = std::string_view(file).substr(0, file.size() - stamp_size);
  return found(file.ends_with(stamp_for(path, kind, body)));
}

/// Returns the receipt of the file that would go, if it has one.
fs::path check_replaceable(const fs::path& path, FileKind kind, const Paths& inputs) {
  std::error_code error;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(input, path, error))
      throw Error(path.string() + " is one of the inputs; write to another file");
  }
  require_writable(path);
  if (!fs::is_regular_file(path, error) || fs::is_empty(path, error)) return {};
  if (std::optional<fs::path> receipt = proof_of_origin(path, kind)) return std::move(*receipt);
  const bool by_kind = kind == FileKind::kernel || kind == FileKind::results;
  throw Error(path.string() + (by_kind ? " is not " : " was edited, or is not ") +
              std::string(describe(kind)) + (by_kind ? "" : " that Kernel Lab wrote") +
              ", so it is not replaced; write to another file, or delete it first");
}

}  // namespace

void require_replaceable(const fs::path& path, FileKind kind, const Paths& inputs) {
  check_replaceable(path, kind, inputs);
}

void write_own_file(const fs::path& path, FileKind kind, std::string_view bytes, const Paths& inputs) {
  const fs::path old_receipt = check_replaceable(path, kind, inputs);
  const std::string stamp = stamp_for(path, kind, bytes);
  if (!stamp.empty()) return write_file_atomically(path, std::string(bytes) + stamp);
  write_file_atomically(path, bytes);
  // Without a receipt the file is only the safer, so a read-only home folder is no error.
  std::error_code ignored;
  fs::remove(old_receipt, ignored);
  const fs::path receipt = receipt_for(path, kind, bytes);
  fs::create_directories(receipt.parent_path(), ignored);
  std::ofstream{receipt};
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

fs::path free_name(const fs::path& path, const std::string& label) {
  for (int number = 1;; ++number) {
    const std::string middle = "." + label + (number == 1 ? "" : "-" + std::to_string(number));
    fs::path name = path.parent_path() / (path.stem().string() + middle + path.extension().string());
    if (std::error_code error; !fs::exists(name, error)) return name;
  }
}

}  // namespace kl
