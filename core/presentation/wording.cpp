#include "core/presentation/wording.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {

namespace {

// A ratio as people say it is at least 1, with its direction in words.
Ratio as_spoken(const Ratio& speed) {
  return speed.value >= 1 ? speed : Ratio{1 / speed.value, 1 / speed.high, 1 / speed.low};
}

std::string change_of(const Ratio& speed) {
  return format_ratio(as_spoken(speed).value) + (speed.value >= 1 ? " faster" : " slower");
}

std::string interval_of(const Ratio& speed) {
  return is_bounded(speed) ? describe_spoken_interval(speed) : "too few samples";
}

std::string within(const Ratio& speed) {
  return format_percent(std::max(speed.high - 1, 1 / speed.low - 1));
}

}  // namespace

std::string cell_label(const Analysis& analysis, std::size_t index, Facets facets,
                       std::string_view separator) {
  const Cell& of = analysis.cell(index);
  std::vector<std::string> parts;
  const auto is_swept = [&](const auto& entry) { return has(analysis.swept(of.experiment), entry.first); };
  const auto add_values = [&](const Values& values, bool constants_too) {
    std::vector<std::string> words;
    for (const auto& entry : values) {
      if (!constants_too && !is_swept(entry)) continue;
      words.push_back(entry.first + "=" + value_label(analysis, of.experiment, entry.first, entry.second));
    }
    if (!words.empty()) parts.push_back(join(words, " "));
  };

  if (facets & facet::device) parts.push_back(of.device);
  if (facets & facet::variant) parts.push_back(of.variant);
  if (facets & facet::problem) add_values(of.problem, std::ranges::none_of(of.problem, is_swept));
  if (facets & facet::tuning) add_values(of.tuning, false);
  if (facets & facet::units && of.compute_units) parts.push_back(count_of(*of.compute_units, "core"));
  if (facets & facet::flags) {
    const std::string& name = of.flag_set.empty() ? of.flags : of.flag_set;
    parts.push_back(name.empty() ? "default" : name);
  }
  return join(parts, separator);
}

std::string value_label(const Analysis& analysis, std::string_view experiment, std::string_view parameter,
                        Exact value) {
  if (const Experiment* defined = analysis.results().find_experiment(experiment)) {
    for (const NamedExpression& macro : defined->defines) {
      if (macro.value.text == parameter && value >= 0 && value < macro.texts.size())
        return macro.texts[static_cast<std::size_t>(value)];
    }
  }
  if (value == 0 && analysis.is_local_size(experiment, parameter)) return "auto";
  return value == std::trunc(value) ? format_count(value) : format_exact(value);
}

std::string describe_rate(const Analysis& analysis, std::size_t index) {
  if (!analysis.sound(index)) return "";
  const Cell& cell = analysis.cell(index);
  const double seconds = analysis.time(index).median / 1e9;
  // Below this many operations a byte, memory limits a kernel on any device.
  constexpr double least_intensity = 1;
  if (cell.flops.value_or(0) > least_intensity * cell.bytes.value_or(0))
    return format_flops(*cell.flops / seconds);
  if (cell.bytes.value_or(0) > 0) return format_bandwidth(*cell.bytes / seconds);
  return "";
}

std::string describe_bandwidth(const Transfer& transfer) {
  return format_bandwidth(static_cast<double>(transfer.bytes) / std::max(transfer.time_ns, 1.0) * 1e9);
}

std::string describe_time(double nanoseconds) {
  return nanoseconds > 0 ? format_time(nanoseconds) : "";
}

std::string describe_build_time(const Build& build) {
  if (!build.cached) return format_time(build.time_ns);
  return format_time(build.time_ns) + (*build.cached ? ", cached" : ", cold");
}

std::string describe(const Comparison& comparison) {
  const Ratio& speed = comparison.speed;
  if (comparison.verdict == Verdict::identical) return "identical code";
  if (comparison.verdict == Verdict::same) return fmt::format("the same (within {})", within(speed));
  if (comparison.verdict == Verdict::inconclusive)
    return fmt::format("inconclusive ({}, {})", change_of(speed), interval_of(speed));
  return fmt::format("{} ({})", change_of(speed), interval_of(speed));
}

std::string describe_briefly(const Comparison& comparison) {
  if (comparison.verdict == Verdict::identical) return "identical code";
  if (comparison.verdict == Verdict::same) return "the same";
  return change_of(comparison.speed) + (comparison.verdict == Verdict::inconclusive ? "?" : "");
}

std::string describe_against(const Comparison& comparison, std::string_view baseline) {
  const Ratio& speed = comparison.speed;
  const auto against = [&](std::string_view word) {
    return baseline.empty() ? "" : fmt::format(" {} {}", word, baseline);
  };
  if (comparison.verdict == Verdict::identical) return "runs the same code" + against("as");
  if (comparison.verdict == Verdict::same)
    return fmt::format("is as fast{} (within {})", against("as"), within(speed));
  if (comparison.verdict == Verdict::inconclusive)
    return fmt::format("seems {}{} ({}, so that may be noise)", change_of(speed), against("than"),
                       interval_of(speed));
  return fmt::format("is {}{} ({})", change_of(speed), against("than"), interval_of(speed));
}

bool is_bounded(const Ratio& ratio) {
  return ratio.low > 0 && std::isfinite(ratio.high);
}

std::string describe_interval(const Ratio& ratio) {
  return is_bounded(ratio) ? format_number(ratio.low) + "–" + format_number(ratio.high) : "";
}

std::string describe_spoken_interval(const Ratio& speed) {
  return describe_interval(as_spoken(speed));
}

std::string describe_spread(const Estimate& time) {
  // Any wider, and the figure says only that the timing is not to be relied on.
  constexpr double widest_worth_stating = 0.5;
  if (time.observations < 2) return "";
  return time.precision() < widest_worth_stating ? "±" + format_percent(time.precision()) : "(noisy)";
}

std::string describe(const Estimate& time) {
  return format_time(time.median) + (time.observations < 2 ? "" : " " + describe_spread(time));
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(static_cast<double>(count)), noun, count == 1 ? "" : "s");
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
