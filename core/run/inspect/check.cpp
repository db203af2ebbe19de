#include "core/run/inspect/check.h"

#include <fmt/format.h>

#include "core/run/inspect/finding_text.h"
#include "core/run/inspect/launches.h"
#include "core/run/launch/watch.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Use = WatchRequest::Use;

CheckResult check(const Session& session, const Experiment& experiment, const Cell& cell, double seconds) {
  CheckResult result{.cell = cell};
  ProblemData data(experiment, cell.problem, session.stop);
  if (const std::optional<Cell> failed = prepare_anywhere(session, data)) {
    std::tie(result.status, result.message) = std::tie(failed->status, failed->message);
    return result;
  }
  Watched seen = check_cell(session, data, cell, seconds);
  result = {cell, seen.status, seen.message, std::move(seen.findings), seen.log};
  if (seen.status != Status::ok) return result;
  result.coverage = describe(seen.coverage);
  if (!result.findings.empty()) {
    result.status = Status::wrong;
    result.message =
        fmt::format("{} {}", result.findings.size(), result.findings.size() == 1 ? "fault" : "faults");
  } else if (seen.coverage.watched_groups == 0 && seen.coverage.groups > 0) {
    result.status = Status::timeout;
    result.message = "no work-group came to its end within the budget; a loop may be endless";
  }
  return result;
}

void require_ran(const Watched& seen, const Cell& cell) {
  if (seen.status != Status::ok) throw Error(cell.variant + ": " + seen.message);
}

}  // namespace

Watched check_cell(const Session& session, ProblemData& data, const Cell& cell, double seconds) {
  Watched seen = watch_cell(session, data, cell, {.use = Use::check, .seconds = seconds});
  const Variant& variant = *find_named(data.experiment().variants, cell.variant);
  std::erase_if(seen.findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::race && has(variant.intended_races, finding.memory);
  });
  for (Finding& finding : seen.findings) finding.message = describe(finding);
  return seen;
}

std::vector<CheckResult> check_experiment(const Session& session, const Experiment& experiment,
                                          const Cell* only, double seconds, const Announce& announce) {
  std::vector<CheckResult> results;
  try {
    const std::vector<Cell> cells =
        only != nullptr ? std::vector{*only} : first_launches(session, experiment);
    for (const Cell& cell : cells) {
      announce("Checking " + cell.variant, results.size(), cells.size());
      const bool is_skipped = only == nullptr && cell.status == Status::skipped;
      results.push_back(is_skipped ? CheckResult{cell, cell.status, cell.message}
                                   : check(session, experiment, cell, seconds));
      session.fleet.reset_servers();
    }
  } catch (const Cancelled&) {
    results.push_back({.message = "cancelled"});
  }
  return results;
}

Trace trace_experiment(const Session& session, const Experiment& experiment, const Cell* only,
                       const TraceRequest& request, double seconds) {
  const std::vector<Cell> cells = only != nullptr ? std::vector{*only} : first_launches(session, experiment);
  if (cells.empty()) throw Error(experiment.name + " has no kernel to trace");
  const Cell& cell = cells.front();
  ProblemData data(experiment, cell.problem, session.stop);
  if (const std::optional<Cell> failed = prepare_anywhere(session, data)) throw Error(failed->message);
  WatchRequest asked{.use = Use::trace, .seconds = seconds, .item = request.item, .launch = request.launch};
  std::optional<Location> stop_at = request.stop_at;
  if (const auto& element = request.writer_of) {
    if (experiment.find_buffer(element->buffer) == nullptr)
      throw Error("there is no buffer '" + valid_utf8(element->buffer) + "'" +
                  suggestion(element->buffer, names_of(experiment.buffers)));
    const Watched found =
        watch_cell(session, data, cell, {.use = Use::bounds, .seconds = seconds, .writer_of = element});
    require_ran(found, cell);
    if (!found.writer) {
      throw Error(fmt::format(
          "no work-item of {} writes {}[{}]{}", cell.variant, element->buffer, element->index,
          found.coverage.whole() ? "" : " in the " + describe(found.coverage) + " that were watched"));
    }
    asked.item = found.writer->item;
    asked.launch = found.launch;
    stop_at = found.writer->location;
  }
  Watched seen = watch_cell(session, data, cell, asked);
  require_ran(seen, cell);
  Trace trace{cell,       seen.kernel,           seen.launch, seen.coverage.launches,
              asked.item, std::move(seen.steps), seen.cut};
  const auto is_there = [&](const TraceStep& step) {
    return stop_at && step.location.line == stop_at->line && step.location.file == stop_at->file;
  };
  const auto shows_fault = [&](const TraceStep& step) {
    return is_there(step) && std::ranges::any_of(step.values, [](const TraceValue& value) {
             return has(std::array{"out of bounds", "unwritten", "nan"}, value.text);
           });
  };
  auto focus = std::ranges::find_if(trace.steps, shows_fault);
  if (focus == trace.steps.end()) focus = std::ranges::find_if(trace.steps, is_there);
  if (focus != trace.steps.end()) trace.focus = focus - trace.steps.begin();
  return trace;
}

}  // namespace kl
