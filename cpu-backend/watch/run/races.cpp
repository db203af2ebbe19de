#include "cpu-backend/watch/run/races.h"

#include <bit>
#include <cstring>
#include <utility>

namespace kl::cpu::watch {
namespace {

// Threads share the histories of global memory. Whoever sees a write's stamp also sees its bytes.

Stamp load(Stamp& stamp) {
  return std::atomic_ref(stamp).load(std::memory_order_acquire);
}

void store(Stamp& stamp, Stamp value) {
  std::atomic_ref(stamp).store(value, std::memory_order_release);
}

/// Reading what others change atomically is safe if the read is `volatile`, or is the guess that a
/// compare-and-exchange goes on to test.
bool is_meant(const Site& plain, const Site& atomic) {
  return atomic.action == Action::atomic &&
         (plain.action == Action::atomic || (!plain.changes && (plain.is_volatile || atomic.compares)));
}

}  // namespace

History::History(const Storage& storage) {
  const std::size_t granules = (storage.size >> storage.granule_shift) + 1;
  writes = Zeros<Stamp>(granules);
  if (!storage.is_read) return;
  reads = Zeros<Stamp>(granules);
  second_reads = Zeros<Stamp>(granules);
}

std::vector<History> make_histories(const Layout& layout, AddressSpace space) {
  std::vector<History> histories(layout.storage.size());
  for (std::size_t object = 0; object < histories.size(); ++object) {
    const Storage& storage = layout.storage[object];
    if (storage.is_raced_for && storage.space == space && !storage.image)
      histories[object] = History(storage);
  }
  return histories;
}

RaceDetector::RaceDetector(const Layout& layout, std::vector<History>& global, Findings& findings)
    : layout_(layout),
      findings_(findings),
      local_(make_histories(layout, AddressSpace::local)),
      item_shift_(std::bit_width(layout.tables.sites.size())),
      phase_shift_(item_shift_ + std::bit_width(layout.group_size)),
      group_shift_(64 - std::bit_width(layout.groups)) {
  views_.reserve(global.size());
  for (std::size_t object = 0; object < global.size(); ++object) {
    const Storage& storage = layout.storage[object];
    const bool is_local = storage.space == AddressSpace::local;
    const History& history = (is_local ? local_ : global)[object];
    views_.push_back({history.writes.data(), history.reads.data(), history.second_reads.data(),
                      storage.granule_shift, is_local});
  }
}

void RaceDetector::begin_group(std::uint64_t group) {
  phases_[0] = phases_[1] = (group + 1) << group_shift_;
}

bool RaceDetector::pass_barrier(const Point& barrier) {
  const Stamp before = phases_[0];
  phases_[0] += Stamp{barrier.fences_global} << phase_shift_;
  phases_[1] += Stamp{barrier.fences_local} << phase_shift_;
  return same_group(before, phases_[0]) && same_group(before, phases_[1]);
}

void RaceDetector::read(std::uint32_t site, std::uint32_t object, std::uint64_t offset, std::uint64_t size) {
  const View& view = views_[object];
  if (!view.reads) return;
  const Stamp stamp = now(view, site);
  bool is_reported = false;
  for (std::uint64_t at = offset >> view.shift; at << view.shift < offset + size; ++at) {
    const Stamp write = load(view.writes[at]);
    if (unordered(view, write, stamp) && !std::exchange(is_reported, true))
      report(write, stamp, object, at << view.shift);
    const Stamp first = load(view.reads[at]);
    if (!unordered(view, first, stamp)) {
      store(view.reads[at], stamp);
      continue;
    }
    // A read by another group outlasts every barrier, so it is the one to keep.
    const Stamp second = load(view.second_reads[at]);
    if (view.is_local || second == 0 || same_group(second, first)) store(view.second_reads[at], stamp);
  }
}

void RaceDetector::check_write(std::uint32_t site, std::uint32_t object, std::uint64_t offset,
                               std::uint64_t size, const std::byte* present, const std::byte* next) {
  const View& view = views_[object];
  if (!view.writes) return;
  const Stamp stamp = now(view, site);
  const std::uint64_t granule = std::uint64_t{1} << view.shift;
  for (std::uint64_t done = 0; done < size; done += granule) {
    const std::uint64_t at = (offset + done) >> view.shift;
    const Stamp write = load(view.writes[at]);
    if (unordered(view, write, stamp) &&
        (!next || layout_.tables.sites[event_of(write).site].action == Action::atomic ||
         std::memcmp(present + done, next + done, std::min(granule, size - done)) != 0))
      return report(write, stamp, object, offset + done);
    if (!view.reads) continue;
    const Stamp first = load(view.reads[at]);
    if (first == 0) continue;
    if (unordered(view, first, stamp)) return report(first, stamp, object, offset + done);
    if (const Stamp second = load(view.second_reads[at]); unordered(view, second, stamp))
      return report(second, stamp, object, offset + done);
  }
}

void RaceDetector::wrote(std::uint32_t site, std::uint32_t object, std::uint64_t offset, std::uint64_t size) {
  const View& view = views_[object];
  if (!view.writes) return;
  for (std::uint64_t at = offset >> view.shift; at << view.shift < offset + size; ++at)
    store(view.writes[at], now(view, site));
}

Event RaceDetector::event_of(Stamp stamp) const {
  const auto below = [&](unsigned shift) { return stamp & ((Stamp{1} << shift) - 1); };
  return {static_cast<std::uint32_t>(below(item_shift_)),
          {(stamp >> group_shift_) - 1, static_cast<std::uint32_t>(below(phase_shift_) >> item_shift_)}};
}

void RaceDetector::report(Stamp earlier, Stamp later, std::uint32_t object, std::uint64_t offset) {
  Event first = event_of(earlier);
  Event second = event_of(later);
  const Site& a = layout_.tables.sites[first.site];
  const Site& b = layout_.tables.sites[second.site];
  if (is_meant(a, b) || is_meant(b, a)) return;
  const std::uint32_t lanes = layout_.sub_group_size;
  const bool share_sub_group =
      first.item.group == second.item.group && first.item.local / lanes == second.item.local / lanes;
  if ((a.is_released && b.is_acquiring) || (share_sub_group && layout_.tables.has_sub_group_barriers)) {
    ++unjudged;
    return;
  }
  // Which came first is chance. The finding lies at the read, or else at the later work-item.
  if (a.changes == b.changes ? second.item < first.item : b.changes) std::swap(first, second);
  findings_.add({FindingKind::race, second, first, object, static_cast<std::int64_t>(offset)});
}

}  // namespace kl::cpu::watch
