#include "cpu-backend/api/memory.h"

#include <bit>

#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/region.h"

namespace kl::cpu {
namespace {

constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags host_access = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_memory = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A view may narrow its parent's access, never widen it.
cl_mem_flags inherit(cl_mem_flags own, cl_mem_flags parent) {
  require((own & host_memory) == 0, CL_INVALID_VALUE, "a view of a buffer takes no host pointer flags");
  if ((own & kernel_access) == 0) own |= parent & kernel_access;
  if ((own & host_access) == 0) own |= parent & host_access;
  const cl_mem_flags kept = (parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) |
                            ((own & CL_MEM_HOST_NO_ACCESS) != 0 ? 0 : parent & host_access);
  require((own & kept) == kept, CL_INVALID_VALUE, "the flags allow an access that the buffer's forbid");
  return own | (parent & host_memory);
}

HostMemory allocate(const Context& context, cl_mem_flags flags, std::size_t size) {
  using enum HostMemory::Contents;
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) return {};
  try {
    return HostMemory(size, (flags & CL_MEM_COPY_HOST_PTR) != 0 ? overwritten : zeros,
                      &context.devices.front()->team);
  } catch (const std::bad_alloc&) {
    fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system has no memory for the object");
  }
}

void get_memory_info(cl_mem id, cl_mem_info name, size_t capacity, void* value, size_t* size) {
  Memory& memory = Memory::from(id);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_MEM_TYPE:
      return answer.value<cl_mem_object_type>(memory.image ? memory.image->type : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
      return answer.value<cl_mem_flags>(memory.flags);
    case CL_MEM_SIZE:
      return answer.value<size_t>(memory.size);
    case CL_MEM_HOST_PTR:
      return answer.value<void*>((memory.flags & CL_MEM_USE_HOST_PTR) != 0 ? memory.data() : nullptr);
    case CL_MEM_MAP_COUNT:
      return answer.value<cl_uint>(memory.map_count());
    case CL_MEM_REFERENCE_COUNT:
      return answer.value<cl_uint>(memory.reference_count());
    case CL_MEM_CONTEXT:
      return answer.value<cl_context>(memory.context->id());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return answer.value<cl_mem>(memory.parent ? memory.parent->id() : nullptr);
    case CL_MEM_OFFSET:
      return answer.value<size_t>(memory.parent ? memory.data() - memory.parent->data() : 0);
    case CL_MEM_USES_SVM_POINTER:
      return answer.value<cl_bool>(!memory.image && memory.context->svm.find(memory.data()).size > 0);
    case CL_MEM_PROPERTIES:
      return answer.list(memory.properties);
    default:
      unknown_query();
  }
}

void set_memory_destructor_callback(cl_mem id, void (*callback)(cl_mem, void*), void* user_data) {
  Memory::from(id).destructor_callbacks.add(callback, id, user_data);
}

}  // namespace

Memory::Memory(Context& context, cl_mem_flags flags, std::size_t size, void* host_pointer)
    : context(&context),
      flags(flags),
      size(size),
      storage_(allocate(context, flags, size)),
      data_(storage_.data() ? storage_.data() : static_cast<std::byte*>(host_pointer)) {}

Memory::Memory(Memory& parent, cl_mem_flags flags, std::size_t offset, std::size_t size)
    : context(parent.context),
      parent(&parent),
      flags(inherit(flags, parent.flags)),
      size(size),
      data_(parent.range(offset, size)) {}

std::byte* Memory::range(std::size_t offset, std::size_t length) const {
  require(offset <= size && length <= size - offset, CL_INVALID_VALUE, "the range lies outside the buffer");
  return data_ + offset;
}

void Memory::require_host_access(bool reads, bool writes) const {
  const cl_mem_flags forbidding =
      CL_MEM_HOST_NO_ACCESS | (reads ? CL_MEM_HOST_WRITE_ONLY : 0) | (writes ? CL_MEM_HOST_READ_ONLY : 0);
  require((flags & forbidding) == 0, CL_INVALID_OPERATION, "the object's flags forbid the host this access");
}

void Memory::add_mapping(void* pointer) {
  const std::scoped_lock lock(mutex_);
  mappings_.push_back(pointer);
}

void Memory::remove_mapping(void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto mapping = std::ranges::find(mappings_, pointer);
  require(mapping != mappings_.end(), CL_INVALID_VALUE, "the pointer is no mapping of this object");
  mappings_.erase(mapping);
}

cl_uint Memory::map_count() {
  const std::scoped_lock lock(mutex_);
  return mappings_.size();
}

void check_memory_flags(cl_mem_flags flags) {
  require((flags & ~(kernel_access | host_access | host_memory)) == 0, CL_INVALID_VALUE,
          "a memory flag is unknown");
  require(std::popcount(flags & kernel_access) <= 1 && std::popcount(flags & host_access) <= 1 &&
              ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & host_memory) == CL_MEM_USE_HOST_PTR),
          CL_INVALID_VALUE, "the memory flags exclude each other");
}

void check_host_pointer(cl_mem_flags flags, const void* host_pointer) {
  require(((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) == (host_pointer != nullptr),
          CL_INVALID_HOST_PTR,
          "host_ptr goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only those");
}

void check_map_flags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0,
          CL_INVALID_VALUE, "the map flags are unknown or exclude each other");
}

void check_migration_flags(cl_mem_migration_flags flags) {
  constexpr cl_mem_migration_flags known =
      CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require((flags & ~known) == 0, CL_INVALID_VALUE, "a migration flag is unknown");
}

std::vector<std::byte> checked_pattern(const void* pattern, std::size_t pattern_size, std::size_t offset,
                                       std::size_t size) {
  constexpr std::size_t max_pattern_bytes = 128;
  require(std::has_single_bit(pattern_size) && pattern_size <= max_pattern_bytes, CL_INVALID_VALUE,
          "the pattern's size is not a power of two up to 128");
  require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
          "the offset or the size is no multiple of the pattern's size");
  const std::byte* bytes = host_bytes(pattern);
  return {bytes, bytes + pattern_size};
}

std::vector<cl_mem_properties> checked_properties(const cl_mem_properties* list) {
  return PropertyList<cl_mem_properties>(list, {}, CL_INVALID_PROPERTY).words();
}

void add_memory_entries(cl_icd_dispatch& table) {
  table.clRetainMemObject = entry<Memory::retain>;
  table.clReleaseMemObject = entry<Memory::release>;
  table.clGetMemObjectInfo = entry<get_memory_info>;
  table.clSetMemObjectDestructorCallback = entry<set_memory_destructor_callback>;
}

}  // namespace kl::cpu
