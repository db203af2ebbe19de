#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// One launch as a running program made it, in OpenCL's own numbers. What the arguments mean is not known
/// yet.
namespace kl {

/// What one call of clBuildProgram or clCompileProgram was given.
struct RecordedSource {
  std::string text;
  std::string options;
  std::string folder;                          ///< The working folder.
  std::map<std::string, std::string> headers;  ///< Those that were passed as programs, by name.
  /// Files that it may have included, as they were then, by their whole paths.
  std::map<std::string, std::string> copies;
  std::string module;  ///< SPIR-V's bytes, in place of `text`.
};

/// A buffer, an image or an allocation of shared virtual memory. Sub-buffers that overlap are one.
struct RecordedMemory {
  std::uint64_t bytes = 0;
  std::string before;  ///< The file of its contents; empty for zeros.
  std::string after;
  bool changed = false;
  std::uint64_t address = 0;  ///< Only where the data holds pointers.

  std::uint32_t image_type = 0;  ///< 0 for a buffer.
  std::uint32_t image_order = 0;
  std::uint32_t image_channel = 0;
  std::vector<std::uint64_t> region;  ///< Three extents, as clEnqueueReadImage takes them.
};

struct RecordedArgument {
  /// OpenCL is given local memory and a null buffer alike, as a size without a value: both are `local`. A
  /// null buffer can also be a `value` of zeros.
  enum class Kind { missing, value, local, memory, sampler };
  Kind kind = Kind::missing;
  std::vector<std::uint8_t> bytes;
  std::uint64_t number = 0;  ///< The size of local memory, or the memory's index.
  std::uint64_t offset = 0;  ///< Into the memory.
  bool normalized = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
};

struct RecordedLaunch {
  std::vector<RecordedSource> sources;  ///< Several were linked.
  std::string kernel;
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> local;
  std::vector<std::uint64_t> offset;
  std::vector<RecordedArgument> args;
  std::vector<RecordedMemory> memories;
  std::uint64_t number = 0;  ///< Among the kernel's launches, from 1; 0 when unknown.
  bool finished = false;     ///< Else the memories have no `after`.
};

}  // namespace kl
