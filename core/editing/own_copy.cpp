#include "core/editing/own_copy.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/formats/source_tree.h"
#include "core/formats/spirv_text.h"
#include "core/support/files.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

using Contents = std::map<fs::path, std::string>;

// Holds a version and the fingerprint of the files as they were copied.
constexpr std::string_view stamp_name = ".bundled";

Contents files_in(const fs::path& folder) {
  Contents files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().filename() == stamp_name) continue;
    files[entry.path().lexically_relative(folder)] = read_file(entry);
  }
  return files;
}

std::string stamp_of(const Contents& files) {
  std::string all;
  for (const auto& [name, bytes] : files) all += name.string() + content_hash(bytes);
  return "format 1\n" + content_hash(all) + "\n";
}

void write_files(const Contents& files, const fs::path& folder) {
  for (const auto& [name, bytes] : files) {
    make_folder((folder / name).parent_path());
    write_file_atomically(folder / name, bytes);
  }
}

}  // namespace

fs::path make_new_folder(const fs::path& parent, std::string_view name) {
  std::string plain(name.empty() ? "experiment" : name.substr(0, 100));
  std::ranges::replace_if(plain, [](char c) { return c == '/' || c == '.' || c == '\0'; }, '-');
  make_folder(parent);
  for (int number = 1;; ++number) {
    fs::path folder = parent / (number == 1 ? plain : fmt::format("{}-{}", plain, number));
    std::error_code error;
    if (fs::create_directory(folder, error)) return folder;
    if (error && error != std::errc::file_exists) {
      throw Error(fmt::format("cannot make {}: {}", folder.string(), error.message()));
    }
  }
}

fs::path own_copy(const fs::path& bundled_file, const fs::path& parent) {
  const fs::path folder = parent / bundled_file.parent_path().filename();
  fs::path copy = folder / bundled_file.filename();
  try {
    const Contents bundled = files_in(bundled_file.parent_path());
    const std::string stamp = stamp_of(bundled);
    if (fs::exists(copy)) {
      const std::string copied = fs::exists(folder / stamp_name) ? read_file(folder / stamp_name) : "";
      if (copied == stamp || copied != stamp_of(files_in(folder))) return copy;
    }
    write_files(bundled, folder);
    write_file_atomically(folder / stamp_name, stamp_of(files_in(folder)));
  } catch (const fs::filesystem_error& error) {
    throw Error(error.what());
  }
  return copy;
}

fs::path write_experiment(const Experiment& experiment, const fs::path& parent) {
  Files files = experiment.files;
  for (auto& [key, text] : files) {
    if (lower_case(key).ends_with(".spv")) text = assemble_spirv(text, key);
  }
  files.insert(experiment.data.begin(), experiment.data.end());
  for (const auto& file : files) {
    if (file.first.starts_with('/'))
      throw Error(fmt::format("cannot copy '{}': it is not a path relative to the experiment", file.first));
  }
  files["experiment.toml"] = experiment.text;
  return (write_tree(make_new_folder(parent, experiment.name), files) / "experiment.toml").lexically_normal();
}

}  // namespace kl
