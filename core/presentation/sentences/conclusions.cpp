#include "core/presentation/sentences/conclusions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/analysis/portability.h"
#include "core/formats/flag_catalogue.h"
#include "core/model/doubts.h"
#include "core/presentation/marks.h"
#include "core/presentation/sentences/answers.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

struct Answer {
  Question question;
  void (*write)(const answers::Topic&, Conclusions&);
  std::string_view text;
  std::string_view lacking;  // What to do when the cells cannot answer the question.
};

constexpr std::array<Answer, 10> all_answers{{
    {Question::devices, answers::devices, "Which device is fastest?", ""},
    {Question::native, answers::native, "Is OpenCL on a CPU as fast as native code?",
     "Comparing with native code needs a CPU device and a baseline that both ran."},
    {Question::flags, answers::flags, "What does this flag do?",
     "Showing what a flag does needs two flag sets."},
    {Question::scaling, answers::scaling, "How does it scale with cores?",
     "Scaling needs a CPU device or threaded baseline with at least two cores."},
    {Question::launch_cost, answers::launch_cost, "What does a launch cost?",
     "No launch costs were measured."},
    {Question::crossover, answers::crossover, "Where does the GPU start to win?",
     "A crossover needs two devices and two problem sizes."},
    {Question::roofline, answers::roofline, "How near is it to the device's limits?",
     "A roofline needs measured peaks, and both flops and bytes under [work]."},
    {Question::portability, answers::portability, "Does a kernel tuned for a GPU suit a CPU?",
     "Comparing variants needs two that ran on one device."},
    {Question::tuning, answers::tuning, "Which work-group size, which tile size?",
     "Tuning needs a parameter under [tuning] with several values."},
    {Question::regression, nullptr, "Did the new driver slow me down?", ""},
}};

constexpr std::size_t most_cell_warnings = 4;

template <class Test>
Cells those(Cells cells, Test test) {
  std::erase_if(cells, [&](std::size_t index) { return !test(index); });
  return cells;
}

// "every cell", or "3 of 8 cells (tiled)".
std::string which(const Analysis& analysis, const Cells& some, const Cells& all) {
  if (some.size() == all.size()) return "every cell";
  const Facets naming = analysis.varying(all) & facet::variant ? facet::variant : facet::device;
  std::vector<std::string> names;
  for (const Cells& group : analysis.group(some, naming))
    names.push_back(cell_label(analysis, group.front(), naming));
  return fmt::format("{} of {} cells ({})", some.size(), all.size(), listed(names));
}

void state_faults(const Analysis& analysis, const Cells& cells, Conclusions& out) {
  const Cells doubtful = those(cells, [&](std::size_t index) {
    const auto fault = analysis.doubted_by(index);
    return fault && spoiling_finding(analysis.cell(*fault)) == nullptr;
  });
  std::vector<std::string> faults;
  for (const Cells& variant : analysis.group(doubtful, facet::variant)) {
    const std::size_t fault = *analysis.doubted_by(variant.front());
    faults.push_back(analysis.cell(fault).variant + " " + describe_fault(analysis, fault));
  }
  if (faults.empty()) return;
  out.sentences.push_back(
      fmt::format("{}. The same fault may pass unnoticed elsewhere, so {} that no reference checks {} in "
                  "doubt and cannot "
                  "win.",
                  listed(faults), count_of(doubtful.size(), "cell"), doubtful.size() == 1 ? "is" : "are"));
}

// The cells that ran and gave nothing to judge. They are the whole conclusion when no others can win.
void state_missing_answers(const Analysis& analysis, const Cells& cells, std::vector<std::string>& lines) {
  const auto with_gap = [&](Gap gap) {
    return those(cells, [&](std::size_t index) {
      return analysis.cell(index).status == Status::ok && analysis.cell(index).check.gap == gap;
    });
  };
  if (const Cells unjudged = with_gap(Gap::reference_failed); !unjudged.empty()) {
    lines.push_back(
        fmt::format("The reference failed: {}. That leaves {} unchecked, with no winner or ratio.",
                    analysis.cell(unjudged.front()).check.detail, which(analysis, unjudged, cells)));
  }
  for (const auto& [gap, what] :
       {std::pair(Gap::no_output, "changed no buffer"), std::pair(Gap::only_nan, "wrote only NaN")}) {
    const Cells empty = with_gap(gap);
    if (empty.empty()) continue;
    lines.push_back(
        fmt::format("The launch {} in {}. With no answer to check, such a cell has no ratio and "
                    "cannot win.",
                    what, which(analysis, empty, cells)));
  }
}

void warn_of_failures(const Analysis& analysis, const Cells& cells, Conclusions& out) {
  const auto warn = [&](std::size_t count, const std::string& what) {
    if (count > 0) out.warnings.push_back(fmt::format("{} of {} cells {}.", count, cells.size(), what));
  };
  std::map<std::pair<Status, std::string>, std::size_t> failures;
  std::size_t failed = 0;
  std::size_t alone = 0;
  std::size_t too_coarse = 0;
  std::size_t unfinished = 0;
  std::string why_too_coarse;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    const bool unchecked = analysis.mark(index) == Mark::unchecked;
    if (is_failure(cell.status)) {
      ++failed;
      ++failures[{cell.status, cell.device}];
    } else if (cell.status == Status::cancelled) {
      ++unfinished;
    } else if (unchecked && cell.check.gap == Gap::too_coarse) {
      ++too_coarse;
      why_too_coarse = cell.check.detail;
    } else if (unchecked && (cell.check.gap == Gap::alone || cell.check.gap == Gap::none)) {
      ++alone;
    }
  }

  std::vector<std::string> parts;
  parts.reserve(failures.size());
  for (const auto& [kind, count] : failures)
    parts.push_back(fmt::format("{} {} on {}", count, to_string(kind.first), kind.second));
  warn(failed, "failed and cannot win: " + listed(parts));
  warn(too_coarse, "are unchecked: " + why_too_coarse);
  warn(alone, "are unchecked: add a second driver, a native baseline or expected data to compare with");
  warn(unfinished, "did not finish");
}

void warn_of_cells(const Analysis& analysis, const Cells& cells, Conclusions& out) {
  std::set<std::string> flag_sets;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    if (!cell.is_baseline() && flag_sets.insert(cell.flags).second) {
      std::ranges::move(flag_advice(cell.flags), std::back_inserter(out.warnings));
    }
  }
  for (const Cells& device : analysis.group(cells, facet::device)) {
    const Device& of = analysis.device(device.front());
    if (!of.unavailable.empty())
      out.warnings.push_back(fmt::format("{} was skipped: {}", of.id, of.unavailable));
  }

  const Facets facets = analysis.varying(cells) | facet::device;
  std::vector<std::pair<std::string, Cells>> warned;
  for (const std::size_t index : cells) {
    // A search expects some of its tries to fail.
    if (analysis.cell(index).dropped && analysis.cell(index).status != Status::ok) continue;
    for (const std::string& warning : cell_warnings(analysis, index)) {
      const auto same = std::ranges::find(warned, warning, &std::pair<std::string, Cells>::first);
      (same != warned.end() ? *same : warned.emplace_back(warning, Cells{})).second.push_back(index);
    }
  }
  const std::size_t count = warned.size();
  for (const auto& [warning, its] : std::span(warned).first(std::min(count, most_cell_warnings))) {
    out.warnings.push_back(
        fmt::format("{}{}: {}", cell_label(analysis, its.front(), facets, ", "),
                    its.size() > 1 ? ", and " + count_of(its.size() - 1, "other cell") : "", warning));
  }
  if (count > most_cell_warnings) {
    out.warnings.push_back(
        fmt::format("{} more warnings stand with their cells.", count - most_cell_warnings));
  }
}

void warn_of_noise(const answers::Topic& topic, Conclusions& out) {
  constexpr double worrying_precision = 0.15;
  std::vector<std::string> noisy;
  for (const std::size_t best : topic.analysis.fastest_by(topic.problem, facet::device)) {
    if (topic.analysis.time(best).precision() > worrying_precision)
      noisy.push_back(topic.analysis.cell(best).device);
  }
  if (noisy.empty()) return;
  out.warnings.push_back(fmt::format(
      "The best times on {} are uncertain by more than {}: stop other programs, or raise the budget.",
      listed(noisy), format_percent(worrying_precision)));
}

// Drops the cells of a sweep of cores that ran on fewer than their launch's most.
Cells on_most_cores(const Analysis& analysis, const Cells& cells) {
  Cells kept;
  for (const Cells& launch : analysis.group(cells, facet::all & ~facet::units)) {
    kept.push_back(std::ranges::max(launch, {}, [&](std::size_t index) {
      return std::pair(analysis.sound(index), analysis.cell(index).compute_units);
    }));
  }
  return kept;
}

void remove_repeats(std::vector<std::string>& lines) {
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
}

}  // namespace

std::string_view question_text(Question question) {
  return std::ranges::find(all_answers, question, &Answer::question)->text;
}

Conclusions conclude(const Analysis& analysis, std::string_view experiment) {
  const Experiment* definition = analysis.results().find_experiment(experiment);
  const answers::Topic topic{analysis, std::string(experiment),
                             definition ? definition->question : Question::devices,
                             on_most_cores(analysis, analysis.main_problem(experiment))};
  const Cells& cells = analysis.cells_of(experiment);
  const bool has_winner = analysis.fastest(topic.problem).has_value();
  Conclusions out;
  answers::findings(topic, out);
  state_faults(analysis, cells, out);
  state_missing_answers(analysis, cells, has_winner ? out.warnings : out.sentences);
  warn_of_failures(analysis, cells, out);

  if (has_winner) answers::reasons(topic, out);
  const std::size_t opening = out.sentences.size();
  if (has_winner) {
    auto order = all_answers;
    std::ranges::stable_partition(order,
                                  [&](const Answer& answer) { return answer.question == topic.question; });
    for (const Answer& answer : order) {
      if (answer.write) answer.write(topic, out);
      if (out.sentences.size() == opening && !answer.lacking.empty())
        out.warnings.emplace_back(answer.lacking);
    }
    answers::cost(topic, out);
    answers::advice(topic, out);
    warn_of_noise(topic, out);
    if (topic.question == Question::regression) {
      out.sentences.emplace_back(
          "To test a driver, save this run, repeat it after the upgrade, and compare the two results files.");
    }
  } else {
    if (opening == 0) out.sentences.emplace_back("No cell has a correct result and a time.");
    // An empty kernel is a fair way to measure these.
    answers::launch_cost(topic, out);
  }

  warn_of_cells(analysis, cells, out);
  remove_repeats(out.warnings);
  return out;
}

std::vector<std::string> conclude_overall(const Analysis& analysis) {
  // For each device, its best time in each experiment.
  std::map<std::string, std::map<std::string, double>> times;
  std::map<std::string, int> wins;
  for (const std::string& experiment : analysis.experiments()) {
    const Cells bests =
        analysis.fastest_by(kernels_only(analysis, analysis.main_problem(experiment)), facet::device);
    if (bests.size() < 2) continue;
    ++wins[analysis.cell(bests.front()).device];
    for (const std::size_t best : bests)
      times[analysis.cell(best).device][experiment] = analysis.time(best).median;
  }
  if (wins.empty()) return {};

  const std::string& leader =
      std::ranges::max_element(wins, {}, [](const auto& entry) { return entry.second; })->first;
  std::vector<std::string> sentences;
  for (const auto& [device, own] : times) {
    std::vector<double> speeds;
    for (const auto& [experiment, time] : times[leader]) {
      if (own.contains(experiment)) speeds.push_back(own.at(experiment) / time);
    }
    if (device == leader || speeds.size() < 2) continue;
    const auto [least, most] = std::ranges::minmax(speeds);
    sentences.push_back(fmt::format(
        "Over {} experiments, {} is {} as fast as {} (geometric mean of their best cells; from {} to {}).",
        speeds.size(), leader, format_ratio(geometric_mean(speeds)), device, format_ratio(least),
        format_ratio(most)));
  }
  return sentences;
}

}  // namespace kl
