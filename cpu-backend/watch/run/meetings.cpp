#include "cpu-backend/watch/run/meetings.h"

#include <llvm/ADT/Hashing.h>

#include <algorithm>

namespace kl::cpu::watch {

void Meetings::begin_group(std::uint64_t group, std::size_t items) {
  group_ = group;
  calls_.assign(items, {});
}

void Meetings::meet(std::uint32_t item, std::uint32_t site, std::uint64_t arguments) {
  Calls& calls = calls_[item];
  const bool starts_copy = tables_.sites[site].action == Action::write;
  calls.hash = llvm::hash_combine(calls.hash, site, arguments);
  if (starts_copy || !calls.named) calls.named = site;
  calls.unfinished_copy = starts_copy ? std::optional(site) : std::nullopt;
}

void Meetings::compare(bool have_returned) {
  const Calls& first = calls_.front();
  const auto other =
      std::ranges::find_if(calls_, [&](const Calls& calls) { return calls.hash != first.hash; });
  if (other != calls_.end()) {
    const bool first_copies = first.named && tables_.sites[*first.named].action == Action::write;
    const std::uint32_t site = (first_copies || !other->named ? first.named : other->named).value_or(0);
    findings_.add({FindingKind::divergent_barrier,
                   {site, {group_, 0}},
                   Event{site, {group_, static_cast<std::uint32_t>(other - calls_.begin())}}});
  } else if (have_returned && first.unfinished_copy) {
    findings_.add({FindingKind::divergent_barrier,
                   {*first.unfinished_copy, {group_, 0}},
                   Event{end_site, {group_, 0}}});
  }
  for (Calls& calls : calls_) calls = {.unfinished_copy = calls.unfinished_copy};
}

}  // namespace kl::cpu::watch
