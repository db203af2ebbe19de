#include "core/worker/opencl/storage.h"

#include "core/support/units.h"
#include "core/worker/opencl/errors.h"

namespace kl::worker {
namespace {

constexpr std::array<std::size_t, 3> origin{0, 0, 0};

[[noreturn]] void skip(const std::string& why) {
  throw protocol::Failed({.status = Status::skipped, .message = why});
}

}  // namespace

DeviceStorage::DeviceStorage(const Target& target, const std::vector<BufferSpec>& buffers,
                             std::uint64_t guard_bytes)
    : target_(target) {
  std::uint64_t total = 0;
  for (const BufferSpec& spec : buffers) {
    try {
      items_.push_back(spec.image_order != 0 ? make_image(spec) : make_buffer(spec, guard_bytes));
    } catch (const cl::Error& error) {
      protocol::Failure failure = failure_of(error, "'" + spec.name + "' (" + format_bytes(spec.bytes) + ")");
      if (error.err() == CL_IMAGE_FORMAT_NOT_SUPPORTED || error.err() == CL_INVALID_IMAGE_SIZE)
        failure.status = Status::skipped;
      throw protocol::Failed(failure);
    }
    total += spec.bytes;
    if (spec.address == 0) continue;
    const auto place = reinterpret_cast<std::uint64_t>(items_.back().shared->start() + items_.back().start);
    to_device_.push_back({spec.address, place, spec.bytes});
    from_device_.push_back({place, spec.address, spec.bytes});
  }
  // Restoring across the bus would leave a GPU idle for long enough to lower its clocks between samples.
  keeps_copies_ =
      target.description.type != DeviceType::cpu && total < target.description.global_memory_bytes / 8;
}

DeviceStorage::Item DeviceStorage::make_buffer(const BufferSpec& spec, std::uint64_t guard) const {
  const std::vector<std::uint64_t> offsets =
      spec.offsets.empty() ? std::vector<std::uint64_t>{0} : spec.offsets;
  const std::uint64_t alignment = std::max(1U, target_.device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8);
  // A sub-buffer must be aligned, so the contents are shifted until the arguments are.
  const std::uint64_t shift = (alignment - offsets[0] % alignment) % alignment;
  if (spec.bytes + shift + 2 * guard > target_.description.max_allocation_bytes) guard = 0;
  Item item{.bytes = spec.bytes, .guard = guard, .start = guard};
  const auto is_aligned = [&](std::uint64_t offset) { return (shift + offset) % alignment == 0; };
  if (spec.address != 0 || !std::ranges::all_of(offsets, is_aligned)) {
    if (has_svm(target_)) {
      item.shared = std::make_unique<SvmAllocation>(target_, spec.bytes + 2 * guard);
      return item;
    }
    skip("the device has no shared virtual memory, which '" + spec.name + "' needs " +
         (spec.address != 0
              ? "for its pointers"
              : "for offsets that are no multiple of " + std::to_string(alignment) + " bytes apart"));
  }
  item.start += shift;
  item.whole = cl::Buffer(target_.context, CL_MEM_READ_WRITE, item.start + spec.bytes + guard);
  for (const std::uint64_t offset : offsets) {
    const cl_buffer_region region{item.start + offset, spec.bytes - offset};
    item.parts[offset] = region.origin > 0 ? item.whole.createSubBuffer(CL_MEM_READ_WRITE,
                                                                        CL_BUFFER_CREATE_TYPE_REGION, &region)
                                           : item.whole;
  }
  return item;
}

DeviceStorage::Item DeviceStorage::make_image(const BufferSpec& spec) const {
  Item item{.bytes = spec.bytes};
  cl_image_desc description{};
  description.image_type = spec.image_type;
  std::ranges::copy(spec.shape, item.region.begin());
  description.image_width = item.region[0];
  description.image_height = item.region[1];
  description.image_depth = item.region[2];
  if (spec.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY || spec.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
    description.image_array_size = spec.shape.back();
  if (spec.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    item.whole = cl::Buffer(target_.context, CL_MEM_READ_WRITE, spec.bytes);
    description.buffer = item.whole();
  }
  const cl_image_format format{spec.image_order, spec.image_channel};
  cl_int code = CL_SUCCESS;
  item.image =
      cl::Image2D(clCreateImage(target_.context(), CL_MEM_READ_WRITE, &format, &description, nullptr, &code));
  if (code != CL_SUCCESS) throw cl::Error(code, "clCreateImage");
  return item;
}

void DeviceStorage::write(std::size_t buffer, std::int64_t offset, std::string_view bytes) {
  const Item& item = items_[buffer];
  if (item.image() != nullptr) {
    target_.queue.enqueueWriteImage(item.image, CL_TRUE, origin, item.region, 0, 0, bytes.data());
  } else if (item.shared) {
    std::string moved(bytes);
    move_pointers(moved, to_device_);
    item.shared->copy(item.shared->start() + item.start + offset, moved.data(), moved.size());
  } else {
    target_.queue.enqueueWriteBuffer(item.whole, CL_TRUE, item.start + offset, bytes.size(), bytes.data());
  }
  // A blocking write may return once the driver has its own copy.
  target_.queue.finish();
}

void DeviceStorage::read(std::size_t buffer, std::int64_t offset, std::span<char> bytes) {
  const Item& item = items_[buffer];
  if (item.image() != nullptr) {
    target_.queue.enqueueReadImage(item.image, CL_TRUE, origin, item.region, 0, 0, bytes.data());
  } else if (item.shared) {
    item.shared->copy(bytes.data(), item.shared->start() + item.start + offset, bytes.size());
    move_pointers(bytes, from_device_);
  } else {
    target_.queue.enqueueReadBuffer(item.whole, CL_TRUE, item.start + offset, bytes.size(), bytes.data());
  }
}

void DeviceStorage::restore(std::size_t buffer, std::string_view input) {
  Item& item = items_[buffer];
  if (!keeps_copies_ || item.image() != nullptr || item.shared) return write(buffer, 0, input);
  if (item.pristine() == nullptr) {
    item.pristine = cl::Buffer(target_.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, input.size(),
                               const_cast<char*>(input.data()));
  }
  target_.queue.enqueueCopyBuffer(item.pristine, item.whole, 0, item.start, item.bytes);
  target_.queue.finish();
}

void DeviceStorage::set_argument(cl::Kernel& kernel, cl_uint index, std::size_t buffer,
                                 std::uint64_t offset) const {
  const Item& item = items_.at(buffer);
  if (item.image() != nullptr) {
    kernel.setArg(index, item.image);
  } else if (!item.shared) {
    kernel.setArg(index, item.parts.at(offset));
  } else if (const cl_int code =
                 clSetKernelArgSVMPointer(kernel(), index, item.shared->start() + item.start + offset);
             code != CL_SUCCESS) {
    throw cl::Error(code, "clSetKernelArgSVMPointer");
  }
}

std::vector<std::uint8_t> DeviceStorage::with_pointers_moved(std::vector<std::uint8_t> bytes) const {
  move_pointers({reinterpret_cast<char*>(bytes.data()), bytes.size()}, to_device_);
  return bytes;
}

void DeviceStorage::expose_shared_memory(cl::Kernel& kernel) const {
  std::vector<void*> starts;
  for (const Item& item : items_) {
    if (item.shared) starts.push_back(item.shared->start());
  }
  if (starts.empty()) return;
  // PoCL 3 refuses the call, and needs none.
  clSetKernelExecInfo(kernel(), CL_KERNEL_EXEC_INFO_SVM_PTRS, starts.size() * sizeof(void*), starts.data());
}

cl::Event DeviceStorage::enqueue_copy(std::size_t from, std::size_t to) const {
  const Item& source = items_.at(from);
  const Item& target = items_.at(to);
  cl::Event event;
  if (source.image() != nullptr) {
    target_.queue.enqueueCopyImage(source.image, target.image, origin, origin, source.region, nullptr,
                                   &event);
  } else if (source.shared && target.shared) {
    const cl_int code =
        clEnqueueSVMMemcpy(target_.queue(), CL_FALSE, target.shared->start() + target.start,
                           source.shared->start() + source.start, source.bytes, 0, nullptr, &event());
    if (code != CL_SUCCESS) throw cl::Error(code, "clEnqueueSVMMemcpy");
  } else if (source.shared || target.shared) {
    skip("a copy cannot join a buffer and shared virtual memory; give both an address");
  } else {
    target_.queue.enqueueCopyBuffer(source.whole, target.whole, source.start, target.start, source.bytes,
                                    nullptr, &event);
  }
  return event;
}

}  // namespace kl::worker
