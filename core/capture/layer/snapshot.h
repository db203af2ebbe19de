#pragma once

#include <deque>

#include <array>
#include <map>
#include "core/capture/layer/launch.h"
#include "core/capture/layer/objects.h"
#include "core/model/recorded_launch.h"

namespace kl::layer {

/// One launch's arguments, and its memory before and after it. What cannot be captured throws Error with why.
class Snapshot {
public:
  enum class Moment { before, after };

  /// Reads no memory yet. Reading will refuse more than `max_bytes`.
  Snapshot(const Launch& launch, const Arguments& arguments, std::uint64_t max_bytes);

  /// Enqueues the reads of all memory that has not been read for that moment, and returns their events.
  std::vector<cl_event> read(Moment moment, std::span<const cl_event> waits);
  /// Whether the driver has done with this object's memory, which must outlive the reads.
  bool is_idle() const;
  /// Whether a read failed.
  bool is_spoilt() const;
  /// Adds the shared allocations that the data read so far points into. Returns whether there are any to
  /// read.
  bool follow_pointers();
  /// Whether the kernel and the program may be at work on the same memory at once.
  bool has_shared_atomics() const;

  /// Without sources and files. `contents` has what those are to hold.
  RecordedLaunch describe(bool finished) const;
  std::string_view contents(std::size_t memory, Moment moment) const;

private:
  /// A memory object, and where it lies in a Memory.
  struct Piece {
    cl_mem object;
    std::uint64_t offset;
    std::uint64_t bytes;
  };
  struct Memory {
    RecordedMemory description;
    std::vector<Piece> pieces;  ///< None for shared virtual memory.
    std::uintptr_t start = 0;   ///< The address of that.
    std::array<std::string, 2> contents;
  };

  void add_buffers(const std::map<std::size_t, cl_mem>& by_argument);
  std::size_t add_image(cl_mem image);
  const Allocation* allocation_at(std::uintptr_t address) const;
  std::size_t add_shared(const Allocation& allocation);
  std::vector<const Allocation*> pointed_to() const;
  void read_piece(const Memory& memory, const Piece& piece, char* place, std::span<const cl_event> waits);

  cl_command_queue queue_;
  cl_context context_;
  std::uint64_t max_bytes_;
  std::vector<Allocation> allocations_;
  RecordedLaunch launch_;
  std::deque<Memory> memories_;
  std::vector<HeldEvent> reads_;
};

}  // namespace kl::layer
