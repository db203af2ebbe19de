#include "app/cli/results_text.h"

#include <fmt/format.h>

#include "app/cli/terminal.h"
#include "core/presentation/findings.h"
#include "core/presentation/notes.h"
#include "core/presentation/sentences/conclusions.h"
#include "core/presentation/tables/results_table.h"
#include "core/presentation/tables/tables.h"

namespace kl::cli {
namespace {

constexpr NoteLimits note_limits{.notes = 12, .lines = 30};

void print_heading(const Analysis& analysis, const std::string& name) {
  const Cells& cells = analysis.cells_of(name);
  const std::string title = analysis.results().find_experiment(name)->title;
  const bool one_problem = (analysis.varying(cells) & facet::problem) == 0;
  const std::string problem = one_problem ? to_string(analysis.cell(cells[0]).problem) : "";
  print_line(fmt::format("{}{}{}", name, title.empty() ? "" : ": " + title,
                         problem.empty() ? "" : " (" + problem + ")"));
}

void print_notes(const Analysis& analysis, const Cells& cells) {
  for (const NoteKind kind : {NoteKind::failure, NoteKind::findings, NoteKind::omission, NoteKind::printed}) {
    for (const Note& note : gather_notes(analysis, cells, kind, note_limits)) {
      print_line();
      print_line(note.title, "  ");
      print_line(note.text, "    ");
    }
  }
}

}  // namespace

void print_assumptions(const Experiment& experiment) {
  if (experiment.assumptions.empty()) return;
  print_line("Assumed for " + experiment.name + ":");
  for (const std::string& assumption : experiment.assumptions) print_line(assumption, "  ");
  print_line("Change these with --set, --options, --arg, --global and --local.", "  ");
  print_line();
}

void print_results(const Results& results) {
  const Analysis analysis(results);
  const ResultsTable table(analysis);
  for (const std::string& name : analysis.experiments()) {
    const Cells& cells = analysis.cells_of(name);
    print_heading(analysis, name);
    print_line(table_text(table.list(name, ResultsTable::Medium::terminal)), "  ");
    if (const Table launches = launch_table(analysis, cells); !launches.rows.empty()) {
      print_line();
      print_line(table_text(launches), "  ");
    }
    print_notes(analysis, cells);
    print_line();
    const Conclusions conclusions = conclude(analysis, name);
    for (const std::string& sentence : conclusions.sentences) print_line(sentence, "  ");
    for (const std::string& warning : conclusions.warnings) print_line("Warning: " + warning, "  ");
    if (const std::string covered = describe_checking(analysis, cells); !covered.empty())
      print_line(covered, "  ");
    print_line();
  }
  for (const std::string& sentence : conclude_overall(analysis)) print_line(sentence);
  for (const std::string& warning : results.warnings) print_line("Warning: " + warning);
}

}  // namespace kl::cli
