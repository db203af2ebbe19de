#include "cpu-backend/watch/run/findings.h"

#include <algorithm>
#include <set>

namespace kl::cpu::watch {

void Findings::add(const Finding& finding) {
  const std::uint32_t other = finding.other ? finding.other->site : finding.event.site;
  const auto [entry, is_new] = found_.try_emplace({finding.kind, std::min(finding.event.site, other),
                                                   std::max(finding.event.site, other), finding.object},
                                                  finding);
  if (is_new) return;
  Finding& known = entry->second;
  const std::uint64_t count = known.count + finding.count;
  if (finding.event.item < known.event.item) known = finding;
  known.count = count;
}

void Findings::add(const Findings& others) {
  for (const auto& [key, finding] : others.found_) add(finding);
}

std::vector<Finding> Findings::list() const {
  std::vector<Finding> all;
  all.reserve(found_.size());
  // A read that races with a write may come before it. That is one fault.
  std::set<std::pair<std::uint32_t, std::uint32_t>> racing;
  for (const auto& [key, finding] : found_)
    if (finding.kind == FindingKind::race) racing.emplace(finding.event.site, finding.object);
  for (const auto& [key, finding] : found_)
    if (finding.kind != FindingKind::unwritten || !racing.contains({finding.event.site, finding.object}))
      all.push_back(finding);
  std::ranges::stable_sort(all, {}, [](const Finding& f) { return std::tuple(f.event.item, f.event.site); });
  return all;
}

}  // namespace kl::cpu::watch
