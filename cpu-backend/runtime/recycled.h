#pragma once

#include <tbb/spin_mutex.h>

#include <array>
#include <cstddef>
#include <mutex>
#include <new>

namespace kl::cpu {

/// A base that makes `new T` reuse the storage of deleted objects, whichever thread deleted them.
template <class T>
class Recycled {
public:
  static void* operator new(std::size_t size) {
    {
      const std::scoped_lock lock(mutex_);
      if (count_ > 0) return spare_[--count_];
    }
    return ::operator new(size);
  }

  static void operator delete(void* storage) {
    {
      const std::scoped_lock lock(mutex_);
      if (count_ < spare_.size()) {
        spare_[count_++] = storage;
        return;
      }
    }
    ::operator delete(storage);
  }

private:
  Recycled() = default;
  friend T;

  static inline tbb::spin_mutex mutex_;
  static inline std::array<void*, 4096> spare_{};
  static inline std::size_t count_ = 0;
};

}  // namespace kl::cpu
