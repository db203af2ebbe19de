#include "core/presentation/tables/tuning_tables.h"

#include <algorithm>
#include <cmath>

#include "core/presentation/marks.h"
#include "core/presentation/sentences/search_sentences.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// Tries have few samples, so less than this may be noise.
constexpr double least_effect = 1.05;

Entry gain(const Analysis& analysis, const Winner& winner) {
  if (winner.cell == winner.start) return {"none", Tone::muted};
  if (!analysis.sound(winner.start)) return {};
  if (analysis.cell(winner.cell).dropped)
    return {format_ratio(analysis.time(winner.start).median / analysis.time(winner.cell).median) + " so far",
            Tone::muted};
  const Comparison comparison = analysis.compare(winner.cell, winner.start);
  return {describe_briefly(comparison), comparison.verdict == Verdict::faster ? Tone::good : Tone::muted};
}

std::string values_of(const Analysis& analysis, const Cells& cells, const std::string& parameter) {
  constexpr std::size_t most_listed = 6;
  std::vector<std::string> labels;
  labels.reserve(cells.size());
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    labels.push_back(parameter.empty() ? cell_label(analysis, index, facet::flags)
                                       : value_label(analysis, cell.experiment, parameter,
                                                     find_exact(cell.tuning, parameter).value_or(0)));
  }
  return listed(labels, most_listed);
}

}  // namespace

Table winners_table(const Analysis& analysis, const std::vector<Winner>& winners) {
  Table table{.columns = {{"Problem"},
                          {"Device"},
                          {"Tries", true},
                          {"Start", true},
                          {"Best", true},
                          {"Gain"},
                          {"Rate", true},
                          {"Output"},
                          {"Setting"}}};
  table.rows.reserve(winners.size());
  for (const Winner& winner : winners) {
    const Cell& cell = analysis.cell(winner.cell);
    table.rows.push_back({{cell_label(analysis, winner.cell,
                                      analysis.varying(analysis.cells_of(cell.experiment)) & facet::problem)},
                          {cell.device, Tone::plain, device_colour(analysis, winner.cell)},
                          {format_count(winner.tried.size())},
                          analysis.sound(winner.start)
                              ? Entry{format_time(analysis.time(winner.start).median)}
                              : mark_entry(analysis, winner.start),
                          {format_time(analysis.time(winner.cell).median)},
                          gain(analysis, winner),
                          {describe_rate(analysis, winner.cell)},
                          mark_entry(analysis, winner.cell),
                          {describe_setting(analysis, winner.cell)}});
  }
  return without_empty_columns(std::move(table));
}

Table influence_table(const Analysis& analysis, const Winner& winner) {
  const std::vector<Influence> influences = find_influences(analysis, winner);
  Table table{.columns = {{"Parameter"}, {"Effect", true}, {"Best"}, {"Within 5%"}, {"Never worked"}}};
  if (influences.empty()) return table;
  table.notes = {
      "Effect: the time of a parameter's worst value over its best's, near the winner. It is estimated from "
      "the tries."};
  table.rows.reserve(influences.size());
  for (const Influence& influence : influences) {
    const std::string& name = influence.parameter;
    table.rows.push_back(
        {{name.empty() ? "flags" : name},
         influence.ratio < least_effect
             ? Entry{influence.ratio == 0 ? "no choice" : "none", Tone::muted}
             : Entry{format_ratio(influence.ratio), Tone::plain, device_colour(analysis, winner.cell),
                     std::log(influence.ratio) / std::log(influences.front().ratio)},
         {values_of(analysis, {winner.cell}, name)},
         {values_of(analysis, influence.as_good, name)},
         {values_of(analysis, influence.never_worked, name), Tone::warning}});
  }
  return without_empty_columns(std::move(table));
}

Table compromise_table(const Analysis& analysis, const Compromise& compromise) {
  Table table{.columns = {{"Device"}, {"One setting", true}, {"Its own best", true}, {"Cost", true}}};
  table.rows.reserve(compromise.cells.size());
  for (const std::size_t index : compromise.cells) {
    const double time = analysis.time(index).median;
    const double best = analysis.time(best_rival(analysis, index)).median;
    table.rows.push_back({{analysis.cell(index).device, Tone::plain, device_colour(analysis, index)},
                          {format_time(time)},
                          {format_time(best)},
                          {format_ratio(time / best)}});
  }
  return table;
}

}  // namespace kl
