#include <fmt/format.h>

#include <algorithm>

#include "core/presentation/charts/charts.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/presentation/wording.h"

namespace kl {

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
    if (series == chart.series.end())
      series = chart.series.insert(series, {device, device_colour(after, *change.new_cell)});
    const Ratio& time = *change.time;
    const bool bounded = is_bounded(time);
    series->points.push_back({.key = static_cast<double>(chart.key.categories.size()),
                              .value = time.value,
                              .low = bounded ? time.low : time.value,
                              .high = bounded ? time.high : time.value,
                              .label = format_ratio(time.value)});
    chart.key.categories.push_back(change_label(before, after, change));
  }
  return chart;
}

}  // namespace kl
