#include "app/cli/results_text.h"
#include "app/cli/running.h"
#include "core/formats/results_file.h"

namespace kl::cli::run_command {
namespace {

struct Arguments {
  LabOptions lab;
  std::vector<std::string> targets;
  RunningOptions running;
  bool peaks = false;
  bool launch_costs = false;
  bool json = false;
};

int run(const Arguments& arguments) {
  const RunOptions options = arguments.running.run_options(arguments.lab);
  LabSession session(arguments.lab);
  const bool missing = session.report_missing();
  std::vector<Experiment> experiments = session.open(arguments.targets);
  for (Experiment& experiment : experiments) {
    Measure& measure = experiment.measure;
    measure.peaks = measure.peaks || arguments.peaks;
    measure.launch_costs = measure.launch_costs || arguments.launch_costs;
    arguments.running.bound_search(measure);
    if (!arguments.json) print_assumptions(experiment);
  }
  arguments.running.save_experiment(experiments);
  std::fflush(stdout);
  const Results results = session.lab.run(
      experiments, options, {.progress = [&](const Progress& now) { session.progress.show(now); }},
      session.interrupts.token());
  session.progress.clear();
  if (results.cells.empty()) return exit_interrupted;
  if (arguments.json) {
    std::fputs(to_json_text(results).c_str(), stdout);
  } else {
    print_results(results);
  }
  if (!arguments.running.wind_up(results)) return exit_usage;
  return session.exit_status(missing || results.any_failure());
}

const Command command{
    "run", 40, "Build, verify and measure", [](Options& options) -> Action {
      auto arguments = std::make_shared<Arguments>();
      options.list("TARGET", arguments->targets, "",
                   "A .cl file, an experiment, a library name, or a results file to run again");
      arguments->running.declare(options);
      arguments->lab.declare_matrix(options);
      arguments->lab.declare_launch(options);
      options.number("--budget", arguments->lab.run.budget_seconds, "SECONDS",
                     "Of sampling per cell (default 0.5)");
      options.flag("--peaks", arguments->peaks, "Also measure each device's peak rates, for a roofline");
      options.flag("--launch-costs", arguments->launch_costs, "Also measure what a launch costs");
      options.flag("--cold", arguments->lab.run.cold, "Defeat the drivers' build caches");
      options.flag("--json", arguments->json, "Print the results file instead of tables");
      arguments->lab.declare_machines(options);
      return [arguments] {
        // A kernel's saved experiment may be the file that is about to be written.
        arguments->lab.overrides.bare |= !arguments->running.experiment_file.empty();
        return run(*arguments);
      };
    }};

}  // namespace
}  // namespace kl::cli::run_command
