// A mapping is the object's own memory, so these commands only take their place in the queue.

#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/memory.h"
#include "cpu-backend/api/submission.h"

namespace kl::cpu {
namespace {

void* map(const Submission& submission, cl_command_type type, bool blocking, Memory& memory,
          cl_map_flags flags, void* pointer) {
  check_map_flags(flags);
  memory.require_host_access((flags & CL_MAP_READ) != 0, (flags & ~cl_map_flags{CL_MAP_READ}) != 0);
  submission.submit(makeIntrusiveRefCnt<Event>(submission.queue(), type), blocking);
  memory.add_mapping(pointer);
  return pointer;
}

void* enqueue_map_buffer(cl_command_queue queue, cl_mem id, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                         cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  Memory& buffer = submission.buffer(id);
  require(size > 0, CL_INVALID_VALUE, "the size is 0");
  return map(submission, CL_COMMAND_MAP_BUFFER, blocking, buffer, flags, buffer.range(offset, size));
}

void* enqueue_map_image(cl_command_queue queue, cl_mem id, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                        cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  Memory& image = submission.image(id);
  const ImageLayout& layout = *image.image;
  const Box box = layout.box(origin, checked_region(region));
  require(row_pitch && (slice_pitch || !layout.has_slices()), CL_INVALID_VALUE,
          "there is no room for a pitch");
  *row_pitch = layout.descriptor.row_pitch;
  if (slice_pitch) *slice_pitch = layout.has_slices() ? layout.descriptor.slice_pitch : 0;
  return map(submission, CL_COMMAND_MAP_IMAGE, blocking, image, flags, box.start);
}

void enqueue_unmap(cl_command_queue queue, cl_mem id, void* pointer, cl_uint wait_count,
                   const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  submission.memory(id).remove_mapping(pointer);
  submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT);
}

}  // namespace

void add_mapping_entries(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = entry<enqueue_map_buffer>;
  table.clEnqueueMapImage = entry<enqueue_map_image>;
  table.clEnqueueUnmapMemObject = entry<enqueue_unmap>;
}

}  // namespace kl::cpu
