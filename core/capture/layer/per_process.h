#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

namespace kl::layer {

/// Counts the forks that led to this process.
inline std::atomic<unsigned> forks;

/// The process's one T. A forked child starts afresh, since its parent's may be locked and writes to its
/// parent's files. None is ever destroyed: programs call OpenCL from their exit handlers.
template <class T>
T& per_process() {
  struct Instance {
    unsigned generation = forks;
    std::once_flag made;
    std::atomic<T*> value = nullptr;
  };
  static std::atomic<Instance*> current;
  Instance* instance = current;
  if (instance == nullptr || instance->generation != forks) [[unlikely]] {
    auto fresh = std::make_unique<Instance>();
    if (current.compare_exchange_strong(instance, fresh.get())) instance = fresh.release();
  }
  if (instance->value == nullptr) [[unlikely]]
    std::call_once(instance->made, [&] { instance->value = new T; });
  return *instance->value;
}

/// What the layer knows of each object of one kind. An entry outlives its object, and is reset by whoever
/// sees the handle created again. So entries never move, and a thread finds its usual ones without a lock.
template <class Handle, class State>
class StatesByHandle {
public:
  static State& of(Handle handle) {
    struct Recent {
      Handle handle;
      StatesByHandle* table;
      State* state;
    };
    static thread_local std::array<Recent, 32> recent;
    // Fibonacci hashing, since allocators space their blocks evenly.
    Recent& slot = recent[reinterpret_cast<std::uintptr_t>(handle) * 0x9E3779B97F4A7C15 >> 59];
    auto& table = per_process<StatesByHandle>();
    if (slot.handle != handle || slot.table != &table) [[unlikely]] {
      const std::lock_guard lock(table.mutex_);
      slot = {handle, &table, &table.states_[handle]};
    }
    return *slot.state;
  }

private:
  std::mutex mutex_;
  std::unordered_map<Handle, State> states_;
};

}  // namespace kl::layer
