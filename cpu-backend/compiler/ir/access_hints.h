#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Metadata.h>

namespace kl::cpu {

/// What a pass tells a later one about an access, or about its memory. A hint that gets lost costs only
/// speed.
struct AccessHint {
  const char* metadata;

  void put_on(llvm::Instruction& access) const {
    access.setMetadata(metadata, llvm::MDNode::get(access.getContext(), {}));
  }
  /// For a hint that has a number.
  void put_on(llvm::Instruction& access, std::int64_t number) const {
    auto* value = llvm::ConstantInt::getSigned(llvm::Type::getInt64Ty(access.getContext()), number);
    access.setMetadata(metadata,
                       llvm::MDNode::get(access.getContext(), llvm::ConstantAsMetadata::get(value)));
  }
  std::int64_t number_on(const llvm::Instruction& access) const {
    return llvm::mdconst::extract<llvm::ConstantInt>(access.getMetadata(metadata)->getOperand(0))
        ->getSExtValue();
  }
  bool is_on(const llvm::Instruction& access) const { return access.hasMetadata(metadata); }
};

/// A store that should pass the caches by.
inline constexpr AccessHint streaming_hint{"kl.streaming"};
/// An access that the processor's prefetchers follow badly. Its number is how many bytes ahead to fetch, or 0
/// for further along the row.
inline constexpr AccessHint prefetch_hint{"kl.prefetch"};
/// On an array of the stack that is written afresh for each loop over lanes.
inline constexpr AccessHint spill_hint{"kl.spill"};
/// On an exchange whose loop goes round only when another has got ahead, and so waits for nobody.
inline constexpr AccessHint retry_hint{"kl.retry"};

}  // namespace kl::cpu
