#include "cpu-backend/compiler/passes/unrolling.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

bool reads_table(const Value& value) {
  const auto* load = dyn_cast<LoadInst>(&value);
  const auto* table =
      load ? dyn_cast<GlobalVariable>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
  return table && table->isConstant() && table->hasDefinitiveInitializer();
}

}  // namespace

void mark_for_unroller(Loop& loop, StringRef request, std::optional<unsigned> count) {
  LLVMContext& context = loop.getHeader()->getContext();
  SmallVector<Metadata*> hint{MDString::get(context, request)};
  if (count) hint.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), *count)));
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll"},
                                                {MDNode::get(context, hint)}));
}

std::uint64_t body_size(const Loop& loop) {
  // What a barrier adds in loops over work-items, and in values kept for each.
  constexpr std::uint64_t barrier_size = 10;
  std::uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks())
    size += count_if(*block,
                     [](const Instruction& i) {
                       return !isa<PHINode, CastInst, BranchInst, GetElementPtrInst>(i);
                     }) +
            barrier_size * count_if(*block, is_barrier);
  return size;
}

bool follows_from_counters(const Value* value, const Loop& nest, SmallPtrSetImpl<const Value*>& seen) {
  if (isa<Constant>(value) || !seen.insert(value).second) return true;
  const auto* instruction = dyn_cast<Instruction>(value);
  const bool is_counter = isa<PHINode>(value) && any_of(nest.getLoopsInPreorder(), [&](const Loop* loop) {
                            return loop->getHeader() == instruction->getParent();
                          });
  return (is_counter || reads_table(*value) ||
          isa<BinaryOperator, CastInst, ICmpInst, GetElementPtrInst>(value)) &&
         all_of(instruction->operands(),
                [&](const Value* operand) { return follows_from_counters(operand, nest, seen); });
}

std::uint64_t unrolled_size(const Loop& loop, const Loop& nest, ScalarEvolution& evolution) {
  const SCEV* count = evolution.getBackedgeTakenCount(&loop);
  std::uint64_t trips = evolution.getSmallConstantMaxTripCount(&loop);
  if (isa<SCEVCouldNotCompute>(count) || SCEVExprContains(count, IsaPred<SCEVUnknown>)) {
    // As in a sorting network, whose inner loop halves what the outer one doubles.
    SmallPtrSet<const Value*, 8> seen;
    if (&loop == &nest || !loop.getExitingBlock() || !loop.getLatchCmpInst() ||
        !follows_from_counters(loop.getLatchCmpInst(), nest, seen))
      return 0;
    trips = evolution.getSmallConstantMaxTripCount(&nest);
  }
  std::uint64_t size = body_size(loop);
  for (const Loop* inner : loop) {
    const std::uint64_t unrolled = unrolled_size(*inner, nest, evolution);
    if (unrolled == 0) return 0;
    size = SaturatingAdd(size - body_size(*inner), unrolled);
  }
  return SaturatingMultiply<std::uint64_t>(size, trips);
}

void unroll_now(Loop& loop, const UnrollLoopOptions& options, LoopAnalyses& analyses) {
  auto& [dominators, loops, library_facts, library, assumptions, evolution] = analyses;
  if (!loop.isLoopSimplifyForm()) return;
  formLCSSARecursively(*loop.getOutermostLoop(), dominators, &loops, &evolution);
  const TargetTransformInfo costs(loop.getHeader()->getDataLayout());
  UnrollLoop(&loop, options, &loops, &evolution, &dominators, &assumptions, &costs, nullptr,
             /*PreserveLCSSA=*/true);
}

}  // namespace kl::cpu
