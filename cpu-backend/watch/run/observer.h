#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "cpu-backend/watch/run/gpu_model.h"
#include "cpu-backend/watch/run/meetings.h"
#include "cpu-backend/watch/run/races.h"
#include "cpu-backend/watch/run/tracer.h"
#include "cpu-backend/watch/run/unwritten.h"

namespace kl::cpu::watch {

/// Bytes from an object's start. They may lie outside it.
struct Span {
  std::int64_t begin = std::numeric_limits<std::int64_t>::max();
  std::int64_t end = std::numeric_limits<std::int64_t>::min();

  void add(std::int64_t first, std::int64_t last) {
    begin = std::min(begin, first);
    end = std::max(end, last);
  }
};

struct Reach {
  Span read, written;
};

/// What the threads of a run change together.
struct Shared {
  explicit Shared(const Layout& layout);

  std::vector<History> histories;
  std::optional<Footprint> footprint;
  std::uint64_t deadline_ns = std::numeric_limits<std::uint64_t>::max();  ///< for the groups that have begun
};

/// One thread's end of the port. It holds a work-group's memory, makes the accesses that are allowed, and
/// tells the readers that the run's use has.
class Observer : public Port {
public:
  /// `slots` is how many work-items can be under way at once. Work-item n uses slot n % slots.
  Observer(const Layout& layout, Shared& shared, std::uint32_t slots);

  void begin_group(std::uint64_t group);
  /// Before each step of a work-item. `is_start` before its first.
  void begin_item(std::uint32_t local, std::uint32_t slot, bool is_start);
  void pass_barrier(const Point& barrier);

  bool is_abandoned = false;  ///< the work-group cannot be watched to its end
  Findings findings;
  std::vector<Reach> reaches;  ///< by object
  std::optional<Event> writer;
  std::optional<RaceDetector> races;
  std::optional<Meetings> meetings;
  std::optional<GpuModel> gpu;
  std::optional<Tracer> tracer;

private:
  template <Use use>
  struct Hooks;

  /// Where some bytes really are; nowhere if `data` is null.
  struct Target {
    std::byte* data = nullptr;
    Mark* marks = nullptr;  ///< of local and private memory
    std::uint32_t object = 0;
    std::uint64_t offset = 0;
  };

  Target resolve(std::uint32_t site, Address address, std::uint64_t size);
  Target resolve_stray(std::uint32_t site, Address address, std::uint64_t size);
  void refuse(FindingKind kind, std::uint32_t site, Address address);
  void note_writer(std::uint32_t site, const Target& target, std::uint64_t size);
  void check_nan(std::uint32_t site, const Target& target);
  void access_image(std::uint32_t site, const ImageDescriptor& image, bool is_bounded);
  void write_pixel(std::uint32_t site, const Target& target, const ImageDescriptor& image,
                   const Pixel& pixel);
  Event event(std::uint32_t site) const { return {site, item_}; }

  const Layout& layout_;
  const Site* sites_;
  Shared& shared_;
  const bool has_marks_;
  Zeros<std::byte> local_, private_;
  Zeros<Mark> local_marks_, private_marks_;
  std::vector<std::uint32_t> struct_arguments_;  ///< the objects that each work-item gets a copy of
  std::uint64_t private_start_ = 0;              ///< of the work-item that is running
  ItemNumber item_;
  std::optional<ItemNumber> traced_;
  bool is_traced_ = false;
  std::uint32_t asked_object_ = no_object;  ///< of `Request::writer_of`
  std::optional<UnwrittenReads> unwritten_;
  std::vector<Event> nans_;  ///< the first that each work-item of the group has made
  alignas(16) std::byte stand_in_[max_value_bytes]{};
};

}  // namespace kl::cpu::watch
