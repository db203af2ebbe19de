#include "core/presentation/tables/results_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/data/digest.h"
#include "core/presentation/marks.h"
#include "core/presentation/wording.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

using Kind = CompareWith::Kind;

constexpr std::size_t most_terminal_rows = 200;
constexpr std::size_t most_page_rows = 400;
constexpr std::size_t most_mark_notes = 6;
/// Beyond this ratio of slowest to fastest, bars are logarithmic.
constexpr double widest_linear_range = 40;

/// Each device and problem gets an equal share of the rows, which goes first to the best of each variant and
/// flag set.
Cells best_of(const Analysis& analysis, const Cells& cells, std::size_t most) {
  if (cells.size() <= most) return cells;
  const std::vector<Cells> groups = analysis.group(cells, facet::problem | facet::device);
  const std::size_t share = std::max<std::size_t>(most / groups.size(), 1);
  Cells shown;
  for (const Cells& group : groups) {
    const Cells leaders = analysis.fastest_by(group, facet::variant | facet::flags);
    Cells ranked = analysis.best_first(group);
    std::ranges::stable_partition(ranked, [&](std::size_t cell) { return has(leaders, cell); });
    ranked.resize(std::min({ranked.size(), share, most - shown.size()}));
    shown.insert(shown.end(), ranked.begin(), ranked.end());
  }
  return shown;
}

/// "agrees: The same answer comes from...", for each different mark among the cells.
std::vector<std::string> mark_notes(const Analysis& analysis, const Cells& cells) {
  std::vector<std::string> notes;
  std::set<std::string> explained;
  for (const std::size_t cell : cells) {
    const std::string word = mark_entry(analysis, cell).text;
    const std::string meaning = explain_mark(analysis, cell);
    const std::string note = fmt::format("{}: {}", word, meaning);
    if (meaning.empty() || has(notes, note)) continue;
    if (explained.insert(word).second || notes.size() < most_mark_notes) notes.push_back(note);
  }
  return notes;
}

}  // namespace

ResultsTable::ResultsTable(const Analysis& analysis, const CompareWith& compare_with, const Analysis* pinned)
    : analysis_(&analysis),
      kind_(compare_with.kind),
      other_run_(kind_ == Kind::pinned ? pinned : &analysis),
      denominators_(analysis.results().cells.size()),
      bars_(analysis.results().cells.size()) {
  for (const std::string& experiment : analysis.experiments()) {
    const Cells& cells = analysis.cells_of(experiment);
    if (other_run_) find_denominators(cells, compare_with);
    for (Cells& problem : analysis.group(cells, facet::problem)) scale_bars(std::move(problem));
  }
}

void ResultsTable::find_denominators(const Cells& cells, const CompareWith& compare_with) {
  const Analysis& analysis = *analysis_;
  // A cell's denominator agrees with the named cell in the `fixed` facets, and with the cell in all others.
  const auto pair_up = [&](Facets fixed, std::string (*name_of)(const Cell&)) {
    const auto named =
        std::ranges::find(cells, compare_with.name, [&](std::size_t i) { return name_of(analysis.cell(i)); });
    if (named == cells.end()) return;
    for (const Cells& group : analysis.group(cells, facet::all & ~fixed)) {
      const Cells matches = analysis.matching(group, *named, fixed);
      if (matches.empty()) continue;
      for (const std::size_t cell : group) denominators_[cell] = matches.front();
    }
  };
  switch (kind_) {
    case Kind::fastest:
      for (const std::size_t cell : cells) denominators_[cell] = analysis.winner(cell);
      break;
    case Kind::device:
      pair_up(facet::device, [](const Cell& cell) { return cell.device; });
      break;
    case Kind::flags:
      pair_up(facet::flags, [](const Cell& cell) { return cell.flag_set; });
      break;
    case Kind::cell:
      pair_up(facet::all & ~facet::problem, [](const Cell& cell) { return cell.key(); });
      break;
    case Kind::pinned: {
      std::map<std::string, std::optional<std::size_t>> earlier;
      for (const std::size_t cell : other_run_->cells_of(analysis.cell(cells.front()).experiment))
        earlier[other_run_->cell(cell).key()] = cell;
      for (const std::size_t cell : cells) denominators_[cell] = earlier[analysis.cell(cell).key()];
    }
  }
}

void ResultsTable::scale_bars(Cells problem) {
  std::erase_if(problem, [&](std::size_t cell) { return !analysis_->timed(cell); });
  if (problem.empty()) return;
  const auto time = [&](std::size_t cell) { return analysis_->time(cell).median; };
  const auto [fastest, slowest] = std::ranges::minmax(problem, {}, time);
  const double range = time(slowest) / time(fastest);
  // A logarithmic bar starts at half the fastest time, so that the fastest cell has one too.
  const double origin = time(fastest) / 2;
  for (const std::size_t cell : problem) {
    bars_[cell] = range <= widest_linear_range
                      ? time(cell) / time(slowest)
                      : std::log(time(cell) / origin) / std::log(time(slowest) / origin);
  }
}

// Within one run, the judge has compared the answers already.
bool ResultsTable::output_changed(std::size_t cell) const {
  if (kind_ != Kind::pinned || !denominators_[cell]) return false;
  const Cell& before = other_run_->cell(*denominators_[cell]);
  return same_answer(before.check.outputs, analysis_->cell(cell).check.outputs) == false;
}

std::optional<Comparison> ResultsTable::comparison(std::size_t cell) const {
  const std::optional<std::size_t> other = denominators_[cell];
  if (!other || !analysis_->sound(cell) || !other_run_->sound(*other)) return std::nullopt;
  if (kind_ == Kind::pinned) {
    if (output_changed(cell)) return std::nullopt;
    const bool same_code = code_changed(other_run_->cell(*other), analysis_->cell(cell)) == false;
    return compare_times(analysis_->time(cell), other_run_->time(*other), same_code);
  }
  if (*other == cell) return std::nullopt;
  return analysis_->compare(cell, *other);
}

Entry ResultsTable::standing(std::size_t cell) const {
  if (output_changed(cell)) return {"output changed", Tone::bad};
  if (const std::optional<Comparison> compared = comparison(cell)) {
    Tone tone = Tone::muted;
    if (compared->verdict == Verdict::faster) tone = Tone::good;
    // Being slower than the fastest is no news.
    if (compared->verdict == Verdict::slower && kind_ != Kind::fastest) tone = Tone::warning;
    return {describe_briefly(*compared) + (analysis_->cell(cell).dropped ? ", dropped" : ""), tone};
  }
  if (kind_ == Kind::pinned || denominators_[cell] != cell || !analysis_->sound(cell)) return {};
  return kind_ == Kind::fastest ? Entry{"fastest", Tone::good} : Entry{"baseline"};
}

CellView ResultsTable::view(std::size_t cell) const {
  const Estimate& time = analysis_->time(cell);
  return {.time = describe_time(time.median),
          .spread = describe_spread(time),
          .bar = bars_[cell],
          .standing = standing(cell),
          .mark = mark_entry(*analysis_, cell),
          .winner = analysis_->winner(cell) == cell};
}

std::string ResultsTable::explain(std::size_t cell) const {
  const Analysis& analysis = *analysis_;
  const Cell& of = analysis.cell(cell);
  std::vector<std::string> lines{cell_label(analysis, cell, facet::all)};
  if (analysis.timed(cell)) {
    lines.push_back(describe(analysis.time(cell)) + ", the median of " +
                    count_of(of.samples_ns.size(), "sample"));
    lines.push_back(describe_rate(analysis, cell));
  }
  if (const std::optional<Comparison> compared = comparison(cell)) {
    const Facets facets = analysis.varying(analysis.cells_of(of.experiment)) | facet::device;
    const std::string other =
        kind_ == Kind::pinned ? "in the pinned run" : cell_label(analysis, *denominators_[cell], facets);
    lines.push_back("It " + describe_against(*compared, other));
  }
  if (output_changed(cell))
    lines.emplace_back("The output changed since the pinned run, so the times are not compared.");
  lines.push_back(explain_mark(analysis, cell));
  lines.push_back(of.message);
  std::ranges::move(cell_warnings(analysis, cell), std::back_inserter(lines));
  std::erase(lines, "");
  return join(lines, "\n");
}

Table ResultsTable::list(std::string_view experiment, Medium medium) const {
  const Analysis& analysis = *analysis_;
  const bool on_page = medium == Medium::page;
  const Cells& all = analysis.cells_of(experiment);
  const Cells shown = best_of(analysis, all, on_page ? most_page_rows : most_terminal_rows);
  const Facets varying = analysis.varying(all);

  // A terminal has the build times here, since it has no table of overheads. Only a page has room for
  // intervals and sample counts.
  Table table{.columns = {{"Problem"},
                          {"Device"},
                          {"Variant"},
                          {"Flags"},
                          {"Time", true},
                          {"Against the fastest"},
                          {"Interval", true},
                          {"Rate", true},
                          {"Build", true},
                          {"Output"},
                          {on_page ? "Worst error" : "Rel. error", true},
                          {"Samples", true}},
              .notes = mark_notes(analysis, shown)};
  bool any_inconclusive = false;
  bool any_voted_error = false;
  for (const Cells& problem : analysis.group(shown, facet::problem)) {
    for (const std::size_t index : analysis.best_first(problem)) {
      const Cell& cell = analysis.cell(index);
      const CellView seen = view(index);
      const Colour colour = device_colour(analysis, index);
      const std::optional<Comparison> compared = comparison(index);
      any_inconclusive = any_inconclusive || (compared && compared->verdict == Verdict::inconclusive);
      const double error = on_page ? cell.check.max_absolute() : cell.check.max_relative();
      any_voted_error = any_voted_error || (error > 0 && cell.check.against == Reference::vote);
      const bool skipped = cell.status == Status::skipped;
      const std::size_t samples = cell.samples_ns.size();
      table.rows.push_back(
          {{cell_label(analysis, index, varying & facet::problem)},
           {cell.device, Tone::plain, colour},
           {cell_label(analysis, index, facet::variant | facet::tuning | facet::units, " ")},
           {cell_label(analysis, index, varying & facet::flags)},
           seen.time.empty() ? Entry{} : Entry{describe(analysis.time(index)), Tone::plain, colour, seen.bar},
           on_page && skipped ? Entry{cell.message, Tone::muted} : seen.standing,
           {on_page && compared ? describe_spoken_interval(compared->speed) : "", Tone::muted},
           {describe_rate(analysis, index)},
           {!on_page && cell.build ? describe_build_time(*cell.build) : ""},
           seen.mark,
           {cell.check.buffers.empty() || cell.check.gap == Gap::alone ? ""
                                                                       : format_value(error, Unit::none)},
           {on_page && samples > 0 ? format_count(static_cast<double>(samples)) : ""}});
    }
  }
  if (any_voted_error)
    table.notes.emplace_back(
        "Without a reference, an error is the difference from one of the cells that agree, which may be the "
        "less accurate.");
  if (any_inconclusive)
    table.notes.emplace_back("?: The samples are too few or too noisy to be sure of that.");
  if (shown.size() < all.size()) {
    table.notes.push_back(fmt::format(
        "These are {} of {} cells, the fastest of each device and problem. A CSV report has them all.",
        shown.size(), all.size()));
  }
  return without_empty_columns(std::move(table));
}

}  // namespace kl
