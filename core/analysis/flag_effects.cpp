#include "core/analysis/flag_effects.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/analysis/flag_catalogue.h"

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
      if (analysis.timed(index) && analysis.timed(baseline))
        effect.comparison = analysis.compare(index, baseline);
      const auto& after = analysis.cell(index).build;
      const auto& before = analysis.cell(baseline).build;
      if (after && before && !after->code_hash.empty() && !before->code_hash.empty()) {
        effect.code_changed = after->code_hash != before->code_hash;
      }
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

std::vector<std::string> unfairness(const Analysis& analysis, std::size_t first, std::size_t second) {
  const Cell& a = analysis.cell(first);
  const Cell& b = analysis.cell(second);
  const FlagTraits a_traits = flag_traits(a.flags, a.is_baseline());
  const FlagTraits b_traits = flag_traits(b.flags, b.is_baseline());
  const auto name = [](const Cell& cell) {
    return cell.is_baseline() ? fmt::format("{} by {}", cell.variant, cell.device) : cell.device;
  };

  std::vector<std::string> reasons;
  const auto one_sided = [&](bool a_has, bool b_has, std::string_view what) {
    if (a_has == b_has) return;
    reasons.push_back(
        fmt::format("Unfair: {} {} and {} does not.", name(a_has ? a : b), what, name(a_has ? b : a)));
  };
  one_sided(a_traits.optimised, b_traits.optimised, "has optimisation on");
  one_sided(a_traits.fast_maths, b_traits.fast_maths, "uses fast maths");

  const auto on_cpu = [&](std::size_t index) {
    const DeviceType type = analysis.device(index).type;
    return type == DeviceType::cpu || type == DeviceType::native;
  };
  if (on_cpu(first) && on_cpu(second) && analysis.device(first).machine == analysis.device(second).machine &&
      a.threads > 0 && b.threads > 0 && a.threads != b.threads) {
    reasons.push_back(fmt::format("Unfair: the thread counts differ, {} for {} and {} for {}.", a.threads,
                                  name(a), b.threads, name(b)));
  }
  return reasons;
}

}  // namespace kl
