// An arena of plain threads. Debian's oneTBB is built without ThreadSanitizer, which therefore cannot see how
// it hands work over, and would report all of that as races.

#include <future>
#include <thread>
#include <vector>

#include "cpu-backend/runtime/arena.h"

namespace kl::cpu {

struct Arena::Threads {};

Arena::Arena(unsigned) {}

Arena::~Arena() = default;

unsigned Arena::available_threads() {
  return std::thread::hardware_concurrency();
}

void Arena::run(unsigned members, const std::function<void(unsigned)>& work) {
  std::vector<std::future<void>> others;
  for (unsigned member = 1; member < members; ++member)
    others.push_back(std::async(std::launch::async, work, member));
  work(0);
  for (auto& other : others) other.get();
}

}  // namespace kl::cpu
