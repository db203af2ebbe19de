#include "core/model/profile.h"

#include <algorithm>

namespace kl {

std::string_view to_string(Roof roof) {
  constexpr std::array names{"", "memory", "arithmetic"};
  return names.at(static_cast<std::size_t>(roof));
}

const std::vector<CountName>& count_names() {
  static const std::vector<CountName> names{
      {"global_load_requests", &Counts::global_load_requests},
      {"global_load_sectors", &Counts::global_load_sectors},
      {"global_load_fewest_sectors", &Counts::global_load_fewest_sectors},
      {"global_store_requests", &Counts::global_store_requests},
      {"global_store_sectors", &Counts::global_store_sectors},
      {"global_store_fewest_sectors", &Counts::global_store_fewest_sectors},
      {"local_load_requests", &Counts::local_load_requests},
      {"local_load_wavefronts", &Counts::local_load_wavefronts},
      {"local_store_requests", &Counts::local_store_requests},
      {"local_store_wavefronts", &Counts::local_store_wavefronts},
      {"bank_conflicts", &Counts::bank_conflicts},
      {"constant_requests", &Counts::constant_requests},
      {"constant_turns", &Counts::constant_turns},
      {"private_requests", &Counts::private_requests},
      {"image_requests", &Counts::image_requests},
      {"global_atomic_requests", &Counts::global_atomic_requests},
      {"local_atomic_requests", &Counts::local_atomic_requests},
      {"atomic_collisions", &Counts::atomic_collisions},
      {"instructions", &Counts::instructions},
      {"idle_lanes", &Counts::idle_lanes},
      {"divergent_branches", &Counts::divergent_branches},
      {"barriers", &Counts::barriers},
      {"flops", &Counts::flops},
      {"double_flops", &Counts::double_flops},
      {"global_bytes", &Counts::global_bytes},
      {"local_bytes", &Counts::local_bytes},
  };
  return names;
}

Counts& Counts::operator+=(const Counts& other) {
  for (const CountName& count : count_names()) this->*count.member += other.*count.member;
  return *this;
}

std::string_view to_string(AdviceKind kind) {
  static constexpr std::array names{"uncoalesced",
                                    "bank-conflict",
                                    "divergence",
                                    "atomic-contention",
                                    "constant-divergence",
                                    "repeated-reads",
                                    "private-memory",
                                    "integer-division",
                                    "double-precision",
                                    "group-size",
                                    "occupancy",
                                    "too-few-groups",
                                    "spills"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Limit limit) {
  static constexpr std::array names{"memory",       "second-cache", "accesses",
                                    "instructions", "atomics",      "latency"};
  return names.at(static_cast<std::size_t>(limit));
}

std::string_view to_string(KernelProfile::Limiter limiter) {
  static constexpr std::array names{"warps", "work-groups", "local memory", "registers"};
  return names.at(static_cast<std::size_t>(limiter));
}

Limit Profile::bound() const {
  return static_cast<Limit>(std::ranges::max_element(limits_ns) - limits_ns.begin());
}

}  // namespace kl
