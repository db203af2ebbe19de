#include "cpu-backend/compiler/analysis/bundles.h"

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <thread>

#include "cpu-backend/builtins/mangled_name.h"
#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

bool calls_barrier(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const auto name = call ? parse_mangled_name(call->getCalledOperand()->getName()) : std::nullopt;
  return name && name->name == "barrier";
}

/// Whether a constant hides a pointer to local memory in a value of another type.
bool hides_local_pointer(const Value* value) {
  const auto* expression = dyn_cast<ConstantExpr>(value);
  return expression && any_of(expression->operands(), [&](const Value* operand) {
           return (is_local_pointer(operand) && !is_local_pointer(expression)) ||
                  hides_local_pointer(operand);
         });
}

/// Whether every way in which `instruction` reaches local memory is an access within one element.
bool can_be_interleaved(const Instruction& instruction) {
  if (any_of(instruction.operands(), hides_local_pointer)) return false;
  const Value* address = accessed_address(instruction);
  if (!address) {
    const bool only_passes_on =
        isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst, FreezeInst>(instruction);
    return only_passes_on || none_of(instruction.operands(), is_local_pointer);
  }
  if (!is_local_pointer(address) || !isa<LoadInst, StoreInst>(instruction)) return true;
  // Code for GPUs marks local memory so where it relies on a group's work-items running in step.
  if (instruction.isVolatile()) return false;
  const std::uint64_t bytes = accessed_bytes(instruction);
  return isPowerOf2_64(bytes) && bytes <= sizeof(std::uint64_t) &&
         getLoadStoreAlignment(&instruction) >= bytes;
}

}  // namespace

bool has_small_groups(const Function& kernel, const LaunchContext& context) {
  const Specialisation& facts = context.facts;
  return context.options.optimise && volume(facts.local) <= Specialisation::small_group &&
         !is_contained(facts.remainders, true) && !has_sub_group_calls(kernel) &&
         any_of(instructions(kernel), calls_barrier);
}

unsigned choose_bundle(const LaunchContext& context) {
  const CodeOptions& options = context.options;
  const Specialisation& facts = context.facts;
  const unsigned lanes = context.target.traits().lanes();
  if (!options.vectorise) return 0;
  if (options.vector_width != 0) return std::max(lanes, options.vector_width);
  // Lanes would be idle, or cores.
  if (facts.global[0] && *facts.global[0] / facts.local[0] < lanes) return 0;
  const std::uint64_t cores = std::max(1U, std::thread::hardware_concurrency());
  return facts.work_items().value_or(UINT64_MAX) / volume(facts.local) >= lanes * cores ? lanes : 0;
}

bool can_share_vectors(Function& item) {
  CycleInfo cycles;
  cycles.compute(item);
  return all_of(instructions(item), [&](const Instruction& instruction) {
    // A group could be waiting for an earlier one, which in a bundle cannot run ahead.
    const Value* address = accessed_address(instruction);
    const bool may_wait = address && !is_local_pointer(address) &&
                          (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty() &&
                          cycles.getCycle(instruction.getParent());
    return !may_wait && !calls_waiting(instruction) && can_be_interleaved(instruction);
  });
}

SmallVector<Instruction*> local_accesses(Function& item) {
  SmallVector<Instruction*> accesses;
  for (Instruction& instruction : instructions(item))
    if (const Value* address = accessed_address(instruction); address && is_local_pointer(address))
      accesses.push_back(&instruction);
  return accesses;
}

}  // namespace kl::cpu
