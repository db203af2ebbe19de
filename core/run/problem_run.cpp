#include "core/run/problem_run.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/model/doubts.h"
#include "core/plan/job.h"
#include "core/plan/plan.h"
#include "core/plan/sweep.h"
#include "core/run/inspection.h"
#include "core/run/judge/judge.h"
#include "core/run/keep/outputs.h"
#include "core/run/launch/setup.h"
#include "core/run/sample/sampler.h"
#include "core/run/sample/specialisation.h"
#include "core/run/search/tuning.h"
#include "core/run/search_run.h"
#include "core/stats/estimate.h"
#include "core/support/names.h"

namespace kl {
namespace {

using Indices = std::vector<std::size_t>;

/// Bounds what a worker holds at once, and what an interruption loses.
constexpr std::size_t most_cells_a_block = 64;
/// How far a cell is once it has been verified.
constexpr double verified_fraction = 0.5;

class ProblemRun {
public:
  ProblemRun(const Session& session, const RunOptions& options, Ledger& ledger, const Experiment& experiment,
             Indices cells)
      : session_(session),
        options_(options),
        ledger_(ledger),
        experiment_(experiment),
        cells_(std::move(cells)),
        data_(experiment, ledger.cell(cells_[0]).problem, session.stop),
        judge_(session, data_) {}

  void run() {
    Indices pending;
    // A search goes on from its starting points, finished or not.
    std::ranges::copy_if(cells_, std::back_inserter(pending), [&](std::size_t index) {
      return searches() ? ledger_.cell(index).status != Status::skipped : !ledger_.done(index);
    });
    if (pending.empty() || !prepare(pending)) return;
    if (!experiment_.baselines.empty()) ledger_.report("Computing the reference for " + experiment_.name);
    if (const std::string warning = judge_.find_reference(); !warning.empty()) ledger_.warn(warning);
    if (judge_.holds_vote()) {
      order_voters(pending);
      hear_resumed_cells();
    }
    searches() ? search(pending) : sweep(pending);
    measure_winner_unspecialised();
    inspect_problem(session_, ledger_, data_, cells_);
  }

private:
  bool searches() const { return experiment_.measure.searches(); }

  void search(const Indices& starts) {
    const Indices finalists =
        run_searches({session_, options_, ledger_, data_, judge_, budget_seconds()}, starts);
    for (const Indices& block : split_into_blocks(finalists)) run_block(block);
    std::ranges::copy_if(finalists, std::back_inserter(cells_),
                         [&](std::size_t index) { return !has(starts, index); });
  }

  void sweep(const Indices& pending) {
    for (const std::size_t index : cells_) tuning_.enter(index, ledger_.cell(index));
    const std::vector<Indices> blocks = split_into_blocks(pending);
    for (const Indices& block : blocks) run_block(block);
    for (const Indices& block : split_into_blocks(tuning_.finalists(blocks.size() > 1))) measure_again(block);
    // A cell that is measured again is no longer dropped, so this ends.
    for (Indices again; !(again = tuning_.dropped_too_soon()).empty();) {
      for (const Indices& block : split_into_blocks(again)) measure_again(block);
    }
  }

  const Route& route_of(std::size_t index) const { return *session_.fleet.route(ledger_.cell(index).device); }

  std::string label(const Cell& cell) const {
    const std::string params = to_string(cell.params());
    return (cell.variant == experiment_.name ? "" : experiment_.name + " ") + cell.variant +
           (params.empty() ? "" : " " + params) + " on " + cell.device;
  }

  Trial& trial(std::size_t index) {
    Cell planned = ledger_.cell(index);
    planned.build = nullptr;
    planned.check = {};
    planned.turns.clear();
    planned.dropped = planned.shares_samples = false;
    return trials_.try_emplace(index, session_, route_of(index), data_, std::move(planned)).first->second;
  }

  bool prepare(const Indices& pending) {
    if (experiment_.prepare.empty()) return true;
    ledger_.report("Preparing the inputs of " + experiment_.name);
    std::vector<const Route*> devices;
    for (const std::size_t index : pending) {
      if (!has(devices, &route_of(index))) devices.push_back(&route_of(index));
    }
    if (const Route* builtin = session_.fleet.route(builtin_device);
        builtin != nullptr && !has(devices, builtin))
      devices.push_back(builtin);
    const std::optional<Cell> failed = prepare_inputs(session_, data_, devices);
    for (const std::size_t index : failed ? pending : Indices{}) {
      Cell cell = ledger_.cell(index);
      std::tie(cell.status, cell.message, cell.stage, cell.cl_error, cell.build) =
          std::tie(failed->status, failed->message, failed->stage, failed->cl_error, failed->build);
      ledger_.finish(index, std::move(cell));
    }
    return !failed;
  }

  std::vector<Indices> split_into_blocks(const Indices& indices) const {
    std::vector<Indices> blocks;
    std::set<std::string> storages;
    std::map<std::string, std::uint64_t> machine_bytes;
    for (const std::size_t index : indices) {
      const Cell& cell = ledger_.cell(index);
      const std::string& machine = route_of(index).device.machine;
      const std::uint64_t bytes =
          total_bytes(buffer_specs(experiment_, full_scope(experiment_, cell.problem, cell.tuning)));
      // Cells on one device share their buffers, which the worker holds twice: as inputs, and on the device.
      const std::string storage =
          cell.device + " " + std::to_string(cell.compute_units.value_or(0)) + " " + std::to_string(bytes);
      const bool overflows = !storages.contains(storage) && machine_bytes[machine] > 0 &&
                             machine_bytes[machine] + 2 * bytes > memory_budget(machine);
      if (blocks.empty() || blocks.back().size() == most_cells_a_block || overflows) {
        blocks.emplace_back();
        storages.clear();
        machine_bytes.clear();
      }
      if (storages.insert(storage).second) machine_bytes[machine] += 2 * bytes;
      blocks.back().push_back(index);
    }
    return blocks;
  }

  std::uint64_t memory_budget(const std::string& machine) const {
    const std::uint64_t chosen = session_.fleet.settings().memory_budget_bytes;
    return chosen > 0 ? chosen : find_named(session_.fleet.inventory().machines, machine)->memory_bytes / 4;
  }

  void start(std::size_t index) {
    ledger_.checkpoint();
    Trial& started = trial(index);
    ledger_.report("Building and verifying " + label(started.cell));
    started.cell.warnings.clear();
    started.start();
    save_outputs(started, experiment_, options_.outputs_folder);
    judge_.hear(index, started, !searches());
    if (!started.running()) return end(index);
    // A vote says nothing until the rest of the block has been heard.
    if (!judge_.holds_vote()) judge_.pronounce(index, started.cell);
    ledger_.show(index, started.cell, verified_fraction);
  }

  void finish(std::size_t index, Cell cell) {
    tuning_.enter(index, cell);
    ledger_.finish(index, std::move(cell));
  }

  void end(std::size_t index) {
    Trial& ended = trials_.at(index);
    ended.settle();
    ended.release();
    finish(index, std::move(ended.cell));
    trials_.erase(index);
  }

  /// Agreement within a tolerance depends on which answer comes first, so cells vote in an order that owes
  /// nothing to the experiment's. The built-in device comes last: it is the measure of error only when no
  /// other agrees.
  void order_voters(Indices& indices) const {
    std::ranges::stable_sort(indices, {}, [&](std::size_t index) {
      const Cell& cell = ledger_.cell(index);
      return std::tuple(cell.variant, cell.tuning, cell.compute_units, plainness(cell), cell.flags,
                        cell.device == builtin_device, cell.device);
    });
  }

  /// Cells that an earlier run finished vote too. One launch recovers the outputs of all that gave the same
  /// bytes.
  void hear_resumed_cells() {
    Indices resumed;
    std::ranges::copy_if(cells_, std::back_inserter(resumed), [&](std::size_t index) {
      const Cell& cell = ledger_.cell(index);
      return ledger_.done(index) && !cell.samples_ns.empty() && session_.fleet.route(cell.device) != nullptr;
    });
    order_voters(resumed);
    std::map<std::string, std::size_t> launched;
    for (const std::size_t index : resumed) {
      const Cell& cell = ledger_.cell(index);
      std::string bytes = cell.flags;
      for (const OutputRecord& output : cell.check.outputs) bytes += output.hash;
      if (const auto same = launched.find(bytes); same != launched.end()) {
        judge_.hear_as(index, cell, route_of(index), same->second);
        continue;
      }
      ledger_.report("Recovering the outputs of " + label(cell));
      Trial& again = trial(index);
      again.launch_only();
      judge_.hear(index, again);
      if (again.running() && !cell.check.outputs.empty()) launched[bytes] = index;
      again.release();
      trials_.erase(index);
    }
  }

  /// Later cells can outvote those that are finished.
  void pronounce(const std::map<Trial*, std::size_t>& members) {
    const bool overturned = judge_.recount();
    for (const auto& [member, index] : members) {
      if (member->running()) judge_.pronounce(index, member->cell);
    }
    for (const std::size_t index : overturned ? cells_ : Indices{}) {
      if (!ledger_.done(index) || !judge_.has_heard(index) || ledger_.cell(index).samples_ns.empty())
        continue;
      Cell cell = ledger_.cell(index);
      judge_.pronounce(index, cell);
      finish(index, std::move(cell));
    }
  }

  void sample(const std::map<Trial*, std::size_t>& members, bool may_drop) {
    std::vector<Trial*> trials;
    std::set<Link*> links;
    for (const auto& [member, index] : members) {
      trials.push_back(member);
      links.insert(member->route().link);
    }
    const std::string params = to_string(data_.problem());
    const std::string activity = "Measuring " + experiment_.name + (params.empty() ? "" : " " + params);
    ledger_.report(activity);
    Sampling sampling{budget_seconds(), experiment_.measure.precision, {}, {}};
    if (may_drop) sampling.hopeless = [&](Trial& asked) { return tuning_.hopeless(asked, trials); };
    sampling.progress = [&](Trial& shown, double fraction) {
      ledger_.show(members.at(&shown), shown.cell, std::lerp(verified_fraction, 1.0, fraction));
      ledger_.report(activity);
    };
    note_company(links);
    sample_in_rounds(trials, sampling);
    note_company(links);
  }

  void note_company(const std::set<Link*>& links) {
    for (Link* link : links) {
      if (link->announce(true)) ledger_.warn(describe_company(*link));
    }
  }

  void run_block(const Indices& block) {
    std::map<Trial*, std::size_t> members;
    for (const std::size_t index : block) {
      start(index);
      if (trials_.contains(index)) members[&trial(index)] = index;
    }
    pronounce(members);
    ledger_.checkpoint();
    sample(members, !searches());
    for (const std::size_t index : block) {
      Trial* member = trials_.contains(index) ? &trial(index) : nullptr;
      if (!experiment_.measure.launch_costs || member == nullptr || !member->running() ||
          member->cell.is_baseline())
        continue;
      // The costs are the device's, so one cell of each variant finds them.
      if (!probed_.insert(member->cell.device + "\n" + member->cell.variant).second) continue;
      ledger_.report("Measuring launch costs of " + label(member->cell));
      member->measure_launch_costs();
    }
    for (const std::size_t index : block) {
      if (trials_.contains(index)) end(index);
    }
    ledger_.checkpoint();
    session_.fleet.reset_servers();
  }

  /// The fastest of many is partly the luckiest, so the finalists are ranked on fresh samples, taken side by
  /// side.
  void measure_again(const Indices& block) {
    std::map<Trial*, std::size_t> members;
    for (const std::size_t index : block) {
      Trial& again = trial(index);
      ledger_.report("Building the finalist " + label(again.cell));

      again.launch_only();
      members[&again] = index;
    }
    sample(members, false);
    for (const auto& [member, index] : members) {
      member->settle();
      member->release();
      Cell cell = member->cell;
      cell.build = ledger_.cell(index).build;
      cell.check = ledger_.cell(index).check;
      finish(index, std::move(cell));
    }
    trials_.clear();
    ledger_.checkpoint();
    session_.fleet.reset_servers();
  }

  void measure_winner_unspecialised() {
    std::optional<std::pair<double, std::size_t>> best;
    for (const std::size_t index : cells_) {
      const Cell& cell = ledger_.cell(index);
      if (!has_answer(cell) || cell.dropped || cell.samples_ns.empty()) continue;
      if (const std::pair entry(median(cell.samples_ns), index); !best || entry < *best) best = entry;
    }
    if (!best || !ledger_.cell(best->second).build || ledger_.cell(best->second).build->specialised.empty())
      return;
    Cell winner = ledger_.cell(best->second);
    ledger_.report("Measuring " + label(winner) + " without specialising");
    winner.unspecialised_ns = best->first * gain_from_specialising(session_, route_of(best->second), data_,
                                                                   winner, budget_seconds());
    finish(best->second, std::move(winner));
    session_.fleet.reset_servers();
  }

  double budget_seconds() const {
    return options_.budget_seconds.value_or(experiment_.measure.budget_seconds);
  }

  const Session& session_;
  const RunOptions& options_;
  Ledger& ledger_;
  const Experiment& experiment_;
  Indices cells_;
  ProblemData data_;
  Judge judge_;
  Tuning tuning_;
  std::map<std::size_t, Trial> trials_;

  std::set<std::string> probed_;
};

}  // namespace

void run_problem(const Session& session, const RunOptions& options, Ledger& ledger,
                 const Experiment& experiment, const Indices& cells) {
  ProblemRun(session, options, ledger, experiment, cells).run();
}

}  // namespace kl
