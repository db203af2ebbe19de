#include "core/capture/environment.h"

#include <algorithm>

#include "core/capture/journal/journal.h"
#include "core/support/error.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

/// Programs with no switch for their caches of binaries: their folder under ~/.cache, and how the names of
/// those caches start.
const std::map<std::string, std::string> binary_caches{{"darktable", "cached_"}, {"hashcat", "kernels"}};

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

/// Fills `view` with links to the entries of `real` that `is_shown`.
template <class Filter>
void mirror(const fs::path& real, const fs::path& view, const Filter& is_shown) {
  std::error_code ignored;
  if (fs::is_symlink(view, ignored)) fs::remove(view, ignored);
  make_folder(view);
  for (const fs::path& link : entries_of(view)) {
    if (!fs::exists(link, ignored)) fs::remove(link, ignored);
  }
  for (const fs::path& entry : entries_of(real)) {
    if (is_shown(entry.filename().string())) fs::create_symlink(entry, view / entry.filename(), ignored);
  }
}

/// A view of the user's cache folder without those caches, if there are any. The programs then build from
/// source under the layer once, and fill the view with binaries that the layer knows.
std::optional<fs::path> cache_without_binaries() {
  const fs::path real = cache_folder().parent_path();
  fs::path view = cache_folder() / "capture" / "cache";
  const auto is_filled = [&](const auto& cache) {
    return std::ranges::any_of(entries_of(real / cache.first), [&](const fs::path& entry) {
      return entry.filename().string().starts_with(cache.second);
    });
  };
  if (std::ranges::none_of(binary_caches, is_filled)) return std::nullopt;
  mirror(real, view, [](const std::string& name) { return !binary_caches.contains(name); });
  for (const auto& cache : binary_caches)
    mirror(real / cache.first, view / cache.first,
           [&](const std::string& name) { return !name.starts_with(cache.second); });
  return view;
}

bool names_library(const DriverSetting& setting, const fs::path& library) {
  std::error_code error;
  fs::path named = setting.path;
  if (named.extension() == ".icd" && fs::is_regular_file(named, error)) named = trim(read_file(named));
  return named.has_parent_path() ? fs::equivalent(named, library, error) : named == library.filename();
}

}  // namespace

DeviceChoice choose_device(const Inventory& inventory, const Settings& settings, const std::string& id) {
  DeviceChoice choice;
  std::vector<std::string> ids;
  std::map<std::string, std::uint32_t> counts;
  for (const Device& device : inventory.devices) {
    if (device.machine != inventory.machines.front().name) continue;
    if (device.id == id) choice = {device.driver, counts[device.driver]};
    ++counts[device.driver];
    ids.push_back(device.id);
  }
  if (!has(ids, id)) throw Error("this machine has no device '" + id + "'" + suggestion(id, ids));
  for (const DriverSetting& setting : settings.drivers) {
    if (names_library(setting, choice.library))
      choice.environment.insert(setting.environment.begin(), setting.environment.end());
  }
  return choice;
}

fs::path layer_path() {
  return builtin_driver_path().replace_filename("libkernel-lab-layer.so");
}

Environment layer_environment(const fs::path& journal, const std::optional<DeviceChoice>& device) {
  std::error_code error;
  if (!fs::exists(layer_path(), error)) throw Error("this installation lacks " + layer_path().string());
  // Loaders split their list at colons.
  if (contains(layer_path().string(), ":"))
    throw Error("a loader cannot be told of " + layer_path().string() +
                "; move Kernel Lab to a path without a colon");
  const char* others = std::getenv("OPENCL_LAYERS");
  std::vector<std::string> layers = split(others != nullptr ? others : "", ':');
  if (!has(layers, layer_path().string())) layers.push_back(layer_path());
  Environment environment{{"OPENCL_LAYERS", join(layers, ":")},
                          {journal::variable, journal.string()},
                          {"PYOPENCL_NO_CACHE", "1"},
                          {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
                          {"CLFFT_CACHE_PATH", std::nullopt}};
  if (const std::optional<fs::path> view = cache_without_binaries())
    environment["XDG_CACHE_HOME"] = view->string();
  if (!device) return environment;
  make_folder(journal / "vendors");
  write_file_atomically(journal / "vendors" / "driver.icd", device->library + "\n");
  environment["OCL_ICD_VENDORS"] = (journal / "vendors" / "").string();
  environment["OCL_ICD_FILENAMES"] = std::nullopt;
  for (const auto& [name, value] : device->environment) environment[name] = value;
  return environment;
}

}  // namespace kl
