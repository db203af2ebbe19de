#include "core/formats/settings_file.h"

#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/paths.h"
#include "core/support/text.h"
#include "core/support/toml_reader.h"
#include "core/support/units.h"

namespace kl {
namespace {

constexpr int settings_format = 1;

DriverSetting read_driver(const TomlValue& table) {
  table.allow_only({"path", "name", "environment"});
  DriverSetting driver{table.required("path").text(), table["name"].text(), {}};
  for (const TomlValue& variable : table["environment"].members())
    driver.environment[variable.name()] = variable.text();
  return driver;
}

HostSetting read_host(const TomlValue& table) {
  table.allow_only({"name", "launcher", "options", "worker"});
  const bool slurm = table["launcher"].one_of({"ssh", "slurm"}, "ssh") == "slurm";
  return {table.required("name").text(), slurm ? Launcher::slurm : Launcher::ssh, table["options"].texts(),
          table["worker"].text(HostSetting{}.worker)};
}

}  // namespace

std::filesystem::path settings_path() {
  return config_folder() / "settings.toml";
}

Settings load_settings(const std::filesystem::path& path) {
  Settings settings;
  std::error_code error;
  if (!std::filesystem::exists(path, error)) return settings;
  const TomlFile file(clean_text(read_file(path, limits::source_bytes), path.string()), path.string(),
                      settings_format);
  const TomlValue root = file.root();
  root.allow_only({"format", "timeout", "memory_budget_bytes", "compilers", "prices", "drivers", "hosts"});
  settings.timeout_seconds = root["timeout"].number(settings.timeout_seconds);
  if (settings.timeout_seconds == 0) root["timeout"].fail("expected more than 0 seconds");
  settings.memory_budget_bytes = root["memory_budget_bytes"].integer(0, 0, INT64_MAX);
  settings.compilers = root["compilers"].texts();
  for (const TomlValue& price : root["prices"].members()) settings.prices[price.name()] = price.number(0);
  for (const TomlValue& driver : root["drivers"].items()) settings.drivers.push_back(read_driver(driver));
  for (const TomlValue& host : root["hosts"].items()) settings.hosts.push_back(read_host(host));
  return settings;
}

void save_settings(const Settings& settings, const std::filesystem::path& path) {
  std::string text = "format = " + std::to_string(settings_format) +
                     "\ntimeout = " + format_exact(settings.timeout_seconds) +
                     "\nmemory_budget_bytes = " + std::to_string(settings.memory_budget_bytes) +
                     "\ncompilers = " + toml_texts(settings.compilers) + "\n\n[prices]\n";
  for (const auto& [id, price] : settings.prices) text += toml_key(id) + " = " + format_exact(price) + "\n";
  for (const DriverSetting& driver : settings.drivers) {
    text += "\n[[drivers]]\npath = " + toml_text(driver.path) + "\nname = " + toml_text(driver.name) + "\n";
    for (const auto& [name, value] : driver.environment)
      text += "environment." + toml_key(name) + " = " + toml_text(value) + "\n";
  }
  for (const HostSetting& host : settings.hosts) {
    text += "\n[[hosts]]\nname = " + toml_text(host.name) +
            "\nlauncher = " + toml_text(host.launcher == Launcher::slurm ? "slurm" : "ssh") +
            "\noptions = " + toml_texts(host.options) + "\nworker = " + toml_text(host.worker) + "\n";
  }
  if (path.has_parent_path()) make_folder(path.parent_path());
  write_file_atomically(path, text);
}

}  // namespace kl
