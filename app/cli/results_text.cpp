#include "app/cli/results_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/cli/terminal.h"
#include "core/analysis/analysis.h"
#include "core/presentation/marks.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/presentation/sentences/conclusions.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::cli {
namespace {

/// The results file has the rest.
constexpr std::size_t most_rows = 200;
constexpr std::size_t most_notes = 12;
constexpr std::size_t most_lines_a_note = 30;

std::string against_best(const Analysis& analysis, std::size_t index) {
  const std::optional<std::size_t> winner = analysis.winner(index);
  if (!winner || !analysis.timed(index)) return "";
  return *winner == index ? "best"
                          : format_ratio(analysis.time(index).median / analysis.time(*winner).median);
}

std::vector<std::string> row_of(const Analysis& analysis, std::size_t index, Facets varying) {
  const Cell& cell = analysis.cell(index);
  const Estimate& time = analysis.time(index);
  const bool timed = analysis.timed(index);
  const Facets values = varying & (facet::problem | facet::tuning | facet::units);
  const double error = cell.check.max_relative();
  return {
      (varying & facet::variant) != 0 ? cell.variant : "",
      values != 0 ? cell_label(analysis, index, values, " ") : "",
      cell.device,
      cell.flag_set,
      timed ? format_time(time.median) : "",
      time.observations > 1 ? (time.precision() < 10 ? format_percent(time.precision()) : "wide") : "",
      against_best(analysis, index),
      timed ? describe_rate(cell, time.median) : "",
      cell.build ? format_time(cell.build->time_ns) + (cell.build->cached.value_or(false) ? "*" : " ") : "",
      error > 0 ? fmt::format("{:.1e}", error) : "",
      std::string(correctness(analysis, index)) + (cell.dropped ? ", dropped" : "")};
}

void print_table(const Analysis& analysis, const Cells& cells) {
  Table table({"Variant", "Values", "Device", "Flags", ">Time", ">±", ">vs best", ">Rate", ">Build ",
               ">Rel. error", "Result"});
  const Facets varying = analysis.varying(cells);
  Cells shown =
      cells.size() <= most_rows
          ? cells
          : analysis.fastest_by(cells, facet::device | facet::variant | facet::flags | facet::problem);
  shown.resize(std::min(shown.size(), most_rows));
  std::ranges::sort(shown);
  for (const std::size_t index : shown) table.add(row_of(analysis, index, varying));
  if (!shown.empty()) table.print("  ");
  if (shown.size() < cells.size())
    print_line(fmt::format("The best {} of {} cells; a report of the results file has them all.",
                           shown.size(), cells.size()),
               "  ");
  const auto is_cached = [&](std::size_t index) {
    return analysis.cell(index).build && analysis.cell(index).build->cached.value_or(false);
  };
  if (std::ranges::any_of(shown, is_cached))
    print_line("* from the driver's cache; --cold builds afresh", "  ");
}

void print_launch_costs(const Analysis& analysis, const Cells& cells) {
  Table table({"Launch costs", ">First", ">Round trip", ">Enqueue", ">Queued", ">Submitted", ">Running",
               ">Best rate", ">Upload", ">Download"});
  const auto bandwidth = [](const std::vector<Transfer>& transfers) {
    return transfers.empty() ? ""
                             : format_bandwidth(static_cast<double>(transfers.back().bytes) * 1e9 /
                                                transfers.back().time_ns);
  };
  bool any = false;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    if (!cell.launch_costs || cell.launch_costs->rates.empty()) continue;
    const LaunchCosts& costs = *cell.launch_costs;
    any = true;
    table.add({cell_label(analysis, index,
                          facet::device | (analysis.varying(cells) & (facet::variant | facet::problem))),
               format_time(cell.first_launch_ns), format_time(costs.round_trip_ns),
               format_time(costs.enqueue_ns), format_time(costs.queued_to_submitted_ns),
               format_time(costs.submitted_to_started_ns), format_time(costs.started_to_ended_ns),
               format_number(std::ranges::max(costs.rates, {}, &LaunchRate::per_second).per_second) + "/s",
               bandwidth(costs.uploads), bandwidth(costs.downloads)});
  }
  if (!any) return;
  print_line();
  table.print("  ");
}

std::string first_lines(const std::string& text) {
  std::vector<std::string> lines = split(trim(text), '\n');
  if (const std::size_t count = lines.size(); count > most_lines_a_note) {
    lines.resize(most_lines_a_note);
    lines.push_back(fmt::format("[{} more lines are in the results file]", count - most_lines_a_note));
  }
  return join(lines, "\n");
}

/// Cells that have the same to say are listed together.
void print_notes(const Analysis& analysis, const Cells& cells) {
  using Note = std::pair<std::string, std::string>;
  std::map<Note, Cells> members;
  std::vector<Note> order;
  const auto add = [&](std::size_t index, std::string_view heading, const std::string& text) {
    const Note note(heading, text);
    if (members[note].empty()) order.push_back(note);
    members[note].push_back(index);
  };
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    const bool has_log =
        cell.status == Status::build_failed && cell.build && !cell.build->diagnostics.empty();
    if (!cell.message.empty())
      add(index, to_string(cell.status), first_lines(has_log ? cell.build->log : cell.message));
    if (!cell.printed.empty()) add(index, "printf", first_lines(cell.printed));
  }
  std::ranges::stable_partition(
      order, [](const Note& note) { return note.first != "skipped" && note.first != "printf"; });
  const Facets facets = analysis.varying(cells) | facet::device;
  for (std::size_t i = 0; i < std::min(order.size(), most_notes); ++i) {
    const Cells& group = members[order[i]];
    std::vector<std::string> labels;
    for (std::size_t k = 0; k < std::min<std::size_t>(group.size(), 2); ++k)
      labels.push_back(cell_label(analysis, group[k], facets));
    print_line();
    print_line(order[i].first + ": " + join(labels, "; ") +
                   (group.size() > 2 ? fmt::format("; and {} more", group.size() - 2) : ""),
               "  ");
    print_line(order[i].second, "    ");
  }
  if (order.size() > most_notes)
    print_line(fmt::format("\n  {} more messages are in the results file.", order.size() - most_notes));
}

}  // namespace

void print_assumptions(const Experiment& experiment) {
  if (experiment.assumptions.empty()) return;
  print_line("Assumed for " + experiment.name + ":");
  for (const std::string& assumption : experiment.assumptions) print_line(assumption, "  ");
  print_line();
}

void print_results(const Results& results) {
  const Analysis analysis(results);
  for (const std::string& name : analysis.experiments()) {
    const Cells& cells = analysis.cells_of(name);
    const std::string title = results.find_experiment(name)->title;
    const std::string problem =
        (analysis.varying(cells) & facet::problem) != 0 ? "" : to_string(analysis.cell(cells[0]).problem);
    print_line(fmt::format("{}{}{}", name, title.empty() ? "" : ": " + title,
                           problem.empty() ? "" : " (" + problem + ")"));
    print_table(analysis, cells);
    print_launch_costs(analysis, cells);
    print_notes(analysis, cells);
    print_line();
    const Conclusions conclusions = conclude(analysis, name);
    for (const std::string& sentence : conclusions.sentences) print_line(sentence, "  ");
    for (const std::string& warning : conclusions.warnings) print_line("Warning: " + warning, "  ");
    print_line();
  }
  for (const std::string& sentence : conclude_overall(analysis)) print_line(sentence);
  for (const std::string& warning : results.warnings) print_line("Warning: " + warning);
}

}  // namespace kl::cli
