#include "core/run/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/formats/experiment_file.h"
#include "core/formats/replacing.h"
#include "core/plan/configurations.h"
#include "core/plan/plan.h"
#include "core/plan/sweep.h"
#include "core/run/keep/data_files.h"
#include "core/run/keep/resume.h"
#include "core/run/peaks.h"
#include "core/run/problem_run.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/units.h"

namespace kl {
namespace {

Results plan_results(const Fleet& fleet, const std::vector<Experiment>& experiments,
                     const RunOptions& options) {
  const Inventory& inventory = fleet.inventory();
  const std::vector<Device> devices = fleet.choose(options.devices);
  Results results{.lab_version = std::string(lab_version()),
                  .started = format_utc(std::time(nullptr), "%Y-%m-%dT%H:%M:%SZ")};
  std::set<std::string> used;
  for (Experiment experiment : experiments) {
    const std::string name = experiment.name;
    for (int n = 2; results.find_experiment(experiment.name) != nullptr; ++n)
      experiment.name = name + "-" + std::to_string(n);
    embed_data_files(experiment);
    if (!experiment.measure.searches() && is_too_large_to_sweep(experiment))
      experiment.measure.tries = usual_tries;
    std::vector<Cell> cells = plan_cells(experiment, devices, inventory.machines);
    if (cells.empty()) {
      std::string message = name + " has nothing to run on the chosen devices";
      for (const DriverProblem& problem : inventory.problems)
        message += "\n" + problem.source + ": " + problem.reason;
      throw Error(message);
    }
    if (results.cells.size() + cells.size() > limits::cells) refuse_cell_count("the run");
    for (const Cell& cell : cells) used.insert(cell.device);
    results.cells.insert(results.cells.end(), std::make_move_iterator(cells.begin()),
                         std::make_move_iterator(cells.end()));
    experiment.unread.clear();
    experiment.path = std::filesystem::absolute(experiment.path).lexically_normal();
    results.experiments.push_back(std::move(experiment));
  }
  std::ranges::copy_if(devices, std::back_inserter(results.devices),
                       [&](const Device& device) { return used.contains(device.id); });
  std::ranges::copy_if(inventory.machines, std::back_inserter(results.machines), [&](const Machine& machine) {
    return std::ranges::count(results.devices, machine.name, &Device::machine) > 0;
  });
  for (const DriverProblem& problem :
       options.devices.empty() ? inventory.problems : std::vector<DriverProblem>{}) {
    results.warnings.push_back(problem.source + " gave no device: " + problem.reason);
  }
  return results;
}

/// One for each device, problem and count of cores of the experiments that are searched.
std::size_t count_searches(const Results& planned) {
  std::set<std::tuple<std::string, Values, std::string, std::optional<int>>> searches;
  for (const Cell& cell : planned.cells) {
    if (cell.status != Status::skipped && planned.find_experiment(cell.experiment)->measure.searches())
      searches.emplace(cell.experiment, cell.problem, cell.device, cell.compute_units);
  }
  return searches.size();
}

void run_problems(const Session& session, const RunOptions& options, Ledger& ledger, const Results& results) {
  std::vector<std::size_t> cells;
  for (std::size_t i = 0; i < results.cells.size(); ++i) {
    cells.push_back(i);
    const Cell& cell = results.cells[i];
    const Cell* next = i + 1 < results.cells.size() ? &results.cells[i + 1] : nullptr;
    if (next != nullptr && next->experiment == cell.experiment && next->problem == cell.problem) continue;
    run_problem(session, options, ledger,
                for_problem(*results.find_experiment(cell.experiment), cell.problem),
                std::exchange(cells, {}));
    ledger.checkpoint();
  }
}

void measure_peaks(const Session& session, Ledger& ledger, Results& results, const Results& planned) {
  if (std::ranges::none_of(planned.experiments,
                           [](const Experiment& experiment) { return experiment.measure.peaks; }))
    return;
  for (Device& device : results.devices) {
    if (device.type == DeviceType::native || device.peaks || !planned.find_device(device.id)) continue;
    ledger.report("Measuring the peaks of " + device.id);
    const RunOptions options{.devices = {device.id}};
    const RunObserver nobody;
    Results probe = plan_results(session.fleet, {peaks_experiment(device)}, options);
    Ledger probe_ledger(session, probe, options, nobody);
    run_problems(session, options, probe_ledger, probe);
    const Peaks peaks = peaks_from(probe.cells);
    if (peaks.flops_per_second > 0 && peaks.bytes_per_second > 0) {
      device.peaks = peaks;
    } else {
      ledger.warn("The peaks of " + device.id + " could not be measured.");
    }
  }
}

/// Returns whether there is a file to replace.
bool check_destination(const std::vector<Experiment>& experiments, const RunOptions& options) {
  if (options.save_to.empty()) return false;
  // To resume is to go on with a file, so that may be the one whose experiments are run.
  require_replaceable(options.save_to, FileKind::results,
                      options.resume ? Paths{} : files_read_by(experiments));
  std::error_code error;
  return std::filesystem::is_regular_file(options.save_to, error) &&
         !std::filesystem::is_empty(options.save_to, error);
}

/// The results start with the sources that an experiment names, and gain each header as a build reads it.
void drop_headers(Experiment& experiment) {
  const std::set<std::string> sources = main_sources(experiment);
  std::erase_if(experiment.files, [&](const auto& file) { return !sources.contains(file.first); });
}

}  // namespace

Results run_experiments(const Session& session, const std::vector<Experiment>& experiments,
                        const RunOptions& options, const RunObserver& observer) {
  const bool replaces = check_destination(experiments, options);
  Results planned = plan_results(session.fleet, experiments, options);
  planned.timeout_seconds = session.timeout_seconds;
  Results results = planned;
  std::ranges::for_each(results.experiments, drop_headers);
  const Loss loss =
      options.resume ? resume(session, planned, *options.resume, results) : Loss::until_complete;
  if (!options.outputs_folder.empty()) make_folder(options.outputs_folder);
  Ledger ledger(session, results, options, observer, replaces ? loss : Loss::none);
  ledger.expect_searches(count_searches(planned));
  try {
    session.fleet.announce();
    run_problems(session, options, ledger, planned);
    measure_peaks(session, ledger, results, planned);
    ledger.close(true);
  } catch (const Cancelled&) {
    ledger.close(false);
  } catch (const Error&) {
    // Bad data can show late. What was finished by then is kept; with nothing finished, an older file stays.
    if (std::ranges::any_of(results.cells, [](const Cell& cell) { return !cell.samples_ns.empty(); }))
      ledger.close(false);
    throw;
  }
  return results;
}

}  // namespace kl
