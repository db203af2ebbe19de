#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace kl::cpu {

/// An object that counts its owners, and deletes itself after the last.
class RefCounted {
public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;

  void add_owner() { owners_.fetch_add(1, std::memory_order_relaxed); }

  void drop_owner() {
    if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

protected:
  virtual ~RefCounted() = default;

private:
  std::atomic<std::uint32_t> owners_{0};
};

/// An owner of a `RefCounted` object, or of nothing.
template <class T>
class Ref {
public:
  Ref() = default;
  Ref(T* object) : object_(object) {
    if (object_) object_->add_owner();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  ~Ref() {
    if (object_) object_->drop_owner();
  }

  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

private:
  T* object_ = nullptr;
};

template <class T, class... Args>
Ref<T> make_ref(Args&&... args) {
  return Ref<T>(new T(std::forward<Args>(args)...));
}

}  // namespace kl::cpu
