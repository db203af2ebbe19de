#include "core/run/run.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <set>

#include "core/formats/experiment_file.h"
#include "core/plan/plan.h"
#include "core/plan/sweep.h"
#include "core/run/peaks.h"
#include "core/run/problem_run.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/paths.h"

namespace kl {
namespace {

Results plan_results(const Fleet& fleet, const std::vector<Experiment>& experiments,
                     const RunOptions& options) {
  const Inventory& inventory = fleet.inventory();
  const std::vector<Device> devices = fleet.choose(options.devices);
  Results results{.lab_version = std::string(lab_version()),
                  .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)))};
  std::set<std::string> used;
  for (Experiment experiment : experiments) {
    const std::string name = experiment.name;
    for (int n = 2; results.find_experiment(experiment.name) != nullptr; ++n)
      experiment.name = name + "-" + std::to_string(n);
    embed_data_files(experiment);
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

/// All that decides a cell's outcome besides its key. Lists of values can grow without making old cells
/// stale.
std::string essence(Experiment experiment) {
  experiment.flags.clear();
  experiment.assumptions.clear();
  experiment.title = experiment.description = "";
  for (auto* parameters : {&experiment.problem, &experiment.tuning}) {
    for (Parameter& parameter : *parameters) parameter.values.resize(0);
  }
  std::string text = to_toml(experiment);
  for (const auto* files : {&experiment.files, &experiment.data}) {
    for (const auto& [name, contents] : *files) (text += name) += contents;
  }
  return text;
}

void resume(Results& results, const Results& old) {
  std::set<std::string> unchanged;
  for (const Experiment& experiment : results.experiments) {
    const Experiment* before = old.find_experiment(experiment.name);
    if (before != nullptr && essence(*before) == essence(experiment)) unchanged.insert(experiment.name);
  }
  std::set<std::string> same_devices;
  for (Device& device : results.devices) {
    const Device* before = old.find_device(device.id);
    if (before == nullptr || std::tie(before->name, before->driver_version, before->machine) !=
                                 std::tie(device.name, device.driver_version, device.machine))
      continue;
    same_devices.insert(device.id);
    device.peaks = before->peaks;
  }
  std::map<std::string, const Cell*> finished;
  for (const Cell& cell : old.cells) {
    // A lost connection says nothing about the cell, and a search may now get further.
    const bool settled =
        cell.status != Status::cancelled && cell.status != Status::skipped && cell.stage != "connect";
    if (settled && unchanged.contains(cell.experiment) && same_devices.contains(cell.device))
      finished[cell.key()] = &cell;
  }
  for (Cell& cell : results.cells) {
    if (const auto found = finished.find(cell.key());
        found != finished.end() && cell.status == Status::cancelled)
      cell = *found->second;
  }
}

void run_problems(const Session& session, const RunOptions& options, Ledger& ledger, const Results& results) {
  std::vector<std::size_t> cells;
  for (std::size_t i = 0; i < results.cells.size(); ++i) {
    cells.push_back(i);
    const Cell& cell = results.cells[i];
    const Cell* next = i + 1 < results.cells.size() ? &results.cells[i + 1] : nullptr;
    if (next != nullptr && next->experiment == cell.experiment && next->problem == cell.problem) continue;
    run_problem(session, options, ledger, *results.find_experiment(cell.experiment),
                std::exchange(cells, {}));
    ledger.checkpoint();
  }
}

void measure_peaks(const Session& session, Ledger& ledger, Results& results) {
  if (std::ranges::none_of(results.experiments,
                           [](const Experiment& experiment) { return experiment.measure.peaks; }))
    return;
  for (Device& device : results.devices) {
    if (device.type == DeviceType::native || device.peaks) continue;
    ledger.report("Measuring the peaks of " + device.id);
    const RunOptions options{.devices = {device.id}};
    const RunObserver nobody;
    Results probe = plan_results(session.fleet, {peaks_experiment(device)}, options);
    Ledger probe_ledger(probe, options, nobody);
    run_problems(session, options, probe_ledger, probe);
    const Peaks peaks = peaks_from(probe.cells);
    if (peaks.flops_per_second > 0 && peaks.bytes_per_second > 0) {
      device.peaks = peaks;
    } else {
      ledger.warn("The peaks of " + device.id + " could not be measured.");
    }
  }
}

}  // namespace

Results run_experiments(const Session& session, const std::vector<Experiment>& experiments,
                        const RunOptions& options, const RunObserver& observer) {
  Results results = plan_results(session.fleet, experiments, options);
  if (options.resume) resume(results, *options.resume);
  if (!options.save_to.empty()) require_writable(options.save_to);
  if (!options.outputs_folder.empty()) make_folder(options.outputs_folder);
  Ledger ledger(results, options, observer);
  try {
    session.fleet.announce();
    run_problems(session, options, ledger, results);
    measure_peaks(session, ledger, results);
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
