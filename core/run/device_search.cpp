#include "core/run/device_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/guide/time_model.h"
#include "core/model/doubts.h"
#include "core/plan/plan.h"
#include "core/run/keep/outputs.h"
#include "core/stats/estimate.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// Points that are chosen together do not learn from each other, so a search has this many batches at least.
constexpr std::size_t fewest_batches = 12;
constexpr std::size_t smallest_full_batch = 4;
constexpr std::size_t most_suggestions = 4;
constexpr std::size_t like_failures_to_give_up = 12;
constexpr std::size_t most_finalists = 4;
constexpr double finalist_ratio = 1.25;
/// Other flags than the user's may cost accuracy, so they must gain more than this.
constexpr double least_gain_of_flags = 1.03;
/// From this share of a search on, each best is also tried with the user's flags.
constexpr double late_progress = 0.75;

bool has_first_flags(const guide::Point& point) {
  return point.back() == 0;
}

std::optional<double> time_of(const Cell& cell) {
  // A clock may be too coarse for a kernel, and a time of 0 has no logarithm.
  return has_answer(cell) && !cell.samples_ns.empty() ? std::optional(std::max(median(cell.samples_ns), 1.0))
                                                      : std::nullopt;
}

}  // namespace

DeviceSearch::DeviceSearch(const SearchContext& context, const Cell& start, std::size_t parts)
    : context_(context),
      experiment_(context.data.experiment()),
      route_(*context.session.fleet.route(start.device)),
      units_(start.compute_units),
      allowed_tries_((experiment_.measure.tries > 0 ? experiment_.measure.tries : limits::cells) / parts),
      allowed_seconds_(experiment_.measure.search_seconds / static_cast<double>(parts)),
      configurations_(experiment_, start.problem, route_.device, context.session.fleet.inventory().machines,
                      units_),
      guide_(configurations_.space(), experiment_.seed),
      screening_(context.session, route_.device, context.budget_seconds),
      rehearser_(context.session, route_, context.data) {}

bool DeviceSearch::owns(const Cell& cell) const {
  return cell.device == device().id && cell.compute_units == units_ && cell.experiment == experiment_.name &&
         cell.problem == context_.data.problem();
}

void DeviceSearch::report(const std::string& activity) {
  const std::string problem = to_string(context_.data.problem());
  const std::string of = experiment_.measure.tries > 0 ? " of " + std::to_string(allowed_tries_) : "";
  const std::string best = screening_.best_ns() > 0 ? ", best " + format_time(screening_.best_ns()) : "";
  context_.ledger.report(fmt::format("{} try {}{} on {}{}: {}{}{}", activity, tried_.size() + 1, of,
                                     device().id, best, experiment_.name, problem.empty() ? "" : " ",
                                     problem));
}

Cell DeviceSearch::measure(std::size_t index, bool votes) {
  report("Measuring");
  Judge& judge = context_.judge;
  Trial trial(context_.session, route_, context_.data, context_.ledger.cell(index));
  screening_.start(trial);
  save_outputs(trial, experiment_, context_.options.outputs_folder);
  judge.hear(index, trial, votes);
  if (votes) judge.recount();
  if (trial.running()) judge.pronounce(index, trial.cell);
  // A voter that is outvoted now may be upheld later.
  if (trial.running() && (votes || has_answer(trial.cell))) screening_.sample(trial);
  trial.release();
  // The worker keeps each input that it has made, and tuning may change the size of a scratch buffer.
  const std::uint64_t bytes = total_bytes(trial.job().buffers);
  if (bytes > 0 && std::exchange(held_bytes_, bytes) != bytes) context_.session.fleet.reset_servers();
  return std::move(trial.cell);
}

void DeviceSearch::finish(std::size_t index, Cell cell) {
  // Only finalists keep their code, since the results are saved again and again.
  if (cell.build && !cell.build->listings.empty()) {
    Build build = *cell.build;
    build.listings.clear();
    cell.build = std::make_shared<const Build>(std::move(build));
  }
  has_news_ = true;
  context_.ledger.show(index, cell, 1);
  context_.ledger.finish(index, std::move(cell));
}

void DeviceSearch::try_start(std::size_t index) {
  Cell cell = measure(index, true);
  cell.dropped = cell.status == Status::ok;
  finish(index, std::move(cell));
}

void DeviceSearch::record(const guide::Point& point, std::size_t index) {
  const Cell& cell = context_.ledger.cell(index);
  tried_[point] = index;
  guide_.record(point, time_of(cell));
  screening_.note(cell);
}

void DeviceSearch::take_over_cells() {
  for (std::size_t index = 0; index < context_.ledger.size(); ++index) {
    const Cell& cell = context_.ledger.cell(index);
    if (!owns(cell)) continue;
    if (const std::optional<guide::Point> point = configurations_.point(cell)) record(*point, index);
  }
}

void DeviceSearch::suggest_other_winners() {
  std::map<std::pair<std::string, Values>, std::pair<double, std::size_t>> bests;
  for (std::size_t index = 0; index < context_.ledger.size(); ++index) {
    const Cell& cell = context_.ledger.cell(index);
    const std::optional<double> time =
        cell.experiment == experiment_.name && !owns(cell) ? time_of(cell) : std::nullopt;
    if (!time) continue;
    auto& best = bests.try_emplace({cell.device, cell.problem}, *time, index).first->second;
    best = std::min(best, {*time, index});
  }
  std::vector<std::size_t> winners;
  winners.reserve(bests.size());
  for (const auto& entry : bests) winners.push_back(entry.second.second);
  // The same device says most, and the latest problem is likely to be the nearest.
  std::ranges::sort(winners, std::greater{}, [&](std::size_t index) {
    return std::pair(context_.ledger.cell(index).device == device().id, index);
  });
  std::vector<guide::Point> suggested;
  for (const std::size_t index : winners) {
    const std::optional<guide::Point> point = configurations_.point(context_.ledger.cell(index));
    if (!point || tried_.contains(*point) || has(suggested, *point) || suggested.size() == most_suggestions)
      continue;
    guide_.suggest(suggested.emplace_back(*point));
  }
}

double DeviceSearch::share_of_time() const {
  return allowed_seconds_ > 0 ? (earlier_seconds_ + since_start_.seconds()) / allowed_seconds_ : 0;
}

void DeviceSearch::rest() {
  rehearser_.dismiss();
  context_.session.fleet.reset_servers();
}

bool DeviceSearch::fails_whatever_is_tried() const {
  if (!route_.link->connected()) return true;
  if (screening_.best_ns() > 0 || tried_.size() < like_failures_to_give_up) return false;
  const std::string& first = context_.ledger.cell(tried_.begin()->second).message;
  return std::ranges::all_of(
      tried_, [&](const auto& entry) { return context_.ledger.cell(entry.second).message == first; });
}

std::vector<guide::Point> DeviceSearch::next_points(std::size_t count) {
  report("Choosing");
  if (const std::vector<guide::Point> ranked = guide::by_time(explored().times);
      !ranked.empty() && progress_ >= late_progress) {
    guide::Point plain = ranked.front();
    plain.back() = 0;
    if (configurations_.space().contains(plain)) guide_.suggest(plain);
  }
  return context_.options.guided ? guide_.propose(count) : guide_.propose_at_random(count);
}

void DeviceSearch::try_batch(const std::vector<guide::Point>& points, bool by_the_clock) {
  Ledger& ledger = context_.ledger;
  std::vector<Cell> cells;
  cells.reserve(points.size());
  for (const guide::Point& point : points) cells.push_back(configurations_.cell(point));
  report("Building");
  rehearser_.rehearse(cells, screening_.patience_seconds());
  if (route_.link->announce(true)) ledger.warn(describe_company(*route_.link));
  for (std::size_t i = 0; i < points.size() && !(by_the_clock && is_out_of_time()); ++i) {
    const std::size_t index = ledger.add(cells[i]);
    // What the user started from is the measure of right and wrong, however many tries agree on another
    // answer.
    Cell cell = cells[i].status == Status::cancelled ? measure(index, !context_.judge.has_leader())
                                                     : std::move(cells[i]);
    cell.dropped = true;
    rehearser_.account_for(cell);
    finish(index, std::move(cell));
    record(points[i], index);
    const double progress =
        std::clamp(std::max(by_the_clock ? share_of_time() : 0,
                            static_cast<double>(tried_.size()) / static_cast<double>(allowed_tries_)),
                   progress_, 1.0);
    ledger.advance_search(progress - progress_);
    progress_ = progress;
  }
  ledger.checkpoint();
}

void DeviceSearch::explore(std::size_t reserve) {
  since_start_.restart();
  take_over_cells();
  suggest_other_winners();

  while (tries_left() > reserve && !is_out_of_time() && !fails_whatever_is_tried()) {
    const std::size_t room = limits::cells - std::min(limits::cells, context_.ledger.size());
    const std::vector<guide::Point> points = next_points(
        std::min({rehearser_.width(), std::max(smallest_full_batch, allowed_tries_ / fewest_batches),
                  tries_left() - reserve, room}));
    if (points.empty()) break;
    try_batch(points, true);
  }
  context_.ledger.advance_search(1 - progress_);
  progress_ = 1;
  earlier_seconds_ += since_start_.seconds();
  rest();
}

void DeviceSearch::try_these(const std::vector<guide::Point>& points) {
  std::vector<guide::Point> fresh;
  for (const guide::Point& point : points) {
    if (!tried_.contains(point) && !has(fresh, point) && fresh.size() < tries_left() &&
        configurations_.space().contains(point))
      fresh.push_back(point);
  }
  if (fresh.empty()) return;

  try_batch(fresh, false);
  rest();
}

Explored DeviceSearch::explored() const {
  Explored found{.space = &configurations_.space()};
  for (const auto& [point, index] : tried_) {
    if (const std::optional<double> time = time_of(context_.ledger.cell(index))) {
      found.times[point] = *time;
    } else {
      found.failures.push_back(point);
    }
  }
  return found;
}

std::vector<std::size_t> DeviceSearch::finalists(const std::vector<guide::Point>& also) const {
  const std::map<guide::Point, double> times = explored().times;
  const auto is_final = [&](const auto& entry) {
    return !context_.ledger.cell(tried_.at(entry.first)).dropped;
  };
  if (!has_news_ && std::ranges::any_of(times, is_final)) return {};
  std::vector<std::size_t> chosen;
  const double best_ns = std::max(screening_.best_ns(), 1.0);
  const bool flags_gain = std::ranges::none_of(times, [&](const auto& entry) {
    return has_first_flags(entry.first) && entry.second <= least_gain_of_flags * best_ns;
  });
  double last_ns = 0;
  for (const guide::Point& point : guide::by_time(times)) {
    if (chosen.size() == most_finalists || times.at(point) > finalist_ratio * best_ns) break;
    if (!flags_gain && !has_first_flags(point)) continue;
    // Tries of identical code have one time.
    if (std::exchange(last_ns, times.at(point)) != times.at(point)) chosen.push_back(tried_.at(point));
  }
  // Earlier finalists, too: they would win by old samples otherwise.
  for (const auto& entry : times) {
    if (has(also, entry.first) || is_final(entry)) chosen.push_back(tried_.at(entry.first));
  }
  return chosen;
}

}  // namespace kl
