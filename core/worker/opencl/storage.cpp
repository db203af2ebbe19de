#include "core/worker/opencl/storage.h"

#include "core/support/units.h"
#include "core/worker/opencl/errors.h"

namespace kl::worker {
namespace {

constexpr std::array<std::size_t, 3> origin{0, 0, 0};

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
  }
  // Restoring across the bus would leave a GPU idle for long enough to lower its clocks between samples.
  keeps_copies_ =
      target.description.type != DeviceType::cpu && total < target.description.global_memory_bytes / 8;
}

DeviceStorage::Item DeviceStorage::make_buffer(const BufferSpec& spec, std::uint64_t guard) const {
  if (spec.bytes + 2 * guard > target_.description.max_allocation_bytes) guard = 0;
  Item item{.bytes = spec.bytes, .guard = guard};
  item.whole = cl::Buffer(target_.context, CL_MEM_READ_WRITE, spec.bytes + 2 * guard);
  const cl_buffer_region region{guard, spec.bytes};
  item.buffer = guard > 0
                    ? item.whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region)
                    : item.whole;
  return item;
}

DeviceStorage::Item DeviceStorage::make_image(const BufferSpec& spec) const {
  constexpr std::array<cl_mem_object_type, 3> types{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                    CL_MEM_OBJECT_IMAGE3D};
  Item item{.bytes = spec.bytes};
  cl_image_desc description{};
  description.image_type = types.at(spec.shape.size() - 1);
  std::ranges::copy(spec.shape, item.region.begin());
  description.image_width = item.region[0];
  description.image_height = item.region[1];
  description.image_depth = item.region[2];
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
  } else {
    target_.queue.enqueueWriteBuffer(item.whole, CL_TRUE, item.guard + offset, bytes.size(), bytes.data());
  }
  // A blocking write may return once the driver has its own copy.
  target_.queue.finish();
}

void DeviceStorage::read(std::size_t buffer, std::int64_t offset, std::span<char> bytes) {
  const Item& item = items_[buffer];
  if (item.image() != nullptr) {
    target_.queue.enqueueReadImage(item.image, CL_TRUE, origin, item.region, 0, 0, bytes.data());
  } else {
    target_.queue.enqueueReadBuffer(item.whole, CL_TRUE, item.guard + offset, bytes.size(), bytes.data());
  }
}

void DeviceStorage::restore(std::size_t buffer, std::string_view input) {
  Item& item = items_[buffer];
  if (!keeps_copies_ || item.image() != nullptr) return write(buffer, 0, input);
  if (item.pristine() == nullptr) {
    item.pristine = cl::Buffer(target_.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, input.size(),
                               const_cast<char*>(input.data()));
  }
  target_.queue.enqueueCopyBuffer(item.pristine, item.buffer, 0, 0, item.bytes);
  target_.queue.finish();
}

const cl::Memory& DeviceStorage::memory(std::size_t buffer) const {
  const Item& item = items_.at(buffer);
  if (item.image() != nullptr) return item.image;
  return item.buffer;
}

cl::Event DeviceStorage::enqueue_copy(std::size_t from, std::size_t to) const {
  const Item& source = items_.at(from);
  const Item& target = items_.at(to);
  cl::Event event;
  if (source.image() != nullptr) {
    target_.queue.enqueueCopyImage(source.image, target.image, origin, origin, source.region, nullptr,
                                   &event);
  } else {
    target_.queue.enqueueCopyBuffer(source.buffer, target.buffer, 0, 0, source.bytes, nullptr, &event);
  }
  return event;
}

}  // namespace kl::worker
