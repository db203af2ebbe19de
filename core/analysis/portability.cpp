#include "core/analysis/portability.h"

#include <map>
#include <string>

namespace kl {

Cells kernels_only(const Analysis& analysis, Cells cells) {
  std::erase_if(cells, [&](std::size_t index) { return analysis.cell(index).is_baseline(); });
  return cells;
}

std::vector<VariantBest> variant_bests(const Analysis& analysis, const Cells& problem) {
  std::vector<VariantBest> ranked;
  for (const Cells& device : analysis.group(kernels_only(analysis, problem), facet::device)) {
    const Cells bests = analysis.fastest_by(device, facet::variant);
    for (const std::size_t index : bests)
      ranked.push_back({index, bests.front(), analysis.compare(index, bests.front())});
  }
  return ranked;
}

std::optional<Compromise> best_for_all(const Analysis& analysis, const Cells& problem) {
  const Cells kernels = kernels_only(analysis, problem);
  std::map<std::string, double> best_times;
  for (const std::size_t best : analysis.fastest_by(kernels, facet::device)) {
    best_times[analysis.cell(best).device] = analysis.time(best).median;
  }
  if (best_times.size() < 2) return std::nullopt;

  std::optional<Compromise> best;
  for (const Cells& choice : analysis.group(kernels, facet::variant | facet::tuning | facet::flags)) {
    Compromise candidate{.cells = analysis.fastest_by(choice, facet::device), .worst_slowdown = 0};
    if (candidate.cells.size() < best_times.size()) continue;
    std::vector<double> slowdowns;
    for (const std::size_t index : candidate.cells) {
      slowdowns.push_back(analysis.time(index).median / best_times.at(analysis.cell(index).device));
      if (slowdowns.back() > candidate.worst_slowdown) {
        candidate.worst_slowdown = slowdowns.back();
        candidate.worst_cell = index;
      }
    }
    candidate.mean_slowdown = geometric_mean(slowdowns);
    if (!best || candidate.mean_slowdown < best->mean_slowdown) best = std::move(candidate);
  }
  return best;
}

}  // namespace kl
