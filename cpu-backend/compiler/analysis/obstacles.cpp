#include "cpu-backend/compiler/analysis/obstacles.h"

#include <llvm/IR/Instructions.h>

#include "cpu-backend/compiler/analysis/waiting.h"
#include "cpu-backend/compiler/ir/subroutine.h"

using namespace llvm;

namespace kl::cpu {
namespace {

bool is_scalar(const Type* type) {
  return type->isVoidTy() || (type->isSingleValueType() && !type->isVectorTy());
}

}  // namespace

bool has_wide_type(const Instruction& instruction) {
  // A subroutine's results may be vectors, and are only put together and taken apart.
  if (called_subroutine(instruction) ||
      (isa<InsertValueInst>(instruction) && is_subroutine(*instruction.getFunction())))
    return true;
  const Type* type =
      isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
  return !type->isArrayTy() && all_of(type->subtypes(), is_scalar);
}

Obstacle find_obstacle(const Shapes& shapes) {
  for (const ControlTree::Node& node : shapes.control().nodes()) {
    for (const Instruction& instruction : *node.block) {
      if (may_wait_on_others(instruction, shapes.control().loops()))
        return {instruction.getDebugLoc(),
                "a loop depends on an atomic or volatile read, and may be waiting for another work-item"};
      if (const Function* callee = called_subroutine(instruction);
          callee && !summary_of(*callee).has_wide_form)
        return {instruction.getDebugLoc(), "it calls a function that cannot run in lanes"};
      const bool joins_components =
          isa<PHINode>(instruction) && !is_scalar(instruction.getType()) && !shapes.is_uniform(&instruction);
      if (!has_wide_type(instruction) || joins_components)
        return {instruction.getDebugLoc(),
                "a struct or vector is used in a way that cannot be split into scalars"};
    }
  }
  return {};
}

}  // namespace kl::cpu
