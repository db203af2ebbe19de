#pragma once

#include "core/worker/backend/backend.h"
#include "core/worker/opencl/target.h"

namespace kl::worker {

class DeviceStorage : public Storage {
public:
  DeviceStorage(const Target& target, const std::vector<BufferSpec>& buffers, std::uint64_t guard_bytes);

  std::uint64_t guard_bytes(std::size_t buffer) const override { return items_[buffer].guard; }
  void write(std::size_t buffer, std::int64_t offset, std::string_view bytes) override;
  void read(std::size_t buffer, std::int64_t offset, std::span<char> bytes) override;
  void restore(std::size_t buffer, std::string_view input) override;

  /// What a kernel takes as its argument.
  const cl::Memory& memory(std::size_t buffer) const;
  cl::Event enqueue_copy(std::size_t from, std::size_t to) const;

private:
  struct Item {
    std::uint64_t bytes = 0;
    std::uint64_t guard = 0;
    cl::Buffer whole;     ///< With the guard zones.
    cl::Buffer buffer;    ///< A sub-buffer of `whole`, or `whole` itself.
    cl::Buffer pristine;  ///< A copy of the input on the device.
    cl::Image2D image;    ///< The wrapper is the same for any number of dimensions.
    std::array<std::size_t, 3> region{1, 1, 1};
  };

  Item make_buffer(const BufferSpec& spec, std::uint64_t guard) const;
  Item make_image(const BufferSpec& spec) const;

  const Target& target_;
  std::vector<Item> items_;
  bool keeps_copies_ = false;
};

}  // namespace kl::worker
