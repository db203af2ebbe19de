#include "core/run/inspect/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/formats/source_tree.h"
#include "core/plan/plan.h"
#include "core/run/inspect/oclgrind_log.h"
#include "core/run/launch/setup.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::size_t most_launches = 16;
/// Every work-group is simulated when the first and the last suggest that it takes less than this.
constexpr double full_run_seconds = 4;
/// The race detector keeps some 50 bytes for each byte of a buffer.
constexpr std::uint64_t most_bytes_for_races = 64 << 20;

std::string oclgrind_library() {
  if (const std::string program = find_program("oclgrind"); !program.empty()) {
    const std::filesystem::path prefix = std::filesystem::canonical(program).parent_path().parent_path();
    for (const char* folder : {"lib/oclgrind", "lib", "lib64"}) {
      const std::filesystem::path library = prefix / folder / "liboclgrind-rt-icd.so";
      if (std::filesystem::exists(library)) return library.string();
    }
  }
  throw Error("checking needs Oclgrind, which is not installed; on Debian: apt install oclgrind");
}

struct Mode {
  bool quick = true;  ///< Only the first and the last work-group of each launch.
  bool races = true;
  bool uninitialised = true;
};

struct Simulation {
  CheckResult result;
  double seconds = 0;
  double groups = 0;
  double simulated_groups = 0;
  std::size_t launches = 0;
  std::size_t simulated_launches = 0;
  bool gave_up = false;
};

/// Oclgrind's own choice is one work-item to a group, which can show no race inside a group.
void pin_local_size(LaunchSpec& launch) {
  if (!launch.local.empty()) return;
  for (const std::uint64_t extent : launch.global) {
    std::uint64_t size = std::min<std::uint64_t>(extent, launch.global.size() == 1 ? 32 : 4);
    while (extent % size != 0) --size;
    launch.local.push_back(size);
  }
}

/// Keeps the first launch of each kernel, then the earliest others.
void shorten(Job& job, const Mode& mode, Simulation& simulation) {
  simulation.launches = job.sequence.size();
  std::vector<std::string> seen;
  std::size_t kept = 0;
  std::erase_if(job.sequence, [&](std::uint32_t index) {
    const std::string& kernel = job.launches[index].kernel;
    const bool is_first = !has(seen, kernel);
    if (is_first) seen.push_back(kernel);
    return ++kept > most_launches && !is_first;
  });
  simulation.simulated_launches = job.sequence.size();
  for (LaunchSpec& launch : job.launches) pin_local_size(launch);
  for (const std::uint32_t index : job.sequence) {
    const LaunchSpec& launch = job.launches[index];
    double groups = launch.kernel.empty() ? 0 : 1;
    for (std::size_t d = 0; d < launch.global.size(); ++d)
      groups *= std::ceil(static_cast<double>(launch.global[d]) / static_cast<double>(launch.local[d]));
    simulation.groups += groups;
    simulation.simulated_groups += mode.quick ? std::min(groups, 2.0) : groups;
  }
}

class Checker {
public:
  Checker(const Session& session, const Experiment& experiment)
      : session_(session), experiment_(experiment), library_(oclgrind_library()) {}

  Route simulator(const Mode& mode) const {
    const auto bit = [](bool on) { return on ? "1" : "0"; };
    try {
      Route route = session_.fleet.add_driver({library_,
                                               "",
                                               {{"OCLGRIND_QUICK", bit(mode.quick)},
                                                {"OCLGRIND_DATA_RACES", bit(mode.races)},
                                                {"OCLGRIND_UNINITIALIZED", bit(mode.uninitialised)},
                                                {"OCLGRIND_MAX_ERRORS", "1000"},
                                                {"OCLGRIND_GLOBAL_MEM_SIZE", "4000000000"},
                                                {"OCLGRIND_LOCAL_MEM_SIZE", "1048576"},
                                                {"OCLGRIND_CONSTANT_MEM_SIZE", "16777216"},
                                                {"OCLGRIND_MAX_WGSIZE", "4096"}}},
                                              session_.stop);
      route.device.id = "oclgrind";
      return route;
    } catch (const protocol::Failed& failed) {
      throw Error(std::string("cannot start Oclgrind: ") + failed.what());
    }
  }

  CheckResult check(const Cell& cell) const {
    ProblemData data(experiment_, cell.problem, session_.stop);
    std::vector<const Route*> devices;
    for (const Device& device : session_.fleet.inventory().devices)
      devices.push_back(session_.fleet.route(device.id));
    if (const std::optional<Cell> failed = prepare_inputs(session_, data, devices))
      return {cell.variant, cell.params(), failed->status, failed->message};
    Mode mode{.races = total_bytes(data.buffers()) <= most_bytes_for_races};
    Simulation simulation = simulate(data, cell, mode);
    // The tracking of uninitialised values is the part of Oclgrind that fails on valid kernels.
    if (simulation.gave_up) {
      mode.uninitialised = false;
      simulation = simulate(data, cell, mode);
    }
    const bool ran = simulation.result.status == Status::ok || simulation.result.status == Status::wrong;
    if (ran && simulation.simulated_groups < simulation.groups &&
        simulation.seconds * simulation.groups / simulation.simulated_groups < full_run_seconds) {
      mode.quick = false;
      if (Simulation full = simulate(data, cell, mode);
          !full.gave_up && full.result.status != Status::timeout)
        simulation = std::move(full);
    }
    if (ran) simulation.result.coverage = coverage(simulation, mode);
    return simulation.result;
  }

private:
  static std::string coverage(const Simulation& run, const Mode& mode) {
    std::string text = run.simulated_groups == run.groups
                           ? fmt::format("all {:.0f} work-groups", run.groups)
                           : fmt::format("{:.0f} of {:.0f} work-groups (the first and the last)",
                                         run.simulated_groups, run.groups);
    if (run.launches > 1) text += fmt::format(" in {} of {} launches", run.simulated_launches, run.launches);
    if (!mode.races)
      text += "; the buffers are too large to look for races, so choose a smaller problem with --set";
    if (!mode.uninitialised) text += "; Oclgrind could not track uninitialised values in this kernel";
    return text;
  }

  Simulation simulate(ProblemData& data, Cell cell, const Mode& mode) const {
    const Route route = simulator(mode);
    // The optimiser would remove reads of uninitialised values, and blur the lines.
    cell.flags = std::string(trim(cell.flags + " -cl-opt-disable"));
    cell.compute_units.reset();
    Trial trial(session_, route, data, cell);
    Simulation simulation;
    trial.launch_only([&](Job& job) { shorten(job, mode, simulation); });
    simulation.seconds = trial.cell.wall_ns * 1e-9;
    const Variant& variant = *find_named(experiment_.variants, cell.variant);
    CheckResult& result = simulation.result = {
        cell.variant, cell.params(), trial.cell.status, trial.cell.message, {}, trial.printed().err, ""};
    if (result.status == Status::build_failed && trial.cell.build) {
      result.log = trial.cell.build->log;
    } else {
      result.findings = parse_oclgrind_log(
          result.log, file_key(variant.source.empty() ? experiment_.source : variant.source));
    }
    const std::size_t fatal = result.log.find("OCLGRIND FATAL ERROR");
    simulation.gave_up =
        fatal != std::string::npos || (result.status == Status::crashed && result.findings.empty());
    if (simulation.gave_up) result.status = Status::crashed;
    if (fatal != std::string::npos)
      result.message =
          "Oclgrind cannot simulate this kernel: " + std::string(trim(result.log.substr(fatal, 400)));
    if (!result.findings.empty()) {
      result.status = Status::wrong;
      result.message =
          fmt::format("{} {}", result.findings.size(), result.findings.size() == 1 ? "fault" : "faults");
    }
    route.link->replace_server(route.server);
    return simulation;
  }

  const Session& session_;
  const Experiment& experiment_;
  std::string library_;
};

}  // namespace

std::vector<CheckResult> check_experiment(const Session& session, const Experiment& experiment,
                                          const Cell* only) {
  const Checker checker(session, experiment);
  if (only != nullptr && only->is_baseline())
    throw Error("Oclgrind checks OpenCL kernels, and '" + only->variant + "' is native code");
  std::vector<CheckResult> results;
  try {
    if (only != nullptr) return {checker.check(*only)};
    Experiment anywhere = experiment;
    anywhere.flags.resize(1);
    anywhere.flags[0].only = {};
    anywhere.measure = {};
    for (Variant& variant : anywhere.variants) variant.only.devices.clear();
    const Route route = checker.simulator({});
    route.link->replace_server(route.server);
    const std::vector<Cell> cells = plan_cells(anywhere, {route.device}, {});
    for (const Variant& variant : experiment.variants) {
      const auto any = std::ranges::find(cells, variant.name, &Cell::variant);
      const auto first = std::find_if(any, cells.end(), [&](const Cell& cell) {
        return cell.variant == variant.name && cell.status != Status::skipped;
      });
      if (first != cells.end()) {
        results.push_back(checker.check(*first));
      } else if (any != cells.end()) {
        results.push_back({variant.name, any->params(), Status::skipped, any->message});
      }
    }
  } catch (const Cancelled&) {
    results.push_back({.message = "cancelled"});
  }
  return results;
}

}  // namespace kl
