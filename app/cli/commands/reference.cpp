#include "core/editing/reference.h"

#include "app/cli/command.h"
#include "app/cli/lab_options.h"
#include "app/cli/results_text.h"
#include "core/model/doubts.h"
#include "core/support/files.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl::cli::reference_command {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  LabOptions lab;
  std::string target;
};

/// The first cell alone, judged by no earlier reference.
Experiment first_cell_of(Experiment experiment) {
  experiment.variants.resize(1);
  experiment.flags.resize(1);
  experiment.baselines.clear();
  experiment.measure = {.budget_seconds = 0};
  for (auto* parameters : {&experiment.problem, &experiment.tuning}) {
    for (Parameter& parameter : *parameters) parameter.values.resize(1);
  }
  for (Buffer& buffer : experiment.buffers) buffer.expected.reset();
  return experiment;
}

void require_own_inputs(const Experiment& experiment, const Overrides& overrides) {
  std::error_code error;
  if (!experiment.stored_in.empty() ||
      fs::equivalent(experiment.path.parent_path().parent_path(), kernels_folder(), error))
    throw Error("a reference is kept with an experiment of your own; write one with 'run --save-experiment'");
  if (experiment.variants.empty()) throw Error(experiment.name + " has no kernel");
  const bool changes_inputs =
      !overrides.args.empty() || !overrides.global.empty() || !overrides.options.empty();
  if (experiment.path.extension() == ".toml" && changes_inputs)
    throw Error("--arg, --global and --options would give a reference for other inputs; change " +
                experiment.path.string() + " instead");
}

int keep_reference(const Arguments& arguments) {
  LabSession session(arguments.lab);
  const std::vector<Experiment> experiments = session.open({arguments.target});
  if (experiments.size() != 1)
    throw Error(arguments.target + " has several kernels; choose one with --kernel");
  const Experiment& experiment = experiments.front();
  require_own_inputs(experiment, arguments.lab.overrides);
  print_assumptions(experiment);

  RunOptions options = arguments.lab.run;
  if (options.devices.empty()) options.devices = {builtin_device};
  options.devices.resize(1);
  const Experiment single = first_cell_of(experiment);
  const Results results = session.lab.run({single}, options, {}, session.interrupts.token());
  if (!results.complete) return exit_interrupted;
  const Cell& cell = results.cells.front();
  if (!has_answer(cell) || !cell.check.unstable.empty()) {
    print_results(results);
    print_error("this cell has no steady answer to keep");
    return exit_failed;
  }
  const bool is_bare = experiment.path.extension() != ".toml";
  const fs::path file = is_bare ? new_experiment_beside(experiment.path) : experiment.path;
  TomlDocument document(is_bare ? experiment.text : read_file(file));
  require_writable(file);
  const std::vector<std::string> kept = keep_as_reference(
      document, file, cell.problem, session.lab.outputs(single, cell, session.interrupts.token()));
  write_file_atomically(file, document.text());
  print_line(file.string() + " now expects " + join(kept, ", ") + " as " + cell.variant + " on " +
             cell.device + " wrote them" +
             (cell.problem.empty() ? "." : ", for " + to_string(cell.problem) + "."));
  return exit_ok;
}

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  options.text("TARGET", arguments->target, "", "A .cl file or an experiment");
  arguments->lab.declare_matrix(options);
  arguments->lab.declare_launch(options);
  arguments->lab.declare_machines(options);
  options.footer(
      "The first cell that the options leave is launched, on the built-in device unless one is named.");
  return [arguments] { return keep_reference(*arguments); };
}

const Command command{"reference", 45, "Keep a kernel's outputs, to judge every later edit", declare};

}  // namespace
}  // namespace kl::cli::reference_command
