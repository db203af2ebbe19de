#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/memory.h"

namespace kl::cpu {
namespace {

cl_mem create_buffer_with_properties(cl_context context_id, const cl_mem_properties* list, cl_mem_flags flags,
                                     size_t size, void* host_pointer) {
  Context& context = Context::from(context_id);
  auto properties = checked_properties(list);
  check_memory_flags(flags);
  require(size > 0 && size <= max_allocation_bytes(), CL_INVALID_BUFFER_SIZE,
          "the size is 0 or beyond CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  check_host_pointer(flags, host_pointer);
  if (host_pointer) {
    const MemoryRange shared = context.svm.find(host_pointer);
    require(shared.size == 0 || size <= shared.size - (host_bytes(host_pointer) - shared.begin),
            CL_INVALID_BUFFER_SIZE, "the buffer is larger than its allocation of clSVMAlloc");
  }
  const auto buffer = makeIntrusiveRefCnt<Memory>(context, flags, size, host_pointer);
  buffer->properties = std::move(properties);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    copy_box(context.devices.front()->team, {buffer->data()}, {host_bytes(host_pointer)}, {size, 1, 1});
  }
  return buffer->publish();
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host_pointer) {
  return create_buffer_with_properties(context, nullptr, flags, size, host_pointer);
}

cl_mem create_sub_buffer(cl_mem id, cl_mem_flags flags, cl_buffer_create_type type, const void* info) {
  Memory& parent = Memory::from(id);
  require(!parent.image && !parent.parent, CL_INVALID_MEM_OBJECT,
          "an image or a sub-buffer has no sub-buffers");
  check_memory_flags(flags);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && info, CL_INVALID_VALUE, "no region is given");
  const auto& region = *static_cast<const cl_buffer_region*>(info);
  require(region.size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
  const auto buffer = makeIntrusiveRefCnt<Memory>(parent, flags, region.origin, region.size);
  require(region.origin % HostMemory::alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "the origin is no multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN");
  return buffer->publish();
}

}  // namespace

void add_buffer_entries(cl_icd_dispatch& table) {
  table.clCreateBuffer = entry<create_buffer>;
  table.clCreateBufferWithProperties = entry<create_buffer_with_properties>;
  table.clCreateSubBuffer = entry<create_sub_buffer>;
}

}  // namespace kl::cpu
