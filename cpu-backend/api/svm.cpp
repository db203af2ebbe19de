// Shared virtual memory. Any address of the process will do, so mapping and migrating only take their place
// in the queue.

#include <bit>
#include <cstring>
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/kernel.h"
#include "cpu-backend/api/lists.h"
#include "cpu-backend/api/memory.h"
#include "cpu-backend/api/region.h"
#include "cpu-backend/api/submission.h"

namespace kl::cpu {
namespace {

void* allocate_svm(cl_context id, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  Context& context = Context::from(id);
  constexpr cl_svm_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
  constexpr cl_svm_mem_flags sharing = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  require((flags & ~(access | sharing)) == 0 && std::popcount(flags & access) <= 1 &&
              (flags & sharing) != CL_MEM_SVM_ATOMICS,
          CL_INVALID_VALUE, "the flags are unknown or exclude each other");
  require(size > 0 && size <= max_allocation_bytes(), CL_INVALID_BUFFER_SIZE,
          "the size is 0 or beyond CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "the alignment is no power of two");
  return context.svm.allocate(size, std::max<size_t>(alignment, 1));
}

void free_now(cl_context context, void* pointer) {
  Context::from(context).svm.free(pointer);
}

using FreeFunction = void (*)(cl_command_queue, cl_uint, void**, void*);

void enqueue_free(cl_command_queue queue, cl_uint count, void** pointers, FreeFunction own_free,
                  void* user_data, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  const auto given = optional_list(count, pointers);
  submission.submit_work(CL_COMMAND_SVM_FREE, [=, list = std::vector(given.begin(), given.end()),
                                               context = submission.queue().context](ThreadTeam&) mutable {
    if (own_free) return own_free(queue, count, list.data(), user_data);
    for (const void* pointer : list) context->svm.free(pointer);
  });
}

void enqueue_svm_copy(cl_command_queue queue, cl_bool blocking, void* target, const void* source, size_t size,
                      cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  const Box to{host_bytes(target)};
  const Box from{host_bytes(source)};
  const BoxSize bytes{size, 1, 1};
  require(!boxes_overlap(to, from, bytes), CL_MEM_COPY_OVERLAP, "source and destination overlap");
  submission.submit_work(
      CL_COMMAND_SVM_MEMCPY, [=](ThreadTeam& team) { copy_box(team, to, from, bytes); }, blocking);
}

void enqueue_svm_fill(cl_command_queue queue, void* target, const void* pattern, size_t pattern_size,
                      size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  auto bytes = checked_pattern(pattern, pattern_size, std::bit_cast<std::uintptr_t>(target), size);
  submission.submit_fill(CL_COMMAND_SVM_MEMFILL, {{host_bytes(target)}}, {size, 1, 1}, std::move(bytes));
}

void enqueue_map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                 cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  require(pointer && size > 0, CL_INVALID_VALUE, "the pointer is null or the size 0");
  check_map_flags(flags);
  submission.submit(makeIntrusiveRefCnt<Event>(submission.queue(), CL_COMMAND_SVM_MAP), blocking);
}

void enqueue_svm_unmap(cl_command_queue queue, void* pointer, cl_uint wait_count, const cl_event* wait_list,
                       cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  require(pointer, CL_INVALID_VALUE, "the pointer is null");
  submission.submit(CL_COMMAND_SVM_UNMAP);
}

void enqueue_svm_migrate(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                         cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                         cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  for (const void* pointer : required_list(count, pointers)) {
    const size_t size = sizes ? *sizes++ : 0;
    if (size == 0) continue;
    const MemoryRange whole = submission.queue().context->svm.find(pointer);
    require(whole.size > 0 && size <= whole.size - (host_bytes(pointer) - whole.begin), CL_INVALID_VALUE,
            "a range lies in no allocation of clSVMAlloc");
  }
  check_migration_flags(flags);
  submission.submit(CL_COMMAND_SVM_MIGRATE_MEM);
}

void set_svm_argument(cl_kernel id, cl_uint index, const void* pointer) {
  Kernel& kernel = Kernel::from(id);
  require(index < kernel.info().args.size(), CL_INVALID_ARG_INDEX, "the kernel has fewer arguments");
  const ArgInfo& arg = kernel.info().args[index];
  require(arg.kind == ArgKind::buffer, CL_INVALID_ARG_VALUE,
          "the argument is no pointer to global or constant memory");
  std::memcpy(&kernel.arguments.block[arg.offset], static_cast<const void*>(&pointer), sizeof pointer);
  kernel.arguments.states[index] = {.set = true, .svm = kernel.program->context->svm.reach_of(pointer)};
}

/// The compiler sees for itself whether a kernel follows pointers, so it needs neither piece of advice.
void set_exec_info(cl_kernel id, cl_kernel_exec_info name, size_t size, const void* value) {
  Kernel::from(id);
  const bool is_list = name == CL_KERNEL_EXEC_INFO_SVM_PTRS;
  require(is_list || name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_INVALID_VALUE,
          "param_name is unknown");
  require(is_list ? size % sizeof(void*) == 0 : size == sizeof(cl_bool), CL_INVALID_VALUE,
          "param_value_size does not suit param_name");
  require(value || size == 0, CL_INVALID_VALUE, "param_value is null");
}

}  // namespace

void add_svm_entries(cl_icd_dispatch& table) {
  // These two have no way to report an error.
  table.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return entry<allocate_svm>(context, flags, size, alignment, nullptr);
  };
  table.clSVMFree = [](cl_context context, void* pointer) { entry<free_now>(context, pointer); };
  table.clEnqueueSVMFree = entry<enqueue_free>;
  table.clEnqueueSVMMemcpy = entry<enqueue_svm_copy>;
  table.clEnqueueSVMMemFill = entry<enqueue_svm_fill>;
  table.clEnqueueSVMMap = entry<enqueue_map>;
  table.clEnqueueSVMUnmap = entry<enqueue_svm_unmap>;
  table.clEnqueueSVMMigrateMem = entry<enqueue_svm_migrate>;
  table.clSetKernelArgSVMPointer = entry<set_svm_argument>;
  table.clSetKernelExecInfo = entry<set_exec_info>;
}

}  // namespace kl::cpu
