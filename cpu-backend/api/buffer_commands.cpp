#include <bit>

#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/memory.h"
#include "cpu-backend/api/submission.h"

namespace kl::cpu {
namespace {

using Place = Submission::Place;

Place linear(Memory& buffer, size_t offset, size_t size) {
  return {{buffer.range(offset, size)}, &buffer};
}

/// A box as the rectangular commands give it, relative to the start of some memory.
struct Rectangle {
  Rectangle(const size_t* origin, const BoxSize& size, size_t row, size_t slice)
      : row_pitch(row != 0 ? row : size[0]),
        slice_pitch(slice != 0 ? slice : saturating_mad(size[1], row_pitch)) {
    require(origin, CL_INVALID_VALUE, "an origin is null");
    require(row_pitch >= size[0], CL_INVALID_VALUE, "a row pitch is less than the region's width");
    // For reads and writes the specification rejects only a slice pitch that is both too small and no
    // multiple of the row pitch, but slices that overlap cannot be copied either way.
    require(slice_pitch >= saturating_mad(size[1], row_pitch), CL_INVALID_VALUE,
            "a slice pitch is less than the region's rows");
    offset = saturating_mad(origin[2], slice_pitch, saturating_mad(origin[1], row_pitch, origin[0]));
    length = saturating_mad(size[2] - 1, slice_pitch, saturating_mad(size[1] - 1, row_pitch, size[0]));
  }

  Place in(Memory& buffer) const { return {{buffer.range(offset, length), row_pitch, slice_pitch}, &buffer}; }

  Place in(const void* host) const {
    require(saturating_mad(offset, 1, length) <= PTRDIFF_MAX, CL_INVALID_VALUE,
            "the host region is out of range");
    return {{host_bytes(host) + offset, row_pitch, slice_pitch}};
  }

  size_t row_pitch;
  size_t slice_pitch;
  size_t offset;
  size_t length;
};

void enqueue_read(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                  void* host, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  const Place from = linear(submission.buffer(buffer), offset, size);
  submission.submit_copy(CL_COMMAND_READ_BUFFER, blocking, {{host_bytes(host)}}, from, {size, 1, 1});
}

void enqueue_write(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                   const void* host, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  const Place to = linear(submission.buffer(buffer), offset, size);
  submission.submit_copy(CL_COMMAND_WRITE_BUFFER, blocking, to, {{host_bytes(host)}}, {size, 1, 1});
}

void enqueue_copy(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset,
                  size_t target_offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                  cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  Memory& from = submission.buffer(source);
  Memory& to = submission.buffer(target);
  submission.submit_copy(CL_COMMAND_COPY_BUFFER, false, linear(to, target_offset, size),
                         linear(from, source_offset, size), {size, 1, 1});
}

/// Reads and writes of a rectangle differ only in direction.
template <cl_command_type type, class HostPointer>
void enqueue_host_rect(cl_command_queue queue, cl_mem id, cl_bool blocking, const size_t* buffer_origin,
                       const size_t* host_origin, const size_t* region, size_t buffer_row_pitch,
                       size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                       HostPointer pointer, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  Memory& buffer = submission.buffer(id);
  const BoxSize size = checked_region(region);
  Place to = Rectangle(buffer_origin, size, buffer_row_pitch, buffer_slice_pitch).in(buffer);
  Place from = Rectangle(host_origin, size, host_row_pitch, host_slice_pitch).in(pointer);
  if (type == CL_COMMAND_READ_BUFFER_RECT) std::swap(to, from);
  submission.submit_copy(type, blocking, to, from, size);
}

/// Whether two boxes of one size lie apart along some axis.
bool coordinates_differ(const size_t* a, const size_t* b, const BoxSize& size) {
  for (std::size_t axis = 0; axis < size.size(); ++axis)
    if (std::max(a[axis], b[axis]) - std::min(a[axis], b[axis]) >= size[axis]) return true;
  return false;
}

void enqueue_copy_rect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                       const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                       size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                       cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  Memory& source_buffer = submission.buffer(source);
  Memory& target_buffer = submission.buffer(target);
  const BoxSize size = checked_region(region);
  const Rectangle from(source_origin, size, source_row_pitch, source_slice_pitch);
  const Rectangle to(target_origin, size, target_row_pitch, target_slice_pitch);
  require(source != target || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch,
          CL_INVALID_VALUE, "a copy within one buffer has two different layouts");
  require((source_row_pitch == 0 || from.slice_pitch % from.row_pitch == 0) &&
              (target_row_pitch == 0 || to.slice_pitch % to.row_pitch == 0),
          CL_INVALID_VALUE, "a slice pitch is no multiple of the row pitch");
  // A pitch of 0 stands for the region's own extent, so origins wrap around, and boxes that lie apart by
  // their coordinates can share bytes. Khronos's tests expect such a copy to be made.
  const bool has_implied_pitch = source_row_pitch == 0 || source_slice_pitch == 0;
  const bool may_overlap =
      source == target && has_implied_pitch && coordinates_differ(source_origin, target_origin, size);
  submission.submit_copy(CL_COMMAND_COPY_BUFFER_RECT, false, to.in(target_buffer), from.in(source_buffer),
                         size, may_overlap);
}

void enqueue_fill(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                  size_t offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                  cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  const Place to = linear(submission.buffer(buffer), offset, size);
  submission.submit_fill(CL_COMMAND_FILL_BUFFER, to, {size, 1, 1},
                         checked_pattern(pattern, pattern_size, offset, size));
}

}  // namespace

void add_buffer_command_entries(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = entry<enqueue_read>;
  table.clEnqueueWriteBuffer = entry<enqueue_write>;
  table.clEnqueueCopyBuffer = entry<enqueue_copy>;
  table.clEnqueueReadBufferRect = entry<enqueue_host_rect<CL_COMMAND_READ_BUFFER_RECT, void*>>;
  table.clEnqueueWriteBufferRect = entry<enqueue_host_rect<CL_COMMAND_WRITE_BUFFER_RECT, const void*>>;
  table.clEnqueueCopyBufferRect = entry<enqueue_copy_rect>;
  table.clEnqueueFillBuffer = entry<enqueue_fill>;
}

}  // namespace kl::cpu
