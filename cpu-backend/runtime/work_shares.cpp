#include "cpu-backend/runtime/work_shares.h"

#include <algorithm>
#include <atomic>

namespace kl::cpu {
namespace {

/// What is claimed cannot be stolen, so a claim is a small part of a share, and a smaller one near its end.
constexpr std::uint32_t claims_per_share = 16;
constexpr std::uint32_t claims_per_remainder = 4;

constexpr std::uint64_t max_units = 1U << 30;

std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

}  // namespace

WorkShares::WorkShares(TaskRange tasks, unsigned members, std::uint64_t grain)
    : tasks_(tasks), shares_(members, boost::container::default_init) {
  const std::uint64_t count = tasks.last - tasks.first;
  const std::uint64_t coarsest = count / members / claims_per_remainder;
  unit_ = std::max({std::min(grain, coarsest), divide_up(count, max_units), std::uint64_t{1}});
  const std::uint64_t units = divide_up(count, unit_);
  max_claim_ = std::max<std::uint32_t>(units / members / claims_per_share, 1);
  for (unsigned member = 0; member < members; ++member) {
    shares_[member].units = {static_cast<std::uint32_t>(divide_up(units * member, members)),
                             static_cast<std::uint32_t>(divide_up(units * (member + 1), members))};
  }
}

std::optional<TaskRange> WorkShares::claim(unsigned member) {
  const std::atomic_ref own(shares_[member].units);
  do {
    for (Units left = own.load(); left.size() > 0;) {
      const std::uint32_t end = left.first + std::clamp(left.size() / claims_per_remainder, 1U, max_claim_);
      if (own.compare_exchange_weak(left, {end, left.last})) {
        return TaskRange{tasks_.first + left.first * unit_,
                         std::min(tasks_.first + end * unit_, tasks_.last)};
      }
    }
  } while (steal(member));
  return std::nullopt;
}

bool WorkShares::steal(unsigned thief) {
  for (;;) {
    Share* victim = nullptr;
    Units largest{};
    for (Share& share : shares_) {
      const Units left = std::atomic_ref(share.units).load();
      if (left.size() <= largest.size()) continue;
      largest = left;
      victim = &share;
    }
    if (!victim) return false;
    const std::uint32_t middle = largest.first + largest.size() / 2;
    if (std::atomic_ref(victim->units).compare_exchange_strong(largest, {largest.first, middle})) {
      std::atomic_ref(shares_[thief].units).store({middle, largest.last});
      return true;
    }
  }
}

}  // namespace kl::cpu
