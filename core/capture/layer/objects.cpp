#include "core/capture/layer/objects.h"

#include <map>

#include "core/capture/layer/per_process.h"

namespace kl::layer {
namespace {

struct Objects {
  struct Entry {
    ObjectKind kind;
    int references;  ///< The program's own.
  };
  std::mutex mutex;
  std::unordered_map<const void*, Entry> handles;
  std::map<const void*, std::pair<cl_context, Allocation>> allocations;
};

template <auto Entry, class Handle, class... Arguments>
Handle create(Arguments... arguments) {
  Handle handle = (next.*Entry)(arguments...);
  if (handle == nullptr) return handle;
  auto& objects = per_process<Objects>();
  const std::lock_guard lock(objects.mutex);
  objects.handles[handle] = {std::is_same_v<Handle, cl_mem> ? ObjectKind::memory : ObjectKind::sampler, 1};
  return handle;
}

/// Before the driver's call, after which another thread may be given the same handle.
template <auto Entry, int Change, class Handle>
cl_int count_reference(Handle handle) {
  auto& objects = per_process<Objects>();
  std::unique_lock lock(objects.mutex);
  if (const auto found = objects.handles.find(handle); found != objects.handles.end()) {
    found->second.references += Change;
    if (found->second.references == 0) objects.handles.erase(found);
  }
  lock.unlock();
  return (next.*Entry)(handle);
}

void* allocate(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  void* start = next.clSVMAlloc(context, flags, bytes, alignment);
  if (start == nullptr) return nullptr;
  auto& objects = per_process<Objects>();
  const std::lock_guard lock(objects.mutex);
  objects.allocations[start] = {
      context, {reinterpret_cast<std::uintptr_t>(start), bytes, (flags & CL_MEM_SVM_ATOMICS) != 0}};
  return start;
}

void forget_allocation(const void* start) {
  auto& objects = per_process<Objects>();
  const std::lock_guard lock(objects.mutex);
  objects.allocations.erase(start);
}

void free_now(cl_context context, void* start) {
  forget_allocation(start);
  next.clSVMFree(context, start);
}

cl_int free_later(cl_command_queue queue, cl_uint count, void** starts,
                  void (*function)(cl_command_queue, cl_uint, void**, void*), void* data, cl_uint waits,
                  const cl_event* list, cl_event* event) {
  for (cl_uint i = 0; starts != nullptr && i < count; ++i) forget_allocation(starts[i]);
  return next.clEnqueueSVMFree(queue, count, starts, function, data, waits, list, event);
}

}  // namespace

ObjectKind kind_of(const void* handle) {
  auto& objects = per_process<Objects>();
  const std::lock_guard lock(objects.mutex);
  const auto found = objects.handles.find(handle);
  return found != objects.handles.end() ? found->second.kind : ObjectKind::none;
}

std::vector<Allocation> shared_allocations(cl_context context) {
  auto& objects = per_process<Objects>();
  const std::lock_guard lock(objects.mutex);
  std::vector<Allocation> found;
  for (const auto& [start, entry] : objects.allocations) {
    if (entry.first == context) found.push_back(entry.second);
  }
  return found;
}

void intercept_objects(cl_icd_dispatch& table) {
#define KL_CREATE(name) (table.name = create<&cl_icd_dispatch::name>)
  KL_CREATE(clCreateBuffer);
  KL_CREATE(clCreateBufferWithProperties);
  KL_CREATE(clCreateSubBuffer);
  KL_CREATE(clCreateImage);
  KL_CREATE(clCreateImageWithProperties);
  KL_CREATE(clCreateImage2D);
  KL_CREATE(clCreateImage3D);
  KL_CREATE(clCreatePipe);
  KL_CREATE(clCreateFromGLBuffer);
  KL_CREATE(clCreateFromGLTexture);
  KL_CREATE(clCreateFromGLTexture2D);
  KL_CREATE(clCreateFromGLTexture3D);
  KL_CREATE(clCreateFromGLRenderbuffer);
  KL_CREATE(clCreateSampler);
  KL_CREATE(clCreateSamplerWithProperties);
#undef KL_CREATE
  table.clRetainMemObject = count_reference<&cl_icd_dispatch::clRetainMemObject, 1>;
  table.clReleaseMemObject = count_reference<&cl_icd_dispatch::clReleaseMemObject, -1>;
  table.clRetainSampler = count_reference<&cl_icd_dispatch::clRetainSampler, 1>;
  table.clReleaseSampler = count_reference<&cl_icd_dispatch::clReleaseSampler, -1>;
  table.clSVMAlloc = allocate;
  table.clSVMFree = free_now;
  table.clEnqueueSVMFree = free_later;
}

}  // namespace kl::layer
