#include <algorithm>

#include "app/cli/lab_options.h"
#include "app/cli/results_text.h"
#include "core/formats/experiment_file.h"
#include "core/formats/results_file.h"
#include "core/support/files.h"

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

/// A slip such as "-o kernel.cl" must not cost the user a source.
void refuse_to_replace_sources(const fs::path& output, const std::vector<Experiment>& experiments) {
  for (const Experiment& experiment : experiments) {
    std::vector<fs::path> inputs{experiment.path};
    for (const auto& [name, text] : experiment.files) inputs.push_back(experiment.path.parent_path() / name);
    std::error_code error;
    if (std::ranges::none_of(inputs,
                             [&](const fs::path& input) { return fs::equivalent(input, output, error); }))
      continue;
    throw Error(output.string() + " is a part of the experiment; write to another file");
  }
}

void save_experiment(const fs::path& path, const std::vector<Experiment>& experiments) {
  if (experiments.size() != 1)
    throw Error("--save-experiment saves one experiment; give one target, and --kernel if it has several");
  refuse_to_replace_sources(path, experiments);
  Experiment experiment = experiments[0];
  const fs::path from = fs::absolute(experiment.path).parent_path();
  const auto move = [&](std::string& file) {
    if (!file.empty()) file = fs::proximate(from / file, fs::absolute(path).parent_path()).string();
  };
  move(experiment.source);
  std::ranges::for_each(experiment.include_dirs, move);
  for (Variant& variant : experiment.variants) move(variant.source);
  for (Baseline& baseline : experiment.baselines) move(baseline.source);
  for (Buffer& buffer : experiment.buffers) {
    move(buffer.fill.file);
    if (buffer.expected) move(buffer.expected->file);
  }
  write_file_atomically(path, to_toml(experiment));
}

RunOptions run_options(const Arguments& arguments) {
  RunOptions options = arguments.lab.run;
  options.save_to = arguments.output;
  options.outputs_folder = arguments.outputs_folder;
  if (arguments.resume && arguments.output.empty())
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
  refuse_to_replace_sources(arguments.output, experiments);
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
  // Once more, so that a failure is this command's own error.
  std::optional<Error> save_error;
  try {
    if (!options.save_to.empty() && !results.warnings.empty()) save_results(results, options.save_to);
  } catch (const Error& error) {
    save_error = error;
  }
  if (arguments.json) {
    std::fputs(to_json_text(results).c_str(), stdout);
  } else {
    print_results(results);
  }
  if (save_error) throw Error(*save_error);
  if (!results.complete)
    print_error(arguments.output.empty()
                    ? "interrupted"
                    : "interrupted; the finished cells are saved, and --resume goes on from them");
  return session.exit_status(missing || results.any_failure());
}

const Command command{
    "run", 40, "Build, verify and measure", [](Options& options) -> Action {
      auto arguments = std::make_shared<Arguments>();
      options.list("TARGET", arguments->targets, "",
                   "A .cl file, an experiment, a library name, or a results file to run again");
      options.text("-o,--output", arguments->output, "RESULTS.json", "Save the results, as cells finish");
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
      return [arguments] { return run(*arguments); };
    }};

}  // namespace
}  // namespace kl::cli
