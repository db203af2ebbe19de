#include "core/analysis/flag_effects.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace kl {

std::vector<FlagEffect> flag_effects(const Analysis& analysis, const Cells& cells) {
  std::vector<FlagEffect> effects;
  for (Cells& launch : analysis.group(cells, facet::all & ~facet::flags)) {
    std::erase_if(launch, [&](std::size_t index) {
      const Status status = analysis.cell(index).status;
      return status == Status::skipped || (status == Status::cancelled && !analysis.timed(index));
    });
    if (launch.size() < 2) continue;
    const auto plain =
        std::ranges::find_if(launch, [&](std::size_t i) { return analysis.cell(i).flags.empty(); });
    const std::size_t baseline = plain == launch.end() ? launch.front() : *plain;

    for (const std::size_t index : launch) {
      if (index == baseline) continue;
      FlagEffect effect{.cell = index, .baseline = baseline};
      if (analysis.sound(index) && analysis.sound(baseline))
        effect.comparison = analysis.compare(index, baseline);
      effect.code_changed = code_changed(analysis.cell(baseline), analysis.cell(index));
      effects.push_back(effect);
    }
  }
  return effects;
}

std::vector<FlagEffect> leading_flag_effects(const Analysis& analysis, const Cells& cells) {
  const auto merit = [&](const FlagEffect& effect) {
    return std::pair(!analysis.sound(effect.baseline), analysis.time(effect.baseline).median);
  };
  std::vector<FlagEffect> leading;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> positions;
  for (const FlagEffect& effect : flag_effects(analysis, cells)) {
    const Cell& cell = analysis.cell(effect.cell);
    const auto [entry, added] =
        positions.try_emplace({cell.device, cell.variant, cell.flags}, leading.size());
    if (added) {
      leading.push_back(effect);
    } else if (merit(effect) < merit(leading[entry->second])) {
      leading[entry->second] = effect;
    }
  }
  return leading;
}

}  // namespace kl
