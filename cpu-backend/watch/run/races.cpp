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

/// Reading what others change atomically is safe if the read is aware of that, or is the guess that a
/// compare-and-exchange goes on to test.
bool is_meant(const Site& plain, const Site& atomic) {
  return atomic.action == Action::atomic &&
         (plain.action == Action::atomic || plain.is_aware || (!plain.changes && atomic.compares));
}

}  // namespace

History::History(const Storage& storage) {
  const std::size_t granules = (storage.size >> storage.granule_shift) + 1;
  writes = Zeros<Stamp>(granules);
  for (const int which : {0, 1}) {
    if (storage.is_read) reads[which] = Zeros<Stamp>(granules);
    if (storage.is_updated) updates[which] = Zeros<Stamp>(granules);
  }
  if (storage.image) colours = Zeros<std::uint32_t>(granules);
}

std::vector<History> make_histories(const Layout& layout, AddressSpace space) {
  std::vector<History> histories(layout.storage.size());
  for (std::size_t object = 0; object < histories.size(); ++object) {
    const Storage& storage = layout.storage[object];
    if (storage.is_raced_for && storage.space == space) histories[object] = History(storage);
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
    views_.push_back({history.writes.data(),
                      {history.reads[0].data(), history.reads[1].data()},
                      {history.updates[0].data(), history.updates[1].data()},
                      history.colours.data(),
                      storage.granule_shift,
                      is_local});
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

inline void RaceDetector::remember(const View& view, const Pair& pair, std::uint64_t at, Stamp stamp) const {
  const Stamp first = load(pair[0][at]);
  if (!unordered(view, first, stamp)) return store(pair[0][at], stamp);
  // An access by another group outlasts every barrier, so it is the one to keep.
  const Stamp second = load(pair[1][at]);
  if (view.is_local || second == 0 || same_group(second, first)) store(pair[1][at], stamp);
}

inline bool RaceDetector::check(const View& view, const Pair& pair, std::uint64_t at, Stamp stamp,
                                std::uint32_t object) {
  if (!pair[0]) return false;
  for (Stamp* stamps : pair) {
    const Stamp earlier = load(stamps[at]);
    if (earlier == 0) break;
    if (unordered(view, earlier, stamp) && report(earlier, stamp, object, at << view.shift)) return true;
  }
  return false;
}

void RaceDetector::read(std::uint32_t site, std::uint32_t object, std::uint64_t offset, std::uint64_t size) {
  const View& view = views_[object];
  if (!view.reads[0]) return;
  const Stamp stamp = now(view, site);
  bool is_reported = false;
  for (std::uint64_t at = offset >> view.shift; at << view.shift < offset + size; ++at) {
    const Stamp write = load(view.writes[at]);
    is_reported = is_reported ||
                  (unordered(view, write, stamp) && report(write, stamp, object, at << view.shift)) ||
                  check(view, view.updates, at, stamp, object);
    remember(view, view.reads, at, stamp);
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
        (!next || std::memcmp(present + done, next + done, std::min(granule, size - done)) != 0) &&
        report(write, stamp, object, offset + done))
      return;
    if (check(view, view.reads, at, stamp, object) || (next && check(view, view.updates, at, stamp, object)))
      return;
  }
}

void RaceDetector::wrote(std::uint32_t site, std::uint32_t object, std::uint64_t offset, std::uint64_t size) {
  const View& view = views_[object];
  if (!view.writes) return;
  const bool is_update = view.updates[0] && layout_.tables.sites[site].action == Action::atomic;
  for (std::uint64_t at = offset >> view.shift; at << view.shift < offset + size; ++at) {
    if (is_update) {
      remember(view, view.updates, at, now(view, site));
    } else {
      store(view.writes[at], now(view, site));
    }
  }
}

void RaceDetector::write_pixel(std::uint32_t site, std::uint32_t object, std::uint64_t offset,
                               std::uint32_t colour) {
  const View& view = views_[object];
  if (!view.colours) return;
  std::uint32_t& present = view.colours[offset >> view.shift];
  const std::uint64_t size = std::min<std::uint64_t>(sizeof colour, std::uint64_t{1} << view.shift);
  check_write(site, object, offset, size, reinterpret_cast<const std::byte*>(&present),
              reinterpret_cast<const std::byte*>(&colour));
  present = colour;
  wrote(site, object, offset, size);
}

Event RaceDetector::event_of(Stamp stamp) const {
  const auto below = [&](unsigned shift) { return stamp & ((Stamp{1} << shift) - 1); };
  return {static_cast<std::uint32_t>(below(item_shift_)),
          {(stamp >> group_shift_) - 1, static_cast<std::uint32_t>(below(phase_shift_) >> item_shift_)}};
}

bool RaceDetector::report(Stamp earlier, Stamp later, std::uint32_t object, std::uint64_t offset) {
  Event first = event_of(earlier);
  Event second = event_of(later);
  const Site& a = layout_.tables.sites[first.site];
  const Site& b = layout_.tables.sites[second.site];
  if (is_meant(a, b) || is_meant(b, a)) return false;
  const std::uint32_t lanes = layout_.sub_group_size;
  const bool share_sub_group =
      first.item.group == second.item.group && first.item.local / lanes == second.item.local / lanes;
  // Whoever counts last may reset the counter, with no fence.
  const bool may_be_published = a.is_released || (a.action == Action::atomic && b.changes);
  if ((may_be_published && b.is_acquiring) || (share_sub_group && layout_.tables.has_sub_group_barriers)) {
    ++unjudged;
    return false;
  }
  // Which came first is chance. The finding lies at the read, or else at the later work-item.
  if (a.changes == b.changes ? second.item < first.item : b.changes) std::swap(first, second);
  findings_.add({FindingKind::race, second, first, object, static_cast<std::int64_t>(offset)});
  return true;
}

}  // namespace kl::cpu::watch
