#include "cpu-backend/api/handle.h"

#include <array>
#include <mutex>
#include <new>

#include "cpu-backend/api/dispatch.h"

namespace kl::cpu {
namespace {

/// Each block of the table is twice as long as the one before.
constexpr std::size_t first_block_size = 1024;
std::array<std::atomic<Handle*>, 24> blocks{};

// Closed handles form a queue, so that one is reused as late as possible.
std::mutex free_mutex;
Handle* first_free = nullptr;
Handle* last_free = nullptr;

void append_free(Handle& handle) {
  handle.next_free = nullptr;
  (first_free ? last_free->next_free : first_free) = &handle;
  last_free = &handle;
}

void add_block() {
  std::size_t size = first_block_size;
  for (auto& slot : blocks) {
    if (!slot) {
      auto* block = new Handle[size];
      for (std::size_t i = 0; i < size; ++i) {
        block[i].dispatch = &dispatch_table();
        append_free(block[i]);
      }
      slot = block;
      return;
    }
    size *= 2;
  }
  throw std::bad_alloc();
}

}  // namespace

Handle* Handle::open(cl_int kind, void* object) {
  const std::scoped_lock lock(free_mutex);
  if (!first_free) add_block();
  Handle* handle = first_free;
  first_free = handle->next_free;
  handle->object = object;
  handle->kind.store(kind, std::memory_order_release);
  return handle;
}

Handle* Handle::find(const void* pointer, cl_int kind) {
  std::size_t size = first_block_size;
  for (const auto& slot : blocks) {
    Handle* block = slot.load(std::memory_order_acquire);
    if (!block) break;
    const auto offset = reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(block);
    if (offset < size * sizeof(Handle)) {
      Handle& handle = block[offset / sizeof(Handle)];
      return &handle == pointer && handle.kind.load(std::memory_order_acquire) == kind ? &handle : nullptr;
    }
    size *= 2;
  }
  return nullptr;
}

void Handle::close() {
  kind.store(0, std::memory_order_release);
  ++generation;
  const std::scoped_lock lock(free_mutex);
  append_free(*this);
}

}  // namespace kl::cpu
