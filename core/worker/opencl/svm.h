#pragma once

#include <memory>
#include <span>

#include "core/worker/opencl/target.h"

namespace kl::worker {

bool has_svm(const Target& target);

/// Coarse-grained shared virtual memory. Failures throw cl::Error.
class SvmAllocation {
public:
  SvmAllocation(const Target& target, std::uint64_t bytes);
  SvmAllocation(const SvmAllocation&) = delete;
  SvmAllocation& operator=(const SvmAllocation&) = delete;
  ~SvmAllocation();

  char* start() const { return start_; }
  /// Either end may be the host's own memory. Waits until it is done.
  void copy(void* to, const void* from, std::size_t bytes) const;

private:
  const Target& target_;
  char* start_;
};

/// Where some bytes were, and where they are.
struct Move {
  std::uint64_t from;
  std::uint64_t to;
  std::uint64_t bytes;
};

/// Makes each aligned 64-bit word that points into a moved range, or just past it, point to its new place.
void move_pointers(std::span<char> bytes, const std::vector<Move>& moves);

}  // namespace kl::worker
