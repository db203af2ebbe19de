#pragma once

#include <llvm/IR/Instruction.h>
#include <llvm/IR/Metadata.h>

namespace kl::cpu {

/// What a pass asks of the vectoriser for one access. A hint that gets lost costs only speed.
struct AccessHint {
  const char* metadata;

  void put_on(llvm::Instruction& access) const {
    access.setMetadata(metadata, llvm::MDNode::get(access.getContext(), {}));
  }
  bool is_on(const llvm::Instruction& access) const { return access.hasMetadata(metadata); }
};

/// A store that should pass the caches by.
inline constexpr AccessHint streaming_hint{"kl.streaming"};
/// A load in a loop that reads more rows at once than the processor's prefetchers follow.
inline constexpr AccessHint prefetch_hint{"kl.prefetch"};
/// On an exchange whose loop goes round only when another has got ahead, and so waits for nobody.
inline constexpr AccessHint retry_hint{"kl.retry"};

}  // namespace kl::cpu
