#include <fmt/format.h>

#include <map>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include "app/cli/results_text.h"
#include "app/cli/running.h"
#include "core/exchange/winners/take_home.h"
#include "core/formats/replacing.h"
#include "core/model/doubts.h"
#include "core/presentation/notes.h"
#include "core/presentation/sentences/conclusions.h"
#include "core/presentation/sentences/search_sentences.h"
#include "core/presentation/tables/tuning_tables.h"
#include "core/presentation/wording.h"
#include "core/support/files.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::cli::tune_command {
namespace {

struct Arguments {
  LabOptions lab;
  RunningOptions running;
  std::vector<std::string> targets;
  std::vector<std::string> exports;
  bool json = false;
};

/// Prints a line whenever a try beats the best of its device and problem.
class BestSoFar {
public:
  explicit BestSoFar(ProgressLine& progress) : progress_(progress) {}

  /// The cells that an earlier run left.
  void begin(const Results& planned) {
    planned_.emplace(planned_results_ = planned);
    for (std::size_t index = 0; index < planned.cells.size(); ++index) improves(index, planned.cells[index]);
  }

  void see(std::size_t index, const Cell& cell) {
    // Finalists are not dropped, and are no news.
    if (!cell.dropped || !improves(index, cell)) return;
    const Search& search = searches_[name_of(cell)];
    progress_.clear();
    if (std::exchange(heading_, name_of(cell)) != name_of(cell)) print_line(heading_ + ":");
    print_line(
        trim(fmt::format(
            "try {:<4} {:>9}  {}{} {}", search.tries.size(), format_time(search.best_ns),
            planned_results_.find_experiment(cell.experiment)->variants.size() == 1 ? "" : cell.variant + " ",
            values_of(cell), cell.flags)),
        "  ");
    std::fflush(stdout);
  }

private:
  struct Search {
    std::set<std::size_t> tries;
    double best_ns = INFINITY;
  };

  static std::string name_of(const Cell& cell) {
    return fmt::format("{}{}{} on {}", cell.experiment, cell.problem.empty() ? "" : " ",
                       to_string(cell.problem), cell.device);
  }

  std::string values_of(const Cell& cell) const {
    std::vector<std::string> words;
    words.reserve(cell.tuning.size());
    for (const auto& [name, value] : cell.tuning)
      words.push_back(fmt::format("{}={}", name, value_label(*planned_, cell.experiment, name, value)));
    return join(words, " ");
  }

  bool improves(std::size_t index, const Cell& cell) {
    if (cell.status == Status::cancelled) return false;
    Search& search = searches_[name_of(cell)];
    search.tries.insert(index);
    if (!has_answer(cell) || median(cell.samples_ns) >= search.best_ns) return false;
    search.best_ns = median(cell.samples_ns);
    return true;
  }

  ProgressLine& progress_;
  Results planned_results_;
  std::optional<Analysis> planned_;
  std::map<std::string, Search> searches_;
  std::string heading_;
};

void print_table(const std::string& heading, const Table& table) {
  if (table.rows.empty()) return;
  print_line();
  print_line(heading);
  print_line(table_text(table), "  ");
}

void print_findings(const Analysis& analysis, const std::string& name) {
  const Cells& cells = analysis.cells_of(name);
  const std::vector<Winner> winners = find_winners(analysis, name);
  for (const Note& note : gather_notes(analysis, cells, NoteKind::failure, {.notes = 3, .lines = 8})) {
    print_line();
    print_line(note.title);
    print_line(note.text, "  ");
  }
  const Facets place = facet::device | (analysis.varying(cells) & facet::problem);
  for (const Winner& winner : winners)
    print_table("What mattered for " + name + " on " + cell_label(analysis, winner.cell, place, " at ") + ":",
                influence_table(analysis, winner));
  Table table = winners_table(analysis, winners);
  // The settings would make the lines too long, and the sentences have them.
  for (std::vector<Entry>& row : table.rows) row.back() = {};
  print_table("The winners for " + name + ":", table);
  print_line();
  for (const Winner& winner : winners) print_line(describe_winner(analysis, winner), "  ");
  for (const Compromise& compromise : find_compromises(analysis, name))
    print_line(describe_compromise(analysis, compromise), "  ");
  const Conclusions conclusions = conclude(analysis, name);
  if (winners.empty()) print_line(join(conclusions.sentences, "\n"), "  ");
  for (const std::string& warning : conclusions.warnings) print_line("Warning: " + warning, "  ");
}

/// Whether some device tried a problem and has nothing to show for it.
bool lacks_a_winner(const Analysis& analysis) {
  for (const std::string& name : analysis.experiments()) {
    for (const Cells& tried : analysis.group(analysis.cells_of(name), facet::problem | facet::device)) {
      const auto ran = [&](std::size_t index) { return analysis.cell(index).status != Status::skipped; };
      if (!analysis.fastest(tried) && std::ranges::any_of(tried, ran)) return true;
    }
  }
  return false;
}

std::vector<Experiment> propose(LabSession& session, const Arguments& arguments) {
  std::vector<Experiment> experiments;
  for (Experiment& opened : session.open(arguments.targets)) {
    if (!arguments.json) print_assumptions(opened);
    Proposal proposal =
        session.lab.propose_tuning(std::move(opened), arguments.lab.overrides, session.interrupts.token());
    if (!arguments.running.experiment_file.empty() && !proposal.lifted_defines.empty())
      throw Error(
          "--save-experiment: an experiment cannot change a macro that its source defines; put the #define "
          "at " +
          listed(proposal.lifted_defines) + " inside #ifndef");
    arguments.running.bound_search(proposal.experiment.measure);
    if (!arguments.json) {
      print_line("Tuning " + proposal.experiment.name + ":");
      print_line(join(proposal.notes, "\n"), "  ");
      print_line();
    }
    experiments.push_back(std::move(proposal.experiment));
  }
  return experiments;
}

void check_exports(const Arguments& arguments) {
  if (arguments.running.search_seconds == 0.0) throw Error("--search: expected more than 0 seconds");
  for (const std::string& file : arguments.exports) {
    winners_format_of(file);
    require_replaceable(file, FileKind::winners);
    if (!arguments.running.output.empty() &&
        std::filesystem::weakly_canonical(std::filesystem::absolute(file)) ==
            std::filesystem::weakly_canonical(std::filesystem::absolute(arguments.running.output)))
      throw Error("-o and --export both name " + file + "; the results and the winners need a file each");
  }
}

/// Returns whether there is any winner.
bool take_home(const Analysis& analysis, const Arguments& arguments) {
  Cells cells(analysis.results().cells.size());
  std::iota(cells.begin(), cells.end(), 0);
  if (!analysis.fastest(kernels_only(analysis, cells))) return false;
  if (arguments.json) {
    std::fputs(export_winners(analysis, cells, WinnersFormat::json).c_str(), stdout);
  } else {
    print_line("\n" + export_winners(analysis, cells, WinnersFormat::text));
  }
  for (const std::string& file : arguments.exports) {
    // What an unfinished search has found is no reason to replace what a finished one did.
    if (!analysis.results().complete && std::filesystem::exists(file)) {
      print_error(file + " is left as it was");
      continue;
    }
    write_own_file(file, FileKind::winners, export_winners(analysis, cells, winners_format_of(file)));
    if (!arguments.json) print_line("Wrote " + file);
  }
  return true;
}

int tune(const Arguments& arguments) {
  const RunOptions options = arguments.running.run_options(arguments.lab);
  check_exports(arguments);
  LabSession session(arguments.lab);
  const bool missing = session.report_missing();
  const std::vector<Experiment> experiments = propose(session, arguments);
  arguments.running.save_experiment(experiments);
  std::fflush(stdout);

  BestSoFar best(session.progress);
  RunObserver observer{.progress = [&](const Progress& now) { session.progress.show(now); }};
  if (!arguments.json) {
    observer.planned = [&](const Results& planned) { best.begin(planned); };
    observer.cell = [&](std::size_t index, const Cell& cell, bool) { best.see(index, cell); };
  }
  const Results results = session.lab.run(experiments, options, observer, session.interrupts.token());
  session.progress.clear();
  if (results.cells.empty()) return exit_interrupted;

  const Analysis analysis(results);
  if (!arguments.json) {
    for (const std::string& name : analysis.experiments()) print_findings(analysis, name);
    for (const std::string& warning : results.warnings) print_line("Warning: " + warning, "  ");
  }
  const bool has_winner = take_home(analysis, arguments);
  if (!has_winner) print_error("no configuration gave a right answer and a time");
  if (!arguments.running.wind_up(results)) return exit_usage;
  return session.exit_status(missing || !has_winner || lacks_a_winner(analysis));
}

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  options.list("TARGET", arguments->targets, "",
               "A .cl file, an experiment, a library name, or a results file");
  options.list("--export", arguments->exports, "FILE",
               "Write the winners as text (.txt), a C header (.h) or a table (.json)");
  arguments->running.declare(options);
  arguments->lab.declare_matrix(options);
  arguments->lab.declare_launch(options);
  options.number("--budget", arguments->lab.run.budget_seconds, "SECONDS",
                 "Of sampling per finalist (default 0.5)");
  options.flag("--json", arguments->json, "Print only the winners, as JSON");
  arguments->lab.declare_machines(options);
  options.footer(
      "It proposes local sizes, macros and flags to try; --local, --set and --flags replace them.");
  return [arguments] {
    // A kernel's saved experiment may be the file that is about to be written.
    arguments->lab.overrides.bare |= !arguments->running.experiment_file.empty();
    return tune(*arguments);
  };
}

const Command command{"tune", 45, "Search for the fastest local sizes, macros and flags", declare};

}  // namespace
}  // namespace kl::cli::tune_command
