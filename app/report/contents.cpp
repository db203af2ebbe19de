#include "app/report/contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/presentation/charts/charts.h"
#include "core/presentation/findings.h"
#include "core/presentation/profile_text.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/presentation/tables/results_table.h"
#include "core/presentation/tables/tables.h"
#include "core/presentation/tables/tuning_tables.h"
#include "core/presentation/wording.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::report {
namespace {

// A report is for reading. The CSV and JSON forms hold everything.
constexpr std::size_t most_changes = 400;
constexpr NoteLimits log_limits{.notes = 24, .lines = 200};

constexpr NoteLimits paper_log_limits{.notes = 2, .lines = 8};

constexpr std::array method{
    "Every device gets the same input bytes, made from the experiment's seed. Buffers that a kernel changes "
    "are restored between samples, outside the timed span.",
    "Each cell is first built and verified alone. It is correct (✓) when its outputs match expected data or "
    "a native baseline. With neither, it can only agree with other drivers or variants, or else is "
    "unchecked. A cell that is wrong or in doubt, or that wrote no answer, has no ratio and never wins.",
    "Cells that share inputs then take turns in rounds, so that drift and heat fall on all alike. Each turn "
    "starts with a discarded launch.",
    "A time is the median of the kernel times from OpenCL's profiling events, or of the host's clock for a "
    "native baseline. It leaves out building and transfers. ± is half the 95% confidence interval, which "
    "rests on the turns' medians.",
    "A cell is faster or slower than another when the whole 95% interval of their ratio is more than 2% from "
    "1, and the same when it lies within 5% of 1. Otherwise the comparison is inconclusive."};

// Adds blocks under headings that appear only once something stands below them.
class Outline {
public:
  explicit Outline(Document& document, std::vector<std::string> wanted = {})
      : document_(document), wanted_(std::move(wanted)) {}

  void section(std::string title) {
    const auto known = std::ranges::find(sections, title, &Section::title);
    left_out_ = !wanted_.empty() && known != sections.end() && !has(wanted_, known->name);
    pending_ = {{1, std::move(title)}};
  }
  void part(std::string title) {
    std::erase_if(pending_, [](const Heading& heading) { return heading.level == 2; });
    pending_.push_back({2, std::move(title)});
  }

  void add(Block block) {
    if (left_out_) return;
    for (Heading& heading : pending_) document_.blocks.emplace_back(std::move(heading));
    pending_.clear();
    document_.blocks.push_back(std::move(block));
  }
  void note(std::string text) { add(Paragraph{std::move(text), true}); }
  void list(std::vector<std::string> items, bool warning = false) {
    if (!items.empty()) add(List{std::move(items), warning});
  }
  void table(Table table) {
    if (table.rows.empty()) return;
    std::vector<std::string> notes = std::move(table.notes);
    add(std::move(table));
    for (std::string& text : notes) note(std::move(text));
  }
  void listings(std::vector<Note> items, bool folded) {
    if (!items.empty()) add(Listings{std::move(items), folded});
  }

private:
  Document& document_;
  std::vector<std::string> wanted_;
  bool left_out_ = false;
  std::vector<Heading> pending_;
};

std::string readable_time(std::string utc) {
  constexpr std::string_view form = "2026-01-31T09:30:00Z";
  if (utc.size() != form.size()) return utc;
  utc[form.find('T')] = ' ';
  return utc.substr(0, form.rfind(':')) + " UTC";
}

void add_conclusions(const Analysis& analysis, const std::string& name, Outline& out) {
  Conclusions conclusions = conclude(analysis, name);
  if (const Experiment* experiment = analysis.results().find_experiment(name)) {
    if (!experiment->description.empty()) out.note(experiment->description);
    if (!experiment->assumptions.empty()) {
      conclusions.warnings.push_back("The launch was guessed.  " + join(experiment->assumptions, " "));
    }
  }
  if (analysis.experiments().size() == 1)
    std::ranges::copy(analysis.results().warnings, std::back_inserter(conclusions.warnings));
  out.list(std::move(conclusions.sentences));
  out.list(std::move(conclusions.warnings), true);
}

void add_charts(const Analysis& analysis, const std::string& name, Outline& out) {
  std::vector<ChartRequest> requests = suitable_charts(analysis, name);
  if (analysis.experiments().size() > 1) {
    // Among several experiments, each gets the charts that answer its question and the device comparison.
    const auto devices = std::ranges::find(requests, ChartKind::devices, &ChartRequest::kind);
    if (devices != requests.end()) requests.erase(devices + 1, requests.end());
  }
  for (const ChartRequest& request : requests) out.add(make_chart(analysis, request));
}

std::string describe_basis(const Analysis& analysis, const std::string& name) {
  const Cells& cells = analysis.cells_of(name);
  std::vector<std::string> sentences;
  if (!(analysis.varying(cells) & facet::problem) && !analysis.cell(cells.front()).problem.empty()) {
    sentences.push_back("The problem is " + cell_label(analysis, cells.front(), facet::problem) + ".");
  }
  std::set<std::string> flag_sets;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    if (!cell.flags.empty() && cell.flags != cell.flag_set)
      flag_sets.insert(cell.flag_set + " is " + cell.flags);
  }
  if (!flag_sets.empty()) sentences.push_back(fmt::format("Flags: {}.", fmt::join(flag_sets, "; ")));

  if (const Experiment* experiment = analysis.results().find_experiment(name)) {
    const auto add_work = [&](const std::string& whose, const Work& work) {
      std::vector<std::string> counts;
      if (!work.flops.empty()) counts.push_back(work.flops.text + " operations");
      if (!work.bytes.empty()) counts.push_back(work.bytes.text + " bytes");
      if (!counts.empty()) sentences.push_back(whose + " " + join(counts, " and ") + ".");
    };
    add_work("Rates count", experiment->work);
    for (const Variant& variant : experiment->variants)
      add_work("For " + variant.name + ", rates count", variant.work);
  }
  return join(sentences, " ");
}

void add_tuning(const Analysis& analysis, const std::string& name, Outline& out) {
  const std::vector<Winner> winners = find_winners(analysis, name);
  out.table(winners_table(analysis, winners));
  const Values& main_problem = analysis.cell(analysis.main_problem(name).front()).problem;
  for (const Winner& winner : winners) {
    if (analysis.cell(winner.cell).problem != main_problem) continue;
    Table influences = influence_table(analysis, winner);
    if (!influences.rows.empty())
      influences.columns.front().title += " on " + analysis.cell(winner.cell).device;
    out.table(std::move(influences));
  }
}

void add_measurements(const Analysis& analysis, const ResultsTable& results, const std::string& name,
                      Outline& out) {
  if (was_searched(analysis, name)) add_tuning(analysis, name, out);
  out.table(results.list(name, ResultsTable::Medium::page));
  if (std::string basis = describe_basis(analysis, name); !basis.empty()) out.note(std::move(basis));
  if (std::string covered = describe_checking(analysis, analysis.cells_of(name)); !covered.empty())
    out.note(std::move(covered));

  const Cells problem = analysis.main_problem(name);
  out.table(scaling_table(analysis, problem));
  out.table(launch_table(analysis, analysis.cells_of(name)));
  out.table(overhead_table(analysis, problem));
}

void add_profiles(const Analysis& analysis, const std::string& name, Outline& out) {
  const Experiment* experiment = analysis.results().find_experiment(name);
  bool has_any = false;
  for (const std::size_t best : analysis.fastest_by(analysis.main_problem(name), facet::variant)) {
    const auto& inspection = analysis.cell(best).inspection;
    if (!experiment || !inspection || !inspection->profile) continue;
    const Profile& profile = *inspection->profile;
    out.add(Paragraph{profile_title(profile) + ". " + join(describe_profile(profile), " ")});
    std::vector<std::string> advice;
    advice.reserve(profile.advice.size());
    for (const Advice& piece : profile.advice) advice.push_back(describe(piece));
    out.list(std::move(advice));
    out.table(without_empty_columns(line_table(profile, *experiment)));
    has_any = true;
  }
  if (has_any) out.note(profile_legend);
}

void add_source(const Analysis& analysis, const std::string& name, Outline& out) {
  const Experiment* experiment = analysis.results().find_experiment(name);
  if (!experiment) return;
  const bool folded = analysis.experiments().size() > 1;
  if (const auto main = experiment->files.find(experiment->source); main != experiment->files.end()) {
    out.listings({{main->first, main->second}}, folded);
  }
  if (!experiment->text.empty()) out.listings({{"The experiment", experiment->text}}, folded);
  for (const auto& [path, text] : experiment->files) {
    if (path != experiment->source) out.listings({{path, text}}, true);
  }
}

}  // namespace

Document describe_results(const Analysis& analysis, const Style& style, bool paper) {
  const Results& results = analysis.results();
  const auto& names = analysis.experiments();
  const auto title_of = [&](const std::string& name) {
    const Experiment* experiment = results.find_experiment(name);
    return experiment && !experiment->title.empty() ? experiment->title : name;
  };
  Document document{names.size() == 1 ? title_of(names.front()) : count_of(names.size(), "experiment"),
                    fmt::format("{} on {} · {} · Kernel Lab {}", count_of(results.cells.size(), "cell"),
                                count_of(results.devices.size(), "device"), readable_time(results.started),
                                results.lab_version)};
  if (!style.title.empty()) document.title = style.title;
  Outline out(document, style.sections);
  const auto each_experiment = [&](const std::function<void(const std::string&)>& add) {
    for (const std::string& name : names) {
      if (names.size() > 1) out.part(title_of(name) == name ? name : title_of(name) + " (" + name + ")");
      add(name);
    }
  };
  const auto add_notes = [&](NoteKind kind, bool folded) {
    each_experiment([&](const std::string& name) {
      const bool is_brief =
          paper && kind == NoteKind::build_log && style.sections != std::vector<std::string>{"logs"};
      out.listings(
          gather_notes(analysis, analysis.cells_of(name), kind, is_brief ? paper_log_limits : log_limits),
          folded);
    });
  };

  out.section("Notes");
  for (const std::string& line : split(style.notes, '\n')) {
    if (!trim(line).empty()) out.add(Paragraph{std::string(trim(line))});
  }
  out.section("Conclusions");
  out.list(conclude_overall(analysis));
  if (names.size() != 1) out.list(results.warnings, true);
  each_experiment([&](const std::string& name) { add_conclusions(analysis, name, out); });

  out.section("Charts");
  for (const std::string& name : names) add_charts(analysis, name, out);
  out.section("Measurements");
  const ResultsTable table(analysis);
  each_experiment([&](const std::string& name) { add_measurements(analysis, table, name, out); });
  out.section("Cost by line");
  each_experiment([&](const std::string& name) { add_profiles(analysis, name, out); });
  out.section("Findings");
  add_notes(NoteKind::findings, false);
  out.section("Flag effects");
  each_experiment(
      [&](const std::string& name) { out.table(flag_table(analysis, analysis.main_problem(name))); });
  out.section("Failures");
  add_notes(NoteKind::failure, false);
  out.section("Build logs");
  add_notes(NoteKind::build_log, names.size() > 1);
  out.section("Printed by kernels");
  add_notes(NoteKind::printed, true);

  out.section("Method");
  out.list({method.begin(), method.end()});
  out.section("Machines and drivers");
  out.table(machine_table(results));
  out.table(device_table(analysis));
  out.section("Source");
  each_experiment([&](const std::string& name) { add_source(analysis, name, out); });
  return document;
}

Document describe_changes(const Analysis& before, const Analysis& after, const Changes& changes) {
  const ChangeOptions& options = changes.options;
  Document document{options.old_device.empty() ? "Comparison of two runs"
                                               : "From " + options.old_device + " to " + options.new_device,
                    fmt::format("Old: {} · New: {}", readable_time(before.results().started),
                                readable_time(after.results().started))};
  Outline out(document);

  Conclusions conclusions = conclude(before, after, changes);
  out.section("Conclusions");
  out.list(std::move(conclusions.sentences));
  out.list(std::move(conclusions.warnings), true);

  out.section("Changes");
  if (Chart chart = change_chart(before, after, changes); !chart.series.empty()) out.add(std::move(chart));
  std::vector<Change> shown = changes.changes;
  if (shown.size() > most_changes) {
    out.note(fmt::format("These are the first {} of {} cells. A CSV report has them all.", most_changes,
                         shown.size()));
    shown.resize(most_changes);
  }
  out.table(change_table(before, after, shown));

  out.section("New failures");
  std::map<std::string, Cells> broken;
  for (const Change& change : changes.changes) {
    if (change.kind == ChangeKind::broken)
      broken[after.cell(*change.new_cell).experiment].push_back(*change.new_cell);
  }
  for (const auto& [name, cells] : broken) {
    out.part(name);
    out.listings(gather_notes(after, cells, NoteKind::failure, log_limits), false);
  }

  out.section("Method");
  out.list({"Cells are matched by experiment, variant, parameters, device and flags.",
            fmt::format("A regression or gain needs the median and the quickest tenth of the samples both to "
                        "move by more than {}, and the "
                        "interval of the ratio to exclude 1.",
                        format_percent(options.threshold)),
            "The intervals are widened for the number of cells and for drift between runs, so that the whole "
            "comparison raises a false alarm at most 1 time in 20."});
  out.section("Machines and drivers");
  for (const auto& [title, run] : {std::pair("Old", &before), std::pair("New", &after)}) {
    out.part(title);
    out.table(machine_table(run->results()));
    out.table(device_table(*run));
  }
  return document;
}

}  // namespace kl::report
