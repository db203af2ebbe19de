#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace kl::cpu {

/// A private array as a row of equal elements, with no access that straddles two of them.
struct PrivateElements {
  std::uint64_t bytes = 0;
  llvm::SmallVector<llvm::Instruction*> accesses;
};

bool moves_one_scalar(const llvm::Instruction& access);

/// Adds such an access to `pieces`, or else what replaces it so that none straddles two elements.
void cut_access(llvm::Instruction& access, std::uint64_t element,
                llvm::SmallVectorImpl<llvm::Instruction*>& pieces);

/// Takes the size of the array's most frequent accesses for its element's, and splits the accesses that are
/// larger or misaligned. Nothing, and no change, when the array's address goes to more than loads and stores.
std::optional<PrivateElements> cut_into_elements(llvm::AllocaInst& array, const llvm::LoopInfo& loops);

}  // namespace kl::cpu
