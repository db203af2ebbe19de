#include "core/exchange/import.h"

#include "core/exchange/new_folder.h"
#include "core/formats/experiment_file.h"
#include "core/run/lab.h"
#include "core/support/files.h"

namespace kl {

SourceReader source_reader(Lab& lab, const std::stop_token& stop) {
  return {[&lab, stop](Experiment& experiment) { lab.read_headers(experiment, stop); },
          [&lab, stop](const Experiment& experiment) { return lab.signatures(experiment, {}, stop); }};
}

std::filesystem::path write_imported(const Imported& imported, const std::filesystem::path& folder) {
  std::filesystem::path path = folder / "experiment.toml";
  const std::string text = to_toml(imported.experiment);
  try {
    parse_experiment(text, path);
  } catch (const Error& error) {
    throw Error("this does not make a valid experiment: " + error.key() + ": " + error.message());
  }
  for (const auto& [name, source] : imported.experiment.files) {
    const std::filesystem::path relative = std::filesystem::path(name).lexically_normal();
    if (relative.is_absolute() || *relative.begin() == "..") {
      throw Error("the kernel includes '" + name +
                  "', which lies outside its folder; move that file beside the kernel and import again");
    }
  }

  make_new_folder(folder);
  for (const auto& [name, source] : imported.experiment.files) {
    make_folder((folder / name).parent_path());
    write_file_atomically(folder / name, source);
  }
  for (const auto& [name, from] : imported.data) write_file_atomically(folder / name, read_file(from));
  write_file_atomically(path, text);
  return path;
}

}  // namespace kl
