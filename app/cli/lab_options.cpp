#include "app/cli/lab_options.h"

#include <algorithm>

#include "core/formats/settings_file.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl::cli {
namespace {

/// "NAME" or "NAME:WORKER". The colons of an IPv6 address are not followed by a path.
HostSetting parse_host(const std::string& text) {
  const std::size_t colon = std::min(text.find(":/"), text.find(":~"));
  HostSetting host{.name = text.substr(0, colon)};
  if (host.name.empty()) throw Error("--host: expected NAME or NAME:/PATH/TO/kernel-lab-worker");
  if (colon != std::string::npos) host.worker = text.substr(colon + 1);
  return host;
}

/// "NAME" or "NAME:OPTIONS".
HostSetting parse_slurm(const std::string& text) {
  const std::size_t colon = text.find(':');
  HostSetting host{.name = text.substr(0, colon), .launcher = Launcher::slurm};
  if (host.name.empty() || host.name.starts_with('-'))
    throw Error("--slurm: expected PARTITION, or NAME:OPTIONS such as 'a100:--gres=gpu:1'");
  host.options = colon != std::string::npos ? split_words(text.substr(colon + 1))
                                            : std::vector{"--partition=" + host.name};
  return host;
}

std::string absolute_path(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal().string();
}

}  // namespace

void LabOptions::declare_machines(Options& options) {
  options.list("--driver", drivers, "PATH", "An extra .icd file or driver library");
  options.list("--host", hosts, "NAME[:WORKER]", "A machine to reach through ssh, or one from the settings");
  options.list("--slurm", slurm, "PARTITION|NAME:OPTIONS", "A node to reach through srun");
  options.list("--compiler", compilers, "COMMAND", "An extra compiler for native baselines");
  options.number("--timeout", run.timeout_seconds, "SECONDS", "For one build or launch (default 30)");
}

void LabOptions::declare_matrix(Options& options) {
  options.list("--device", run.devices, "ID", "A device or compiler to use (default all)");
  options.list("--flags", overrides.flags, "TEXT", "One flag set; --flags= is the empty one");
  options.text("--options", overrides.options, "TEXT",
               "The host program's build options, for every flag set");
  options.list("--set", overrides.sets, "NAME=VALUES",
               "Sweep a parameter or macro: n=1024,2^20 or TILE=4..32*2");
}

void LabOptions::declare_launch(Options& options) {
  options.list("--arg", overrides.args, "NAME=VALUE",
               "A scalar, or a buffer's count and fill: x=4096:random(0,1)");
  options.text("--global", overrides.global, "SIZE", "The global size: 1e6, 2^20 or 1024x1024");
  options.list("--local", overrides.local, "SIZE", "The local size, or auto; several are swept");
  options.text("--kernel", overrides.kernel, "NAME", "Only this kernel");
  options.flag("--bare", overrides.bare, "Guess a .cl file's launch, even with an experiment beside it");
  options.list("--variant", overrides.variants, "NAME", "Only this variant or baseline");
}

Settings LabOptions::settings() const {
  Settings settings = load_settings();
  if (run.timeout_seconds == 0.0) throw Error("--timeout: expected more than 0 seconds");
  settings.timeout_seconds = run.timeout_seconds.value_or(settings.timeout_seconds);
  for (const std::string& path : drivers) {
    std::error_code error;
    const bool is_library_name = !contains(path, "/") && contains(path, ".so");
    if (!is_library_name && !std::filesystem::is_regular_file(path, error))
      throw Error("--driver " + path + ": no such .icd file or library");
    settings.drivers.push_back({.path = path});
  }
  settings.compilers.insert(settings.compilers.end(), compilers.begin(), compilers.end());
  // Reaching a machine can mean a wait in a queue, so a saved one is used only when it is named.
  const std::vector<HostSetting> saved = std::exchange(settings.hosts, {});
  for (const std::string& text : hosts)
    settings.hosts.push_back(find_named(saved, text) != nullptr ? *find_named(saved, text)
                                                                : parse_host(text));
  for (const std::string& text : slurm) settings.hosts.push_back(parse_slurm(text));
  return settings;
}

LabSession::LabSession(const LabOptions& options)
    : options(options),
      lab(options.settings()),
      inventory(lab.discover(interrupts.token(), [&](const Progress& now) { progress.show(now); })) {
  progress.clear();
}

std::vector<Experiment> LabSession::open(const std::vector<std::string>& targets) {
  std::vector<Experiment> experiments;
  for (const std::string& target : targets) {
    for (Experiment& experiment : lab.open(target, options.overrides, {}, options.run, interrupts.token())) {
      if (target.ends_with(".cl") && experiment.path.extension() == ".toml")
        print_error("using " + experiment.path.string() + ", saved beside " + target +
                    "; --bare guesses afresh");
      experiments.push_back(std::move(experiment));
    }
  }
  return experiments;
}

bool LabSession::report_missing() const {
  bool any = false;
  for (const DriverProblem& problem : inventory.problems) {
    const bool is_host = find_named(inventory.machines, problem.machine) == nullptr;
    const auto is_source = [&](const std::string& path) {
      return problem.source == path || problem.source == absolute_path(path);
    };
    if (!is_host && std::ranges::none_of(options.drivers, is_source)) continue;
    print_error(problem.source + " gave no device: " + problem.reason);
    any = true;
  }
  return any;
}

int LabSession::exit_status(bool failed) const {
  if (interrupts.token().stop_requested()) return exit_interrupted;
  return failed ? exit_failed : exit_ok;
}

}  // namespace kl::cli
