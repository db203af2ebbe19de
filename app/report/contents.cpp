#include "app/report/contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "app/report/tables.h"
#include "core/presentation/charts/charts.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::report {
namespace {

// A report is for reading. The CSV and JSON forms hold everything.
constexpr std::size_t most_rows = 400;
constexpr std::size_t most_logs = 24;
constexpr std::size_t most_log_lines = 200;

std::vector<std::string> method() {
  std::vector<std::string> points;
  points.emplace_back(
      "Every device gets the same input bytes, made from the experiment's seed. Buffers that a kernel "
      "changes are restored between samples, outside the timed span.");
  points.emplace_back(
      "Each cell is first built and verified alone. Its outputs are compared with expected data, else with a "
      "native baseline, else with the other drivers by a vote. A wrong cell never wins, and one with nothing "
      "to compare with is unchecked.");
  points.emplace_back(
      "Cells that share inputs then take turns in rounds, so that drift and heat fall on all alike. Each "
      "turn starts with a discarded launch.");
  points.emplace_back(
      "A time is the median of the kernel times from OpenCL's profiling events, or of the host's clock for a "
      "native baseline. It leaves out building and transfers. ± is half the 95% confidence interval, which "
      "rests on the turns' medians.");
  points.emplace_back(
      "A cell is faster or slower than another when the whole 95% interval of their ratio, given in "
      "brackets, is more than 2% from 1, and the same when it lies within 5% of 1. Otherwise the comparison "
      "is inconclusive.");
  return points;
}

// Adds blocks under headings that appear only once something stands below them.
class Outline {
public:
  explicit Outline(Document& document) : document_(document) {}

  void section(std::string title) { pending_ = {{1, std::move(title)}}; }
  void part(std::string title) {
    std::erase_if(pending_, [](const Heading& heading) { return heading.level == 2; });
    pending_.push_back({2, std::move(title)});
  }

  void add(Block block) {
    for (Heading& heading : pending_) document_.blocks.emplace_back(std::move(heading));
    pending_.clear();
    document_.blocks.push_back(std::move(block));
  }
  void note(std::string text) { add(Paragraph{std::move(text), true}); }
  void list(std::vector<std::string> items, bool warning = false) {
    if (!items.empty()) add(List{std::move(items), warning});
  }
  void table(Table table) {
    if (!table.rows.empty()) add(std::move(table));
  }
  void listings(std::vector<Listing> items, bool folded) {
    if (!items.empty()) add(Listings{std::move(items), folded});
  }

private:
  Document& document_;
  std::vector<Heading> pending_;
};

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(static_cast<double>(count)), noun, count == 1 ? "" : "s");
}

std::string readable_time(std::string utc) {
  return utc.size() == 20 ? utc.replace(10, 1, " ").substr(0, 16) + " UTC" : utc;
}

std::string first_lines(std::string_view text) {
  std::vector<std::string> lines = split(trim(text), '\n');
  if (lines.size() > most_log_lines) {
    const std::size_t rest = lines.size() - most_log_lines;
    lines.resize(most_log_lines);
    lines.push_back(fmt::format("[{} more lines are in the results file]", rest));
  }
  return join(lines, "\n");
}

// One listing for each different text on each device, titled by the first cell that has it.
std::vector<Listing> gather(const Analysis& analysis, const Cells& cells,
                            std::string (*text_of)(const Cell&)) {
  std::vector<Listing> listings;
  std::vector<std::size_t> others;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  const Facets facets = analysis.varying(cells) | facet::device;
  for (const std::size_t index : cells) {
    const std::string text = text_of(analysis.cell(index));
    if (text.empty()) continue;
    const auto [entry, added] =
        positions.try_emplace({analysis.cell(index).device, content_hash(text)}, positions.size());
    if (entry->second >= most_logs) continue;
    if (added) {
      listings.push_back({cell_label(analysis, index, facets), first_lines(text)});
      others.push_back(0);
    } else {
      ++others[entry->second];
    }
  }
  for (std::size_t i = 0; i < listings.size(); ++i) {
    if (others[i] > 0) listings[i].title += ", and " + counted(others[i], "more cell");
  }
  if (positions.size() > most_logs) {
    listings.push_back(
        {"More", fmt::format("{} more are in the results file.", positions.size() - most_logs)});
  }
  return listings;
}

std::string failure_text(const Cell& cell) {
  if (!is_failure(cell.status)) return "";
  std::string text = fmt::format("{}: {}", to_string(cell.status), cell.message);
  if (cell.build && !trim(cell.build->log).empty()) text += "\n\n" + cell.build->log;
  return text;
}

std::string log_text(const Cell& cell) {
  if (is_failure(cell.status) || !cell.build) return "";
  std::string text(trim(cell.build->log));
  if (!cell.build->specialised.empty())
    text += (text.empty() ? "" : "\n") + ("Specialised for " + cell.build->specialised);
  return text.empty() ? "(The log is empty.)" : text;
}

void add_conclusions(const Analysis& analysis, const std::string& name, Outline& out) {
  Conclusions conclusions = conclude(analysis, name);
  if (const Experiment* experiment = analysis.results().find_experiment(name)) {
    if (!experiment->description.empty()) out.note(experiment->description);
    if (!experiment->assumptions.empty()) {
      conclusions.warnings.push_back("The launch was guessed from the kernel's signature. " +
                                     join(experiment->assumptions, " "));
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
  std::set<std::string> references;
  std::set<std::string> flag_sets;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    if (cell.check.against == Reference::vote) {
      references.insert("the other drivers, by a vote");
    } else if (cell.check.against != Reference::none) {
      references.insert(cell.check.reference.empty() ? "expected data" : cell.check.reference);
    }
    if (!cell.flags.empty() && cell.flags != cell.flag_set)
      flag_sets.insert(cell.flag_set + " is " + cell.flags);
  }
  if (!flag_sets.empty()) sentences.push_back(fmt::format("Flags: {}.", fmt::join(flag_sets, "; ")));
  if (!references.empty())
    sentences.push_back(fmt::format("Outputs are checked against {}.", fmt::join(references, " or ")));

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

void add_measurements(const Analysis& analysis, const std::string& name, Outline& out) {
  const Cells& all = analysis.cells_of(name);
  Cells shown = all;
  if (all.size() > most_rows) {
    shown.clear();
    const std::vector<Cells> groups = analysis.group(all, facet::problem | facet::device);
    for (const Cells& group : groups) {
      const Cells fastest = analysis.fastest_by(group, facet::all);
      shown.insert(shown.end(), fastest.begin(),
                   fastest.begin() +
                       std::min(std::ssize(fastest), std::max<std::ptrdiff_t>(most_rows / groups.size(), 1)));
    }
    shown.resize(std::min(shown.size(), most_rows));
    out.note(fmt::format(
        "These are {} of {} cells, the fastest of each device and problem. A CSV report has them all.",
        shown.size(), all.size()));
  }
  out.table(measurement_table(analysis, shown));
  if (std::string basis = describe_basis(analysis, name); !basis.empty()) out.note(std::move(basis));

  const Cells problem = analysis.main_problem(name);
  out.table(scaling_table(analysis, problem));
  out.table(launch_table(analysis, all));
  out.table(overhead_table(analysis, problem));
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

Chart change_chart(const Analysis& before, const Analysis& after, const Changes& changes) {
  constexpr std::size_t most_bars = 30;
  std::vector<Change> timed = changes.changes;
  std::erase_if(timed, [](const Change& change) { return !change.time; });
  Chart chart{.title = "Change in time",
              .value = {"New time over old", Unit::ratio, true},
              .bar_origin = 1,
              .guides = {{false, 1, "no change"}}};
  if (timed.size() > most_bars) {
    chart.subtitle = fmt::format("the {} that matter most, of {}", most_bars, timed.size());
    timed.resize(most_bars);
  }
  std::ranges::stable_sort(timed, std::greater{}, [](const Change& change) { return change.time->value; });

  for (const Change& change : timed) {
    const std::string& device = after.cell(*change.new_cell).device;
    auto series = std::ranges::find(chart.series, device, &Series::name);
    if (series == chart.series.end()) series = chart.series.insert(series, {device, after.colour(device)});
    const Ratio& time = *change.time;
    const bool bounded = time.low > 0 && std::isfinite(time.high);
    series->points.push_back({.key = static_cast<double>(chart.key.categories.size()),
                              .value = time.value,
                              .low = bounded ? time.low : time.value,
                              .high = bounded ? time.high : time.value,
                              .label = format_ratio(time.value)});
    chart.key.categories.push_back(change_label(before, after, change));
  }
  return chart;
}

}  // namespace

Document describe_results(const Analysis& analysis) {
  const Results& results = analysis.results();
  const auto& names = analysis.experiments();
  const auto title_of = [&](const std::string& name) {
    const Experiment* experiment = results.find_experiment(name);
    return experiment && !experiment->title.empty() ? experiment->title : name;
  };
  Document document{names.size() == 1 ? title_of(names.front()) : counted(names.size(), "experiment"),
                    fmt::format("{} on {} · {} · Kernel Lab {}", counted(results.cells.size(), "cell"),
                                counted(results.devices.size(), "device"), readable_time(results.started),
                                results.lab_version)};
  Outline out(document);
  const auto each_experiment = [&](auto add) {
    for (const std::string& name : names) {
      if (names.size() > 1) out.part(title_of(name) == name ? name : title_of(name) + " (" + name + ")");
      add(analysis, name, out);
    }
  };
  const auto each_text = [&](std::string (*text_of)(const Cell&), bool folded) {
    each_experiment([&](const Analysis&, const std::string& name, Outline&) {
      out.listings(gather(analysis, analysis.cells_of(name), text_of), folded);
    });
  };

  out.section("Conclusions");
  out.list(conclude_overall(analysis));
  if (names.size() != 1) out.list(results.warnings, true);
  each_experiment(add_conclusions);

  out.section("Charts");
  for (const std::string& name : names) add_charts(analysis, name, out);
  out.section("Measurements");
  each_experiment(add_measurements);
  out.section("Flag effects");
  each_experiment([](const Analysis& of, const std::string& name, Outline& to) {
    to.table(flag_table(of, of.main_problem(name)));
  });
  out.section("Failures");
  each_text(failure_text, false);
  out.section("Build logs");
  each_text(log_text, names.size() > 1);
  out.section("Printed by kernels");
  each_text([](const Cell& cell) { return cell.printed; }, true);

  out.section("Method");
  out.list(method());
  out.section("Machines and drivers");
  out.table(machine_table(results));
  out.table(device_table(analysis));
  out.section("Source");
  each_experiment(add_source);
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
  if (shown.size() > most_rows) {
    out.note(fmt::format("These are the first {} of {} cells. A CSV report has them all.", most_rows,
                         shown.size()));
    shown.resize(most_rows);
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
    out.listings(gather(after, cells, failure_text), false);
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
