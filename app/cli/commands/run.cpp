#include <algorithm>

#include "app/cli/lab_options.h"
#include "app/cli/results_text.h"
#include "app/report/delegate.h"
#include "core/formats/experiment_file.h"
#include "core/formats/replacing.h"
#include "core/formats/results_file.h"
#include "core/support/files.h"
#include "core/support/units.h"

namespace kl::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  LabOptions lab;
  std::vector<std::string> targets;
  std::string output;
  std::string outputs_folder;
  std::string experiment_file;
  std::optional<double> search_seconds;
  bool resume = false;
  bool peaks = false;
  bool launch_costs = false;
  bool json = false;
};

void save_experiment(const fs::path& path, const std::vector<Experiment>& experiments) {
  if (experiments.size() != 1)
    throw Error("--save-experiment saves one experiment; give one target, and --kernel if it has several");
  require_replaceable(path, FileKind::experiment, files_read_by(experiments));
  Experiment experiment = experiments[0];
  const fs::path from = fs::absolute(experiment.path).parent_path();
  const auto move = [&](std::string& file) {
    if (!file.empty()) file = fs::proximate(from / file, fs::absolute(path).parent_path()).string();
  };
  move(experiment.source);
  std::ranges::for_each(experiment.include_dirs, move);
  for (Variant& variant : experiment.variants) move(variant.source);
  for (Baseline& baseline : experiment.baselines) move(baseline.source);
  for (Fill* fill : experiment.file_fills()) move(fill->file);
  write_file_atomically(path, stamped(to_toml(experiment)));
}

bool names_a_report(const std::string& output) {
  const std::optional<report::Format> format = report::format_named_by(output);
  return format && format != report::Format::json;
}

/// An interrupted run replaces no report. Its results go beside that, from where they can be resumed.
bool write_report(const Results& results, const fs::path& output) {
  const TemporaryFolder folder;
  const fs::path file = results.complete
                            ? folder.path() / "results.json"
                            : free_name(fs::path(output).replace_extension(".json"), "interrupted");
  save_results(results, file);
  if (results.complete) return report::run_with_helper({output, {file}});
  print_error("the finished cells are in " + file.string());
  return true;
}

void mention_large_data(const Results& results) {
  for (const Experiment& experiment : results.experiments) {
    for (const auto& [name, file] : experiment.large_data) {
      print_error(name + " (" + format_bytes(file.bytes) +
                  ") is named in the results but too large to be in them; keep it, to run them again");
    }
  }
}

RunOptions run_options(const Arguments& arguments) {
  RunOptions options = arguments.lab.run;
  if (names_a_report(arguments.output)) {
    report::require_replaceable(arguments.output);
  } else {
    options.save_to = arguments.output;
  }
  options.outputs_folder = arguments.outputs_folder;
  if (arguments.resume && options.save_to.empty())
    throw Error("--resume needs -o, the results file to go on with");
  if (arguments.resume && fs::exists(options.save_to))
    options.resume = std::make_shared<const Results>(load_results(options.save_to));
  return options;
}

int run(const Arguments& arguments) {
  const RunOptions options = run_options(arguments);
  LabSession session(arguments.lab);
  const bool missing = session.report_missing();
  std::vector<Experiment> experiments = session.open(arguments.targets);
  for (Experiment& experiment : experiments) {
    Measure& measure = experiment.measure;
    measure.peaks = measure.peaks || arguments.peaks;
    measure.launch_costs = measure.launch_costs || arguments.launch_costs;
    measure.search_seconds = arguments.search_seconds.value_or(measure.search_seconds);
    if (!arguments.json) print_assumptions(experiment);
  }
  if (!arguments.experiment_file.empty()) save_experiment(arguments.experiment_file, experiments);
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
  std::fflush(stdout);
  for (const std::string& warning : results.warnings) {
    if (warning.starts_with(not_saved)) throw Error(warning);
  }
  if (names_a_report(arguments.output) && !write_report(results, arguments.output)) return exit_usage;
  if (!options.save_to.empty()) mention_large_data(results);
  if (!results.complete)
    print_error(options.save_to.empty()
                    ? "interrupted"
                    : "interrupted; any finished cells are saved, and --resume goes on from them");
  return session.exit_status(missing || results.any_failure());
}

const Command command{
    "run", 40, "Build, verify and measure", [](Options& options) -> Action {
      auto arguments = std::make_shared<Arguments>();
      options.list("TARGET", arguments->targets, "",
                   "A .cl file, an experiment, a library name, or a results file to run again");
      options.text("-o,--output", arguments->output, "FILE",
                   "Save the results as cells finish, or write a report: .html, .pdf, .md or .csv");
      arguments->lab.declare_matrix(options);
      arguments->lab.declare_launch(options);
      options.number("--budget", arguments->lab.run.budget_seconds, "SECONDS",
                     "Of sampling per cell (default 0.5)");
      options.number("--search", arguments->search_seconds, "SECONDS",
                     "Try tuning values for only this long on each device");
      options.flag("--peaks", arguments->peaks, "Also measure each device's peak rates, for a roofline");
      options.flag("--launch-costs", arguments->launch_costs, "Also measure what a launch costs");
      options.flag("--cold", arguments->lab.run.cold, "Defeat the drivers' build caches");
      options.flag("--resume", arguments->resume, "Keep the finished cells of the -o file");
      options.text("--save-outputs", arguments->outputs_folder, "FOLDER",
                   "Write every cell's outputs as .npy");
      options.text("--save-experiment", arguments->experiment_file, "FILE.toml",
                   "Write the experiment, with its guesses and these options");
      options.flag("--json", arguments->json, "Print the results file instead of tables");
      arguments->lab.declare_machines(options);
      return [arguments] {
        // A kernel's saved experiment may be the file that is about to be written.
        arguments->lab.overrides.bare |= !arguments->experiment_file.empty();
        return run(*arguments);
      };
    }};

}  // namespace
}  // namespace kl::cli
