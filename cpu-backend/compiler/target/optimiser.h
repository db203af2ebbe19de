#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/PassManager.h>

#include <memory>

namespace llvm {
class TargetMachine;
}

namespace kl::cpu {

/// Runs LLVM's own passes between ours.
class Optimiser {
public:
  explicit Optimiser(llvm::TargetMachine& machine);
  ~Optimiser();

  /// `passes` is spelled as for `opt -passes=`, with three more names: `combine` is InstCombine as LLVM's own
  /// pipelines run it, `infer-spaces` takes generic pointers back to their address spaces, and
  /// `unroll-marked` unrolls just the loops whose metadata asks for it.
  void run(llvm::Function& function, llvm::StringRef passes);

private:
  struct Managers;
  std::unique_ptr<Managers> managers_;
};

}  // namespace kl::cpu
