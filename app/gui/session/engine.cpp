#include "app/gui/session/engine.h"

#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "core/formats/settings_file.h"

namespace kl::gui {

RunOptions LabAccess::options(const std::stop_token& stop) const {
  RunOptions options{.cold = cold};
  if (left_out.empty()) return options;
  const Inventory inventory = lab->discover(stop);
  for (const auto* group : {&inventory.devices, &inventory.compilers}) {
    for (const Device& device : *group) {
      if (!left_out.contains(qs(device.id))) options.devices.push_back(device.id);
    }
  }
  if (options.devices.empty()) throw Error("No device is chosen. Tick one under Devices.");
  return options;
}

Engine::Engine() {
  access_.left_out = preference("devices/left_out").toStringList();
}

void Engine::change_settings(const Settings& settings) {
  // Saving would replace what could not be read.
  if (!settings_error_.isEmpty())
    throw Error("Mend the settings file first: " + settings_error_.toStdString());
  save_settings(settings);
  rescan();
}

void Engine::rescan() {
  try {
    settings_ = load_settings();
    settings_error_.clear();
  } catch (const Error& error) {
    settings_error_ = error.what();
    emit failed(settings_error_);
  }
  access_.lab = std::make_shared<Lab>(settings_);
  discover();
}

void Engine::share(const Engine& other) {
  settings_ = other.settings_;
  settings_error_ = other.settings_error_;
  access_.lab = other.access_.lab;
  inventory_ = other.inventory_;
  discover();
}

void Engine::discover() {
  discovery_.start([lab = access_.lab](const std::stop_token& stop) { return lab->discover(stop); },
                   [this](Inventory inventory) {
                     inventory_ = std::move(inventory);
                     emit inventory_changed();
                   },
                   [this](const QString& message) {
                     emit inventory_changed();
                     emit failed(message);
                   });
  emit inventory_changed();
}

Colour Engine::colour(const std::string& id) const {
  std::vector<Device> all = inventory_.devices;
  all.insert(all.end(), inventory_.compilers.begin(), inventory_.compilers.end());
  return device_colour(all, id);
}

bool Engine::chosen(const std::string& id) const {
  return !access_.left_out.contains(qs(id));
}

void Engine::choose(const std::string& id, bool chosen) {
  access_.left_out.removeAll(qs(id));
  if (!chosen) access_.left_out.push_back(qs(id));
  set_preference("devices/left_out", access_.left_out);
  emit choice_changed();
}

}  // namespace kl::gui
