#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace kl::cpu {

class ThreadTeam;

/// Memory for a buffer, an image or a thread's scratch space.
class HostMemory {
public:
  /// Enough for the widest type, `long16`.
  static constexpr std::size_t alignment = 128;

  /// `overwritten` is for a caller that writes every byte at once, and saves clearing them first.
  enum class Contents { zeros, overwritten };

  HostMemory() = default;

  /// `team` helps to clear memory that was used before. Throws `std::bad_alloc`.
  explicit HostMemory(std::size_t size, Contents contents = Contents::zeros, ThreadTeam* team = nullptr);

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

private:
  struct Release {
    std::size_t mapped_bytes;  ///< 0 for a block of the heap
    void operator()(void* block) const;
  };

  std::unique_ptr<void, Release> block_;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

/// The memory that this process can have: the machine's, or less in a container.
std::uint64_t usable_memory_bytes();

}  // namespace kl::cpu
