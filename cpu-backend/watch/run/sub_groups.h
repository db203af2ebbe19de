#pragma once

#include <span>
#include "cpu-backend/watch/tables.h"

namespace kl::cpu::watch {

/// What a work-item has brought to an `Exchange`, and afterwards its result.
struct Contribution {
  std::uint64_t value = 0;
  std::uint64_t operand = 0;
};

/// Carries out an exchange among the `active` lanes of one sub-group. Values are combined in the same order
/// as in compiled code, so the bits are the same.
void carry_out(const Exchange& exchange, std::span<Contribution> lanes, std::uint64_t active);

}  // namespace kl::cpu::watch
