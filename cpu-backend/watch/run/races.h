#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "cpu-backend/watch/run/findings.h"

namespace kl::cpu::watch {

/// An access in one word. From the top: its group plus 1, the barriers that the group had passed, the
/// work-item within the group, and the site. 0 is no access.
using Stamp = std::uint64_t;

/// For each granule of an object: its last plain write, and two of its reads and of its atomic updates, which
/// are unordered with each other. Two are enough, since nothing is ordered after both unless it is ordered
/// after all.
struct History {
  History() = default;
  explicit History(const Storage& storage);

  Zeros<Stamp> writes;
  Zeros<Stamp> reads[2], updates[2];
  Zeros<std::uint32_t> colours;  ///< of an image: a hash of what was last written
};

/// The histories of the objects in `space`, by object.
std::vector<History> make_histories(const Layout& layout, AddressSpace space);

/// Finds one thread's accesses that conflict with another work-item's, when no barrier lies between the two.
/// That does not depend on the order in which work-items happen to run.
class RaceDetector {
public:
  RaceDetector(const Layout& layout, std::vector<History>& global, Findings& findings);

  void begin_group(std::uint64_t group);
  /// False once the group has passed more barriers than a stamp can count.
  bool pass_barrier(const Point& barrier);
  void begin_item(std::uint32_t local) { item_ = Stamp{local} << item_shift_; }

  void read(std::uint32_t site, std::uint32_t object, std::uint64_t offset, std::uint64_t size);
  /// Call it before the bytes are stored, and `wrote` afterwards. Two writes of one value are no race.
  void check_write(std::uint32_t site, std::uint32_t object, std::uint64_t offset, std::uint64_t size,
                   const std::byte* present, const std::byte* next);
  void wrote(std::uint32_t site, std::uint32_t object, std::uint64_t offset, std::uint64_t size);
  void write_pixel(std::uint32_t site, std::uint32_t object, std::uint64_t offset, std::uint32_t colour);

  /// The conflicts that the kernel's own atomics or sub-group barriers may have ordered, which are not
  /// reported.
  std::uint64_t unjudged = 0;

private:
  using Pair = std::array<Stamp*, 2>;

  struct View {
    Stamp* writes = nullptr;
    Pair reads{}, updates{};
    std::uint32_t* colours = nullptr;
    unsigned shift = 0;
    bool is_local = false;
  };

  Stamp now(const View& view, std::uint32_t site) const { return phases_[view.is_local] | item_ | site; }
  bool same_group(Stamp a, Stamp b) const { return (a ^ b) >> group_shift_ == 0; }

  /// Local memory is never cleared, so what other groups did there means nothing.
  bool unordered(const View& view, Stamp earlier, Stamp later) const {
    if (!same_group(earlier, later)) return earlier != 0 && !view.is_local;
    return (earlier ^ later) >> phase_shift_ == 0 && (earlier ^ later) >> item_shift_ != 0;
  }

  Event event_of(Stamp stamp) const;
  void remember(const View& view, const Pair& pair, std::uint64_t at, Stamp stamp) const;
  // These return whether there is a finding.
  bool check(const View& view, const Pair& pair, std::uint64_t at, Stamp stamp, std::uint32_t object);
  bool report(Stamp earlier, Stamp later, std::uint32_t object, std::uint64_t offset);

  const Layout& layout_;
  Findings& findings_;
  std::vector<History> local_;
  std::vector<View> views_;
  unsigned item_shift_, phase_shift_, group_shift_;
  Stamp phases_[2]{};  ///< the top two fields, for global and for local memory
  Stamp item_ = 0;
};

}  // namespace kl::cpu::watch
