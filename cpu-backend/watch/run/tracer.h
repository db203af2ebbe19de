#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cpu-backend/watch/run/layout.h"

namespace kl::cpu::watch {

struct TraceValue {
  std::string name;  ///< such as `sum`, `tile[3][4]` or `p.x`
  std::string text;
  bool is_written = false;
  AddressSpace space = AddressSpace::private_memory;
};

/// One visit to a line.
struct TraceStep {
  Place place;
  std::vector<TraceValue> values;  ///< what it read or wrote, as it left them
  bool is_barrier = false;
  std::vector<TraceValue> local;  ///< at a barrier: what has changed in local memory since the one before
};

/// Some bytes of an object. `marks` is null where all are written.
struct Bytes {
  std::uint32_t object = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  const std::byte* data = nullptr;
  const Mark* marks = nullptr;
};

/// Records one work-item's path.
class Tracer {
public:
  explicit Tracer(const Layout& layout);

  void enter_line(const Place& place, bool is_repeat);
  void access(const Bytes& bytes, bool writes);
  void access_image(std::uint32_t object, const Site& site, const Pixel& pixel);
  void refuse(Address address, bool writes);
  /// `data` and `marks` are all of the group's local memory.
  void pass_barrier(const std::byte* data, const Mark* marks);

  std::vector<TraceStep> steps;
  bool is_cut = false;  ///< there were more steps or values than it keeps

private:
  void list(const Bytes& bytes, std::size_t most, std::vector<TraceValue>& values) const;
  void note(TraceValue value);

  const Layout& layout_;
  std::map<std::string, std::string> local_;  ///< as of the last barrier
  std::size_t local_changes_ = 0;
};

/// The size of what an index into the object counts: its innermost element.
std::uint64_t element_bytes(const Object& object);

}  // namespace kl::cpu::watch
