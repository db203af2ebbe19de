#include "core/run/inspection.h"

#include "core/formats/gpu_catalogue.h"
#include "core/run/inspect/profile.h"
#include "core/run/launch/watch.h"
#include "core/stats/estimate.h"

namespace kl {
namespace {

/// While they show faults, a variant's launches are watched for this many budgets, to find one without.
constexpr double patience = 8;

/// The cells that differ only in their device and in how they are compiled.
struct Launch {
  std::vector<std::size_t> cells;
  std::size_t rank = SIZE_MAX;  ///< Its best place among its variant's cells on one device.
};

bool has_run(const Cell& cell) {
  return !cell.is_baseline() && (cell.stage == Stage::launch || !cell.samples_ns.empty());
}

/// By variant, with those that may win first.
std::map<std::string, std::vector<Launch>> launches_of(const Ledger& ledger, std::vector<std::size_t> cells) {
  std::erase_if(cells, [&](std::size_t index) { return !has_run(ledger.cell(index)); });
  std::ranges::stable_sort(cells, {}, [&](std::size_t index) {
    const Cell& cell = ledger.cell(index);
    return cell.status == Status::ok ? median(cell.samples_ns) : HUGE_VAL;
  });
  std::map<std::tuple<std::string, Values, std::string>, Launch> distinct;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const std::size_t index : cells) {
    const Cell& cell = ledger.cell(index);
    Launch& launch = distinct[{cell.variant, cell.tuning, portable_flags(cell.flags)}];
    launch.cells.push_back(index);
    launch.rank = std::min(launch.rank, places[{cell.variant, cell.device}]++);
  }
  std::map<std::string, std::vector<Launch>> launches;
  for (auto& [key, launch] : distinct) launches[std::get<0>(key)].push_back(std::move(launch));
  for (auto& [variant, own] : launches) std::ranges::stable_sort(own, {}, &Launch::rank);
  return launches;
}

void record(Ledger& ledger, const Launch& launch, Inspection inspection, bool counts_work) {
  // A NaN that the reference has too is the right answer.
  const bool is_confirmed = std::ranges::any_of(launch.cells, [&](std::size_t index) {
    const Cell& cell = ledger.cell(index);
    return cell.status == Status::ok &&
           (cell.check.against == Reference::expected || cell.check.against == Reference::baseline);
  });
  if (is_confirmed)
    std::erase_if(inspection.findings,
                  [](const Finding& finding) { return finding.kind == FindingKind::nan; });
  const auto shared = std::make_shared<const Inspection>(std::move(inspection));
  for (const std::size_t index : launch.cells) {
    Cell cell = ledger.cell(index);
    cell.inspection = shared;
    if (const auto& profile = shared->profile; profile && !cell.flops && !cell.bytes && counts_work) {
      cell.flops = static_cast<double>(profile->totals.flops);
      cell.bytes = static_cast<double>(profile->distinct_bytes);
    }
    ledger.finish(index, std::move(cell));
  }
}

}  // namespace

void inspect_problem(const Session& session, Ledger& ledger, ProblemData& data,
                     const std::vector<std::size_t>& cells) {
  const Measure& measure = data.experiment().measure;
  if (measure.check_seconds <= 0) return;
  const auto variants = launches_of(ledger, cells);
  const Profiling profiling{choose_gpu("", session.fleet.inventory().devices), measure.check_seconds / 2};
  for (const auto& [variant, launches] : variants) {
    ledger.report("Checking " + variant + " for races and bad accesses");
    const Stopwatch spent;
    bool was_faulty = false;
    for (const Launch& launch : launches) {
      const Cell cell = ledger.cell(launch.cells.front());
      if (launch.rank > 0 && spent.seconds() > measure.check_seconds * (was_faulty ? patience : 1)) break;
      if (std::ranges::all_of(launch.cells,
                              [&](std::size_t index) { return ledger.cell(index).inspection != nullptr; }))
        continue;
      Watched seen = check_cell(session, data, cell, measure.check_seconds);
      Inspection inspection{seen.status == Status::ok ? "" : seen.message, seen.coverage,
                            std::move(seen.findings)};
      was_faulty = !inspection.findings.empty();
      const bool has_use = variants.size() > 1 || (measure.peaks && !cell.flops && !cell.bytes);
      if (has_use && launch.rank == 0 && cell.status == Status::ok && seen.coverage.watched_groups > 0) {
        if (Profile profile = profile_cell(session, data, cell, profiling); profile.status == Status::ok)
          inspection.profile = std::move(profile);
      }
      record(ledger, launch, std::move(inspection), measure.peaks);
    }
  }
  session.fleet.reset_servers();
}

}  // namespace kl
