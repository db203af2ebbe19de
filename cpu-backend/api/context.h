#pragma once

#include <string>

#include "cpu-backend/api/device.h"
#include "cpu-backend/api/lists.h"
#include "cpu-backend/api/object.h"
#include "cpu-backend/api/svm_heap.h"
#include "cpu-backend/runtime/mapping_pool.h"

namespace kl::cpu {

class Context final : public RefCounted, public Object<Context, cl_context, CL_INVALID_CONTEXT> {
public:
  using Notify = void (*)(const char*, const void*, size_t, void*);

  Context(const cl_context_properties* properties, Devices devices, Notify notify, void* user_data);
  ~Context() override { empty_mapping_pool(); }

  /// The device of `id`, which is one of the context's or a part of one.
  Device& member(cl_device_id id) const;

  /// Fails unless `other`, the context of another argument of the call, is this one.
  void require_same(const Context& other) const {
    require(this == &other, CL_INVALID_CONTEXT, "the objects belong to different contexts");
  }

  /// Passes what an error code cannot say to the application's callback.
  void report(const std::string& message) const;

  const PropertyList<cl_context_properties> properties;
  const Devices devices;
  const std::uint64_t serial = ++created_;  ///< unlike the address, it is never used again
  SvmHeap svm;
  DestructorCallbacks destructor_callbacks;

private:
  static inline std::atomic<std::uint64_t> created_{0};
  Notify notify_;
  void* user_data_;
};

}  // namespace kl::cpu
