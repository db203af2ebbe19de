#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace kl::cpu {

/// Whether `loop` is the usual atomic update of a float: read, compute, compare and exchange, and retry.
/// It waits for nobody, but lanes that ran it in step would keep spoiling each other's tries.
bool is_float_retry(const llvm::Loop& loop);

/// Whether `instruction` reads what another work-item may write meanwhile, and decides the way through a
/// loop by it. In step, a lane that spins until another releases a lock would spin for ever.
bool may_wait_on_others(const llvm::Instruction& instruction, const llvm::LoopInfo& loops);

}  // namespace kl::cpu
