#include "app/cli/running.h"

#include <algorithm>
#include <cmath>

#include "app/report/delegate.h"
#include "core/formats/replacing.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/units.h"

namespace kl::cli {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

void RunningOptions::declare(Options& options) {
  options.text("-o,--output", output, "FILE",
               "Save the results as cells finish, or write a report: .html, .pdf, .md or .csv");
  options.flag("--resume", resume, "Keep the finished cells of the -o file");
  options.text("--save-outputs", outputs_folder, "FOLDER", "Write every cell's outputs as .npy");
  options.text("--save-experiment", experiment_file, "FILE.toml",
               "Write the experiment, with its guesses and these options");
  options.number("--tries", tries, "N",
                 "Search, and try only this many configurations for each device and problem");
  options.number("--search", search_seconds, "SECONDS",
                 "Search, and only for this long for each device and problem");
}

RunOptions RunningOptions::run_options(const LabOptions& lab) const {
  if (tries && (*tries < 1 || *tries > limits::cells || *tries != std::floor(*tries)))
    throw Error("--tries: expected a whole number from 1 to " + std::to_string(limits::cells));
  RunOptions options = lab.run;
  if (names_a_report(output)) {
    report::require_replaceable(output);
  } else {
    options.save_to = output;
  }
  options.outputs_folder = outputs_folder;
  if (resume && options.save_to.empty()) throw Error("--resume needs -o, the results file to go on with");
  if (resume && fs::exists(options.save_to))
    options.resume = std::make_shared<const Results>(load_results(options.save_to));
  return options;
}

void RunningOptions::bound_search(Measure& measure) const {
  if (!tries && !search_seconds) return;
  measure.tries = static_cast<std::uint64_t>(tries.value_or(0));
  measure.search_seconds = search_seconds.value_or(0);
}

void RunningOptions::save_experiment(const std::vector<Experiment>& experiments) const {
  if (experiment_file.empty()) return;
  const fs::path path = experiment_file;
  if (experiments.size() != 1)
    throw Error("--save-experiment saves one experiment; give one target, and --kernel if it has several");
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
  write_own_file(path, FileKind::experiment, to_toml(experiment), files_read_by(experiments));
}

bool RunningOptions::wind_up(const Results& results) const {
  const bool is_saved = !output.empty() && !names_a_report(output);
  std::fflush(stdout);
  for (const std::string& warning : results.warnings) {
    if (warning.starts_with(not_saved)) throw Error(warning);
  }
  if (names_a_report(output) && !write_report(results, output)) return false;
  if (is_saved) mention_large_data(results);
  if (!results.complete)
    print_error(!is_saved ? "interrupted"
                          : "interrupted; any finished cells are saved, and --resume goes on from them");
  return true;
}

}  // namespace kl::cli
