#pragma once

#include "core/worker/backend/backend.h"
#include "core/worker/opencl/svm.h"

namespace kl::worker {

class DeviceStorage : public Storage {
public:
  DeviceStorage(const Target& target, const std::vector<BufferSpec>& buffers, std::uint64_t guard_bytes);

  std::uint64_t guard_bytes(std::size_t buffer) const override { return items_[buffer].guard; }
  void write(std::size_t buffer, std::int64_t offset, std::string_view bytes) override;
  void read(std::size_t buffer, std::int64_t offset, std::span<char> bytes) override;
  void restore(std::size_t buffer, std::string_view input) override;

  void set_argument(cl::Kernel& kernel, cl_uint index, std::size_t buffer, std::uint64_t offset) const;
  /// A value's bytes, with its pointers into shared memory moved to where that is.
  std::vector<std::uint8_t> with_pointers_moved(std::vector<std::uint8_t> bytes) const;
  /// Lets the kernel follow pointers into all shared memory.
  void expose_shared_memory(cl::Kernel& kernel) const;
  cl::Event enqueue_copy(std::size_t from, std::size_t to) const;

private:
  struct Item {
    std::uint64_t bytes = 0;
    std::uint64_t guard = 0;
    std::uint64_t start = 0;                    ///< Of the contents, in `whole` or `shared`.
    cl::Buffer whole;                           ///< With the guard zones.
    std::map<std::uint64_t, cl::Buffer> parts;  ///< What arguments get, by their offset.
    std::unique_ptr<SvmAllocation> shared;      ///< In place of those two.
    cl::Buffer pristine;                        ///< A copy of the input on the device.
    cl::Image2D image;                          ///< The wrapper is the same for any number of dimensions.
    std::array<std::size_t, 3> region{1, 1, 1};
  };

  Item make_buffer(const BufferSpec& spec, std::uint64_t guard) const;
  Item make_image(const BufferSpec& spec) const;

  const Target& target_;
  std::vector<Item> items_;
  std::vector<Move> to_device_;
  std::vector<Move> from_device_;
  bool keeps_copies_ = false;
};

}  // namespace kl::worker
