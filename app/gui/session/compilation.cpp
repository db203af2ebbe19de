#include "app/gui/session/compilation.h"

#include "app/gui/support/text.h"
#include "core/run/launch/headers.h"
#include "core/support/names.h"

namespace kl::gui {

namespace fs = std::filesystem;

std::vector<Problem> problems_of(const std::vector<Diagnostic>& diagnostics, const Experiment& experiment,
                                 const fs::path& folder, const QString& source) {
  std::vector<Problem> problems;
  for (const Diagnostic& diagnostic : diagnostics) {
    const Location& at = diagnostic.location;
    const bool own = experiment.files.contains(at.file);
    problems.push_back({diagnostic.severity,
                        own ? (folder / at.file).lexically_normal() : fs::path(),
                        own ? at.line : 0,
                        at.column,
                        qs(diagnostic.message),
                        {source}});
  }
  return problems;
}

Compilation compile_kernel(Lab& lab, const Experiment& source, const Overrides& choices,
                           const std::vector<std::string>& devices, const std::stop_token& stop) {
  auto [reading, guesses] = lab.read_kernel(source.path, choices, source.unsaved, {.devices = devices}, stop);
  const fs::path folder = source.path.parent_path();
  std::vector<Problem> problems = problems_of(reading.diagnostics, reading.source, folder, builtin_device);
  for (const std::string& name : reading.proposed) {
    const MacroUse& macro = *find_named(reading.macros, name);
    const Diagnostic note{Severity::warning,
                          {macro.file, macro.line, 1},
                          name + " is not defined, so the lab proposes a value under Macros"};
    problems.push_back(problems_of({note}, reading.source, folder, {}).front());
    problems.back().sources.clear();
  }
  return {!reading.built_by.empty(), reading.built_by == builtin_device, std::move(reading.source),
          std::move(problems),       std::move(reading.macros),          std::move(reading.kernels),
          std::move(guesses),        std::move(reading.missing_headers)};
}

Compilation compile_experiment(Lab& lab, const Experiment& experiment,
                               const std::vector<std::string>& devices, const std::stop_token& stop) {
  Compilation result{.source = experiment};
  lab.read_headers(result.source, stop);
  Experiment lean = result.source;
  lab.bind_macros(lean, stop);
  // One flag set is enough to find mistakes.
  lean.baselines.clear();
  const auto general = std::ranges::find_if(experiment.flags, [](const FlagSet& set) {
    return set.only.devices.empty() && set.only.extensions.empty();
  });
  lean.flags = {general == experiment.flags.end() ? FlagSet{.name = "default"} : *general};
  for (const std::string& device : devices) {
    const std::vector<BuildResult> builds = lab.build(lean, {.devices = {device}}, stop);
    result.succeeded = std::ranges::none_of(builds, is_failure, &BuildResult::status);
    result.by_builtin = result.succeeded && device == builtin_device;
    for (const BuildResult& built : builds) {
      if (result.succeeded) std::ranges::copy(built.kernels, std::back_inserter(result.kernels));
      if (device != devices.front()) continue;
      result.missing_headers = missed_by(built.build);
      std::ranges::copy(problems_of(built.build.diagnostics, lean, experiment.path.parent_path(), qs(device)),
                        std::back_inserter(result.problems));
      std::ranges::copy_if(
          built.outline.macros, std::back_inserter(result.macros),
          [&](const MacroUse& macro) { return !macro.misspelt && !find_named(result.macros, macro.name); });
    }
    if (result.succeeded && !result.kernels.empty()) break;
  }
  return result;
}

}  // namespace kl::gui
