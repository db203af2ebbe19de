#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "cpu-backend/api/error.h"
#include "cpu-backend/api/handle.h"
#include "cpu-backend/runtime/ref.h"

namespace kl::cpu {

/// The application's view of a `RefCounted` object of class `Self`: a handle of type `Id` and a count of
/// references, all of which together are one owner. `invalid` is the error code for a bad handle.
template <class Self, class Id, cl_int invalid>
class Object {
public:
  /// Remembers an object without keeping it alive.
  class Weak {
  public:
    Weak() = default;
    explicit Weak(const Object& object) : handle_(object.handle_), generation_(handle_->generation) {}

    bool expired() const { return handle_ && handle_->generation != generation_; }
    Self* get() const { return handle_ ? static_cast<Self*>(handle_->object) : nullptr; }

  private:
    const Handle* handle_ = nullptr;
    std::uint32_t generation_ = 0;
  };

  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  static Self* find(Id id) {
    const Handle* handle = Handle::find(id, invalid);
    return handle ? static_cast<Self*>(handle->object) : nullptr;
  }

  static Self& from(Id id) {
    Self* self = find(id);
    require(self, invalid, "the handle is null, released, or of another type or driver");
    return *self;
  }

  static void retain(Id id) {
    Self& self = from(id);
    if (self.handle_->references++ == 0) self.Retain();
  }

  static void release(Id id) {
    Self& self = from(id);
    std::uint32_t count = self.handle_->references;
    do {
      require(count > 0, invalid, "the object was released more often than retained");
    } while (!self.handle_->references.compare_exchange_weak(count, count - 1));
    if (count == 1) self.Release();
  }

  /// Hands the object to the application, with one reference. Called at most once.
  Id publish() {
    handle_ = Handle::open(invalid, static_cast<Self*>(this));
    retain(id());
    return id();
  }

  Id id() const { return reinterpret_cast<Id>(handle_); }
  cl_uint reference_count() const { return handle_->references; }

protected:
  ~Object() {
    if (handle_) handle_->close();
  }

private:
  Object() = default;
  friend Self;

  Handle* handle_ = nullptr;
};

/// Functions to call when an object is destroyed, the latest first.
class DestructorCallbacks {
public:
  DestructorCallbacks() = default;
  DestructorCallbacks(const DestructorCallbacks&) = delete;
  DestructorCallbacks& operator=(const DestructorCallbacks&) = delete;
  ~DestructorCallbacks() {
    for (; !callbacks_.empty(); callbacks_.pop_back()) callbacks_.back()();
  }

  template <class Id>
  void add(void (*callback)(Id, void*), Id id, void* user_data) {
    require(callback, CL_INVALID_VALUE, "the callback is null");
    const std::scoped_lock lock(mutex_);
    callbacks_.emplace_back([=] { callback(id, user_data); });
  }

private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace kl::cpu
