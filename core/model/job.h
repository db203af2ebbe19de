#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include "core/model/element_type.h"
#include "core/support/exact.h"

namespace kl {

/// A fill that any machine can make from a few numbers, with the same bytes everywhere.
struct Pattern {
  enum class Kind { constant, counting, random };
  Kind kind = Kind::constant;
  Exact first = 0;   ///< The value, the start, or the lowest.
  Exact second = 0;  ///< The step, or the excluded highest.
  std::uint64_t seed = 0;
};

struct BufferSpec {
  std::string name;
  ElementType type;
  std::vector<std::uint64_t> shape;
  std::uint64_t bytes = 0;
  std::uint32_t image_order = 0;  ///< 0 for a buffer.
  std::uint32_t image_channel = 0;
  Pattern pattern;
  std::string blob;  ///< If set, the contents instead of the pattern.
  bool scratch = false;
  std::uint32_t image_type = 0;
  std::uint64_t address = 0;           ///< Buffer::address.
  std::vector<std::uint64_t> offsets;  ///< Each different one that an argument has into it.
};

struct ArgumentSpec {
  enum class Kind { buffer, value, local, sampler, null };
  Kind kind = Kind::buffer;
  std::string name;
  std::uint64_t number = 0;  ///< A buffer's index, or the bytes of local memory.
  std::string type;          ///< Of a value.
  std::vector<std::uint8_t> bytes;
  bool normalized = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
  std::uint64_t offset = 0;  ///< Bytes into the buffer.
};

struct LaunchSpec {
  std::string kernel;  ///< Empty copies the first argument to the second.
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> local;
  std::vector<std::uint64_t> offset;
  std::vector<ArgumentSpec> args;
};

/// All that one sample of a built cell does, with every expression evaluated and every loop unrolled.
struct Job {
  std::uint64_t cell = 0;
  std::vector<BufferSpec> buffers;
  std::vector<LaunchSpec> launches;     ///< Each different one once.
  std::vector<std::uint32_t> sequence;  ///< Indices of launches, in order.
  std::vector<std::uint32_t>
      final_places;  ///< For each buffer's name, the buffer that has it after the swaps.
  std::map<std::string, std::string> environment;  ///< Of a native baseline.
};

}  // namespace kl
