#include "core/presentation/wording.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {

namespace {

// A ratio as people say it: at least 1, with its direction in words.
struct Spoken {
  std::string change;
  std::string interval;
};

Spoken speak(const Ratio& speed) {
  const bool faster = speed.value >= 1;
  const Ratio spoken = faster ? speed : Ratio{1 / speed.value, 1 / speed.high, 1 / speed.low};
  const std::string interval = describe_interval(spoken);
  return {format_ratio(spoken.value) + (faster ? " faster" : " slower"),
          interval.empty() ? "too few samples" : interval};
}

std::string within(const Ratio& speed) {
  return format_percent(std::max(speed.high - 1, 1 / speed.low - 1));
}

}  // namespace

std::string cell_label(const Analysis& analysis, std::size_t index, Facets facets,
                       std::string_view separator) {
  const Cell& of = analysis.cell(index);
  std::vector<std::string> parts;
  const auto add_values = [&](const Values& values, bool all) {
    std::vector<std::string> words;
    for (const auto& [name, value] : values) {
      if (all || has(analysis.swept(of.experiment), name))
        words.push_back(name + "=" + value_label(analysis, of.experiment, name, value));
    }
    if (!words.empty()) parts.push_back(join(words, " "));
  };

  if (facets & facet::device) parts.push_back(of.device);
  if (facets & facet::variant) parts.push_back(of.variant);
  if (facets & facet::problem) {
    add_values(of.problem, std::ranges::none_of(of.problem, [&](const auto& entry) {
                 return has(analysis.swept(of.experiment), entry.first);
               }));
  }
  if (facets & facet::tuning) add_values(of.tuning, false);
  if (facets & facet::units && of.compute_units) {
    parts.push_back(std::to_string(*of.compute_units) + (*of.compute_units == 1 ? " core" : " cores"));
  }
  if (facets & facet::flags) {
    parts.push_back(!of.flag_set.empty() ? of.flag_set : of.flags.empty() ? "default" : of.flags);
  }
  return join(parts, separator);
}

std::string value_label(const Analysis& analysis, std::string_view experiment, std::string_view parameter,
                        Exact value) {
  return value == 0 && analysis.is_local_size(experiment, parameter) ? "auto" : format_count(value);
}

std::string describe_rate(const Cell& cell, double nanoseconds) {
  if (nanoseconds <= 0) return "";
  if (cell.flops.value_or(0) > 0) return format_flops(*cell.flops / nanoseconds * 1e9);
  if (cell.bytes.value_or(0) > 0) return format_bandwidth(*cell.bytes / nanoseconds * 1e9);
  return "";
}

std::string describe(const Comparison& comparison) {
  if (comparison.verdict == Verdict::identical) return "identical code";
  if (comparison.verdict == Verdict::same)
    return fmt::format("the same (within {})", within(comparison.speed));
  const auto [change, interval] = speak(comparison.speed);
  return comparison.verdict == Verdict::inconclusive ? fmt::format("inconclusive ({}, {})", change, interval)
                                                     : fmt::format("{} ({})", change, interval);
}

std::string describe_against(const Comparison& comparison, std::string_view baseline) {
  const auto against = [&](std::string_view word) {
    return baseline.empty() ? "" : fmt::format(" {} {}", word, baseline);
  };
  if (comparison.verdict == Verdict::identical) return "runs the same code" + against("as");
  if (comparison.verdict == Verdict::same) {
    return fmt::format("is as fast{} (within {})", against("as"), within(comparison.speed));
  }
  const auto [change, interval] = speak(comparison.speed);
  return comparison.verdict == Verdict::inconclusive
             ? fmt::format("cannot be told apart{} ({}, {})", against("from"), change, interval)
             : fmt::format("is {}{} ({})", change, against("than"), interval);
}

std::string describe_interval(const Ratio& ratio) {
  if (!(ratio.low > 0) || !std::isfinite(ratio.high)) return "";
  return format_number(ratio.low) + "–" + format_number(ratio.high);
}

std::string describe(const Estimate& time) {
  if (time.observations < 2) return format_time(time.median);
  return fmt::format("{} ±{}", format_time(time.median), format_percent(time.precision()));
}

std::string listed(std::vector<std::string> items, std::size_t most) {
  if (items.size() > most + 1) {
    const std::size_t rest = items.size() - most;
    items.resize(most);
    items.push_back(fmt::format("{} more", rest));
  }
  if (items.size() < 2) return join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return join(items, ", ") + " and " + last;
}

}  // namespace kl
