#pragma once

#include <cstdint>
#include <optional>

#include "cpu-backend/compiler/launch.h"

namespace kl::cpu::watch {

/// Who reads the run. Every use refuses and reports accesses out of bounds.
enum class Use { bounds, check, profile, trace };
inline constexpr unsigned use_count = 4;

inline constexpr unsigned max_warp = 64;

/// The figures of a GPU that its counts depend on. All are powers of two.
struct GpuShape {
  unsigned warp = 32;
  unsigned sector_bytes = 32;
  unsigned line_bytes = 128;
  unsigned banks = 32;  ///< of local memory, each 4 bytes wide
};

/// Some bytes of a buffer or image argument.
struct ArgumentBytes {
  std::uint64_t argument = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 1;
};

struct Request {
  Use use = Use::check;
  double seconds = 0;  ///< after which no work-group is begun; 0 for no limit
  bool undo = false;   ///< a run that leaves work-groups out puts the buffers back as they were
  GpuShape gpu;
  Extent item{0, 0, 0};                    ///< the global id to trace
  std::uint64_t max_steps = 20'000;        ///< of a trace
  std::optional<ArgumentBytes> writer_of;  ///< asks which work-item last wrote any
};

}  // namespace kl::cpu::watch
