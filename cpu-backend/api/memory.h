#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <vector>

#include "cpu-backend/api/context.h"
#include "cpu-backend/api/image_layout.h"
#include "cpu-backend/runtime/host_memory.h"

namespace kl::cpu {

/// A buffer, a sub-buffer or an image. Host and device share its bytes, so nothing is ever staged.
class Memory final : public RefCounted, public Object<Memory, cl_mem, CL_INVALID_MEM_OBJECT> {
public:
  /// With zeroed memory of its own, or the application's under `CL_MEM_USE_HOST_PTR`. Under
  /// `CL_MEM_COPY_HOST_PTR` the caller must fill all of it.
  Memory(Context& context, cl_mem_flags flags, std::size_t size, void* host_pointer);

  /// A view of a part of `parent`, whose flags it inherits.
  Memory(Memory& parent, cl_mem_flags flags, std::size_t offset, std::size_t size);

  std::byte* data() const { return data_; }

  /// Fails unless the range lies inside the object.
  std::byte* range(std::size_t offset, std::size_t length) const;

  void require_host_access(bool reads, bool writes) const;

  void add_mapping(void* pointer);
  void remove_mapping(void* pointer);
  cl_uint map_count();

  const Ref<Context> context;
  const Ref<Memory> parent;
  const cl_mem_flags flags;
  const std::size_t size;

  // Set before the object is published.
  std::vector<cl_mem_properties> properties;
  std::optional<ImageLayout> image;

  /// After `parent`, since a view's callbacks must run before the parent's let the application free its
  /// memory.
  DestructorCallbacks destructor_callbacks;

private:
  HostMemory storage_;
  std::byte* data_;
  std::mutex mutex_;
  std::vector<void*> mappings_;
};

/// Fails at flags that are unknown or contradict each other.
void check_memory_flags(cl_mem_flags flags);

/// Fails unless `host_pointer` is given exactly when the flags need it.
void check_host_pointer(cl_mem_flags flags, const void* host_pointer);

/// Fails at flags that are unknown or contradict each other.
void check_map_flags(cl_map_flags flags);
void check_migration_flags(cl_mem_migration_flags flags);

/// The bytes of a fill's pattern. Fails unless whole copies of it make up `size` bytes from `offset`.
std::vector<std::byte> checked_pattern(const void* pattern, std::size_t pattern_size, std::size_t offset,
                                       std::size_t size);

/// No property of memory objects is supported, but an empty list can be told from none.
std::vector<cl_mem_properties> checked_properties(const cl_mem_properties* list);

}  // namespace kl::cpu
