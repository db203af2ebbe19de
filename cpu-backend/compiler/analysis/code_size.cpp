#include "cpu-backend/compiler/analysis/code_size.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace kl::cpu {

unsigned registers_for(const Type& type, const TargetTraits& target) {
  unsigned registers = 0;
  if (type.isStructTy()) {
    for (const Type* member : type.subtypes()) registers += registers_for(*member, target);
  } else if (const auto* vector = dyn_cast<FixedVectorType>(&type)) {
    unsigned bits = type.isPtrOrPtrVectorTy() ? 64 : type.getScalarSizeInBits();
    if (bits == 1 && !target.mask_registers) bits = 32;
    registers = divideCeil(vector->getNumElements() * bits, 8 * target.vector_bytes);
  }
  return std::max(registers, 1U);
}

unsigned code_size(const BasicBlock& block, const TargetTraits& target) {
  unsigned size = 0;
  for (const Instruction& instruction : block) {
    if (isa<InsertElementInst, ExtractElementInst, InsertValueInst, ExtractValueInst>(instruction))
      ++size;
    else if (!isa<BitCastInst, FreezeInst, AllocaInst>(instruction))
      size += registers_for(
          *(isa<StoreInst>(instruction) ? instruction.getOperand(0) : &instruction)->getType(), target);
  }
  return size;
}

unsigned code_size(const Function& function, const TargetTraits& target) {
  unsigned size = 0;
  for (const BasicBlock& block : function) size += code_size(block, target);
  return size;
}

unsigned code_shares(const Module& module, const TargetTraits& target) {
  // A thread takes about 3 ms to start, and to read its code.
  constexpr unsigned size_for_two = 900;
  constexpr unsigned size_for_four = 6000;
  unsigned size = 0;
  for (const Function& function : module) size += code_size(function, target);
  return size >= size_for_four ? 4 : size >= size_for_two ? 2 : 1;
}

}  // namespace kl::cpu
