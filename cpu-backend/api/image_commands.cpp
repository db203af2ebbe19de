#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/memory.h"
#include "cpu-backend/api/pixel.h"
#include "cpu-backend/api/submission.h"

namespace kl::cpu {
namespace {

using Place = Submission::Place;

/// A validated region of an image.
struct ImageRegion {
  ImageRegion(Memory& image, const size_t* origin, const size_t* region)
      : layout(*image.image), pixels(checked_region(region)), place{layout.box(origin, pixels), &image} {}

  BoxSize size() const { return layout.bytes_of(pixels); }

  /// The same pixels in a buffer, without padding.
  Place packed_in(Memory& buffer, size_t offset) const {
    return {layout.box_at(buffer.range(offset, size()[0] * pixels[1] * pixels[2]), pixels, 0, 0), &buffer};
  }

  const ImageLayout& layout;
  BoxSize pixels;
  Place place;
};

template <cl_command_type type, class HostPointer>
void enqueue_host_transfer(cl_command_queue queue, cl_mem id, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t row_pitch, size_t slice_pitch, HostPointer pointer,
                           cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  const ImageRegion image(submission.image(id), origin, region);
  Place to = image.place;
  Place from{image.layout.box_at(host_bytes(pointer), image.pixels, row_pitch, slice_pitch)};
  if (type == CL_COMMAND_READ_IMAGE) std::swap(to, from);
  submission.submit_copy(type, blocking, to, from, image.size());
}

void enqueue_image_copy(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                        const size_t* target_origin, const size_t* region, cl_uint wait_count,
                        const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  const ImageRegion from(submission.image(source), source_origin, region);
  const ImageRegion to(submission.image(target), target_origin, region);
  require(from.layout.descriptor.channel_order == to.layout.descriptor.channel_order &&
              from.layout.descriptor.channel_type == to.layout.descriptor.channel_type,
          CL_IMAGE_FORMAT_MISMATCH, "the images differ in format");
  submission.submit_copy(CL_COMMAND_COPY_IMAGE, false, to.place, from.place, to.size());
}

void require_distinct(const ImageRegion& image, const Memory& buffer) {
  require(image.layout.type != CL_MEM_OBJECT_IMAGE1D_BUFFER || image.place.owner->parent.get() != &buffer,
          CL_INVALID_MEM_OBJECT, "the 1D image was made from that buffer");
}

void enqueue_copy_to_buffer(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* origin,
                            const size_t* region, size_t offset, cl_uint wait_count,
                            const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  Memory& buffer = submission.buffer(target);
  const ImageRegion from(submission.image(source), origin, region);
  require_distinct(from, buffer);
  submission.submit_copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, false, from.packed_in(buffer, offset), from.place,
                         from.size());
}

void enqueue_copy_from_buffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t offset,
                              const size_t* origin, const size_t* region, cl_uint wait_count,
                              const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  Memory& buffer = submission.buffer(source);
  const ImageRegion to(submission.image(target), origin, region);
  require_distinct(to, buffer);
  submission.submit_copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, false, to.place, to.packed_in(buffer, offset),
                         to.size());
}

void enqueue_image_fill(cl_command_queue queue, cl_mem id, const void* colour, const size_t* origin,
                        const size_t* region, cl_uint wait_count, const cl_event* wait_list,
                        cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  const ImageRegion to(submission.image(id), origin, region);
  submission.submit_fill(CL_COMMAND_FILL_IMAGE, to.place, to.size(),
                         encode_pixel(to.layout.format(), host_bytes(colour)));
}

}  // namespace

void add_image_command_entries(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = entry<enqueue_host_transfer<CL_COMMAND_READ_IMAGE, void*>>;
  table.clEnqueueWriteImage = entry<enqueue_host_transfer<CL_COMMAND_WRITE_IMAGE, const void*>>;
  table.clEnqueueCopyImage = entry<enqueue_image_copy>;
  table.clEnqueueCopyImageToBuffer = entry<enqueue_copy_to_buffer>;
  table.clEnqueueCopyBufferToImage = entry<enqueue_copy_from_buffer>;
  table.clEnqueueFillImage = entry<enqueue_image_fill>;
}

}  // namespace kl::cpu
