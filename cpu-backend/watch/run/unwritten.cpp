#include "cpu-backend/watch/run/unwritten.h"

#include <algorithm>

namespace kl::cpu::watch {

UnwrittenReads::UnwrittenReads(const Tables& tables, Findings& findings)
    : findings_(findings),
      first_mark_(mark_of_declaration(tables.sites.size())),
      latest_(tables.sites.size()) {}

void UnwrittenReads::begin_group() {
  if (!reads_.empty()) std::ranges::fill(latest_, 0);
  reads_.clear();
}

Mark UnwrittenReads::remember(const Event& event, std::uint32_t object, std::int64_t offset) {
  // Beyond this many, an earlier read at the same site stands in.
  constexpr std::size_t most_reads = 1 << 16;
  Mark& mark = latest_[event.site];
  if (mark == 0 || reads_.size() < most_reads) {
    mark = first_mark_ + reads_.size();
    reads_.push_back({event, object, offset});
  }
  return mark;
}

void UnwrittenReads::use(const Event& event, Mark mark) {
  if (mark < first_mark_)
    return findings_.add({FindingKind::unwritten, event, Event{mark - mark_of_declaration(0), event.item}});
  // An index beyond a vector's lanes leaves the vector undefined, and its marks with it.
  if (mark - first_mark_ >= reads_.size()) return findings_.add({FindingKind::unwritten, event});
  const Read& read = reads_[mark - first_mark_];
  findings_.add({FindingKind::unwritten, read.event, event, read.object, read.offset});
}

}  // namespace kl::cpu::watch
