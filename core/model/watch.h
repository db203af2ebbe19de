#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/build.h"
#include "core/model/status.h"

/// What the built-in driver's watched run is asked, and what it sees. docs/watching.md describes it.
namespace kl {

/// An id, with as many numbers as its launch has dimensions.
using WorkItem = std::vector<std::uint64_t>;

enum class Operation { read, write, atomic, branch, address, arithmetic, declaration, barrier, end };
std::string_view to_string(Operation operation);

/// `none` is a variable that needs no memory, or an address that belongs to nothing.
enum class Space { none, private_memory, global, constant, local, image };
std::string_view to_string(Space space);

/// One work-item at one line.
struct Visit {
  Location location;
  Operation operation = Operation::read;
  WorkItem item;
  WorkItem group;
};

enum class FindingKind { out_of_bounds, misaligned, constant_write, race, unwritten, divergent_barrier, nan };
std::string_view to_string(FindingKind kind);  ///< As in JSON: "out-of-bounds".

/// One kind of fault at one pair of lines, with its first example.
struct Finding {
  FindingKind kind = FindingKind::out_of_bounds;
  std::string kernel;
  std::uint64_t launch = 0;  ///< Among the kernel launches of the cell's steps, from 0.
  Visit visit;
  std::optional<Visit>
      other;           ///< The other side of a race or barrier; where a bad value is used or declared.
  std::string memory;  ///< The kernel's own name for it.
  Space space = Space::none;
  std::int64_t index = 0;  ///< In elements.
  std::uint64_t length = 0;
  bool in_part = false;  ///< The index and length are those of a row, a member or an image's side.
  std::uint64_t count = 0;
  std::string message;
};

/// Bytes from a buffer's start, beyond it too: `begin` may be negative, and `end` is one past the last byte.
struct ByteSpan {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool empty() const { return begin >= end; }
};

/// How far a kernel used one of its pointer or image arguments. An atomic both reads and writes.
struct Reach {
  std::string kernel;
  std::string argument;
  std::uint64_t bytes = 0;  ///< That it was given.
  ByteSpan read;
  ByteSpan written;
  double bytes_read = 0;  ///< In a profile: those of the different sectors, summed over the launches.
  double bytes_written = 0;
};

struct Coverage {
  std::uint64_t launches = 0;
  std::uint64_t watched_launches = 0;
  std::uint64_t groups = 0;  ///< Of the watched launches.
  std::uint64_t watched_groups = 0;
  std::uint64_t unjudged = 0;  ///< Conflicts that the kernel's own atomics or sub-group barriers may order.

  bool whole() const { return launches == watched_launches && groups == watched_groups; }
};

/// What warps did at the accesses of one kind to one memory at one place. Counts are scaled to whole
/// launches.
struct AccessCounts {
  Location location;
  Operation operation = Operation::read;
  std::string memory;
  Space space = Space::global;
  std::uint64_t width = 0;  ///< The bytes that a lane moves in one request.
  std::int64_t stride = 0;  ///< The usual bytes between lanes in wasteful requests; 0 if there is no pattern.
  double requests = 0;
  double bytes = 0;
  double transactions = 0;  ///< Sectors, wavefronts, or turns of the constant cache.
  double fewest = 0;
  double lines = 0;   ///< Cache lines.
  double missed = 0;  ///< Sectors beyond the first-level cache.
  double collisions = 0;
  double ordered = 0;  ///< Requests whose addresses rise or fall from lane to lane.
};

/// What else warps did on one line. Instructions are a warp's, and flops a work-item's.
struct WorkCounts {
  Location location;
  double instructions = 0;
  double lane_instructions = 0;
  double double_instructions = 0;
  double division_instructions = 0;
  double flops = 0;
  double double_flops = 0;
  double barriers = 0;
  double branches = 0;  ///< Runs of the branches that ever split a warp.
  double splits = 0;
  double idled = 0;  ///< Instructions that lanes sat out because of those splits.
};

/// A kernel as a GPU's compiler leaves it.
struct GpuCode {
  std::string text;  ///< AMD's assembly, or PTX. Empty if there is none.
  std::string error;
  std::uint64_t registers = 0;  ///< The rest is for AMD alone.
  std::uint64_t scalar_registers = 0;
  std::uint64_t spill_bytes = 0;
};

/// All the launches of one kernel.
struct KernelCounts {
  std::string name;
  std::uint64_t launches = 0;
  std::vector<std::uint64_t> local;  ///< Of the first launch.
  double groups = 0;
  double warps = 0;
  double busiest_atomic = 0;  ///< The requests at the sector that has the most.
  std::uint64_t local_bytes = 0;
  std::uint64_t private_bytes = 0;
  std::vector<AccessCounts> accesses;
  std::vector<WorkCounts> work;
  GpuCode code;
};

struct TraceValue {
  std::string name;  ///< "sum", "tile[3][4]", "p.x"; "f::x" for a variable of another function.
  std::string text;  ///< "1.5", "[1, 2]", "&a[3]", "unwritten" or "out of bounds".
  bool written = false;
  Space space = Space::private_memory;
};

/// One visit to a line.
struct TraceStep {
  Location location;
  std::string function;
  std::vector<TraceValue> values;  ///< What it read or wrote, as it left them.
  bool barrier = false;
  std::vector<TraceValue> local;  ///< At a barrier: what the group has changed since the one before.
};

/// How often the built-in driver's threads were found on a line.
struct LineSamples {
  Location location;
  std::uint64_t samples = 0;
};

/// An element of one of the experiment's buffers, as the last step leaves it.
struct OutputElement {
  std::string buffer;
  std::uint64_t index = 0;
};

struct WatchRequest {
  /// `bounds` is the quickest: it gives only the reaches, and the findings that every use gives. `sample`
  /// runs the ordinary code, unwatched.
  enum class Use { bounds, check, profile, trace, sample };
  Use use = Use::check;
  double seconds = 1;  ///< The first and last work-groups go first, and then others from all over the launch.
  std::optional<OutputElement> writer_of;  ///< For `bounds`.
  // For `profile`.
  std::uint64_t warp = 32;
  std::uint64_t sector_bytes = 32;
  std::uint64_t line_bytes = 128;
  std::uint64_t banks = 32;
  std::string processor;  ///< If set, the GPU for which to generate code.
  // For `trace`.
  WorkItem item;
  std::optional<std::uint64_t> launch;  ///< By default the first that has the work-item.

  std::uint64_t cell = 0;     ///< WorkerCell fills these two in.
  double launch_seconds = 0;  ///< The most for one launch.
};

struct Watched {
  Status status = Status::cancelled;  ///< `ok` if it ran, whatever it found.
  std::string message;
  std::string log;  ///< Of the build.
  Coverage coverage;
  std::vector<Finding> findings;
  std::vector<Reach> reaches;
  std::vector<KernelCounts> kernels;
  std::vector<LineSamples> samples;
  std::vector<Diagnostic> remarks;  ///< The vectoriser's, with the samples.

  // The launch that was traced, or that has the writer.
  std::uint64_t launch = 0;
  std::string kernel;
  std::optional<Visit> writer;
  std::vector<TraceStep> steps;
  bool cut = false;  ///< The trace ends before the work-item does.
};

}  // namespace kl
