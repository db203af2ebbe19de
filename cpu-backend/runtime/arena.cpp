#include "cpu-backend/runtime/arena.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace kl::cpu {

struct Arena::Threads : tbb::task_arena {
  using task_arena::task_arena;
};

Arena::Arena(unsigned size) : threads_(std::make_unique<Threads>(static_cast<int>(size))) {}

Arena::~Arena() = default;

unsigned Arena::available_threads() {
  return tbb::info::default_concurrency();
}

void Arena::run(unsigned members, const std::function<void(unsigned)>& work) {
  threads_->execute([&] {
    // Isolated, so that a caller which waits for its own job does not pick up another caller's.
    tbb::this_task_arena::isolate([&] {
      // The static partitioner sends each member to the same thread every time, whose cache may hold its
      // data.
      tbb::parallel_for(0U, members, work, tbb::static_partitioner());
    });
  });
}

}  // namespace kl::cpu
