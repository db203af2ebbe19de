#include "core/formats/experiment_file.h"

#include <algorithm>

#include "core/formats/source_tree.h"
#include "core/formats/spirv_text.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"
#include "core/support/toml_reader.h"

namespace kl {
namespace fs = std::filesystem;
namespace {

constexpr const char* experiment_file_name = "experiment.toml";

fs::path numbered_experiment(const fs::path& kernel_file, int number) {
  return kernel_file.parent_path() /
         (kernel_file.stem().string() + (number == 1 ? "" : "-" + std::to_string(number)) + ".toml");
}

/// A mistake elsewhere in the experiment is for whoever opens it to report.
bool has_source(const fs::path& experiment, const fs::path& kernel_file) {
  try {
    const TomlFile file(read_text_file(experiment, {}), experiment.string(), experiment_format);
    std::error_code error;
    return fs::equivalent(experiment.parent_path() / file.root()["source"].text(), kernel_file, error);
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> library_names() {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(kernels_folder(), error)) {
    if (fs::exists(entry.path() / experiment_file_name, error))
      names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

std::string read_text_file(const fs::path& path, const Overlay& overlay) {
  const auto edited = overlay.find(fs::absolute(path).lexically_normal());
  const std::string bytes = edited != overlay.end() ? edited->second : read_file(path, limits::source_bytes);
  return is_spirv_binary(bytes) ? disassemble_spirv(bytes, path) : clean_text(bytes, path);
}

std::set<std::string> main_sources(const Experiment& experiment) {
  std::set<std::string> keys{file_key(experiment.source)};
  for (const Variant& variant : experiment.variants) keys.insert(file_key(variant.source));
  for (const Baseline& baseline : experiment.baselines) keys.insert(file_key(baseline.source));
  for (const LinkedSource& linked : experiment.link) keys.insert(file_key(linked.source));
  keys.erase("");
  return keys;
}

void load_sources(Experiment& experiment, const Overlay& overlay) {
  experiment.unsaved = overlay;
  for (const std::string& key : main_sources(experiment))
    experiment.files[key] = read_text_file(experiment.path.parent_path() / key, overlay);
}

Experiment load_experiment(const fs::path& path, const Overlay& overlay) {
  Experiment experiment = parse_experiment(read_text_file(path, overlay), path);
  load_sources(experiment, overlay);
  return experiment;
}

Experiment load_source(const fs::path& path, const Overlay& overlay) {
  Experiment experiment{.name = valid_utf8(path.stem().string()),
                        .source = path.filename().string(),
                        .flags = {{"default", "", {}}},
                        .path = path};
  load_sources(experiment, overlay);
  return experiment;
}

fs::path experiment_beside(const fs::path& kernel_file) {
  std::error_code error;
  for (int number = 1; fs::exists(numbered_experiment(kernel_file, number), error); ++number) {
    if (has_source(numbered_experiment(kernel_file, number), kernel_file))
      return numbered_experiment(kernel_file, number);
  }
  const fs::path general = kernel_file.parent_path() / experiment_file_name;
  return has_source(general, kernel_file) ? general : fs::path();
}

fs::path new_experiment_beside(const fs::path& kernel_file) {
  int number = 1;
  for (std::error_code error; fs::exists(numbered_experiment(kernel_file, number), error);) ++number;
  return numbered_experiment(kernel_file, number);
}

std::vector<LibraryEntry> list_library() {
  std::vector<LibraryEntry> entries;
  for (const std::string& name : library_names()) {
    const fs::path path = kernels_folder() / name / experiment_file_name;
    const Experiment experiment = parse_experiment(read_file(path, limits::source_bytes), path);
    entries.push_back({name, experiment.title, experiment.description, experiment.question, path});
  }
  return entries;
}

fs::path resolve_target(const std::string& target) {
  std::error_code error;
  if (fs::exists(target, error) && !fs::is_directory(target, error)) return target;
  if (!target.empty() && fs::exists(fs::path(target) / experiment_file_name, error))
    return fs::path(target) / experiment_file_name;
  const std::vector<std::string> names = library_names();
  if (has(names, target)) return kernels_folder() / target / experiment_file_name;
  if (fs::is_directory(target, error))
    throw Error("the folder " + target + " has no " + experiment_file_name);
  if (contains(target, ".") || contains(target, "/")) throw Error("cannot read " + target + ": no such file");
  const std::string nearest = nearest_spelling(target, names);
  throw Error("'" + target + "' is neither a file nor an experiment of the library; " +
              (nearest.empty() ? "'kernel-lab library' lists those" : "did you mean '" + nearest + "'?"));
}

}  // namespace kl
