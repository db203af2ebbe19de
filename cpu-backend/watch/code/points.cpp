#include "cpu-backend/watch/code/points.h"

#include <llvm/Analysis/CFG.h>

#include "cpu-backend/watch/code/atomic_order.h"
#include "cpu-backend/watch/code/exchanges.h"
#include "cpu-backend/watch/code/gpu_form.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

constexpr StringRef placeholder_name = "kl.point";
constexpr unsigned local_fence = 1, global_fence = 2, image_fence = 4;

void place(IRBuilder<>& b, Tables& tables, Point point) {
  if (!tables.points.empty()) {
    const auto attributes =
        AttributeList::get(b.getContext(), AttributeList::FunctionIndex,
                           {Attribute::NoMerge, Attribute::NoDuplicate, Attribute::NoUnwind});
    Module& module = *b.GetInsertBlock()->getModule();
    b.CreateCall(module.getOrInsertFunction(placeholder_name, attributes, b.getVoidTy(), b.getInt32Ty()),
                 b.getInt32(tables.points.size()));
  }
  tables.has_barriers |= point.kind == Point::Kind::barrier;
  tables.polls |= point.kind == Point::Kind::poll;
  tables.points.push_back(std::move(point));
}

/// Every block after its predecessors, and every loop in one piece, with its latch last.
void order_blocks(ArrayRef<BasicBlock*> blocks, const LoopInfo& loops, const Loop* loop,
                  SmallVectorImpl<BasicBlock*>& order) {
  for (BasicBlock* block : blocks) {
    const Loop* own = loops.getLoopFor(block);
    if (own == loop) {
      order.push_back(block);
    } else if (own && own->getParentLoop() == loop && own->getHeader() == block) {
      order_blocks(to_vector(make_filter_range(blocks, [&](BasicBlock* b) { return own->contains(b); })),
                   loops, own, order);
    }
  }
}

Point barrier_point(Draft& draft, const Instruction& barrier) {
  const auto* flags = dyn_cast<ConstantInt>(barrier.getOperand(0));
  const std::uint64_t fences = flags ? flags->getZExtValue() : local_fence | global_fence;
  return {.kind = Point::Kind::barrier,
          .fences_local = (fences & local_fence) != 0,
          .fences_global = (fences & (global_fence | image_fence)) != 0,
          .site = draft.add_site({.action = Action::barrier, .place = place_of(barrier)})};
}

void burn_fuel(Draft& draft, Instruction* before) {
  IRBuilder<> b(before);
  Value* field = draft.field(b, offsetof(Port, fuel));
  Value* left = b.CreateSub(b.CreateLoad(b.getInt64Ty(), field), b.getInt64(1));
  b.CreateStore(left, field);
  Instruction* empty = rarely(b.CreateIsNeg(left), before);
  b.SetInsertPoint(empty);
  Value* is_over = b.CreateIsNotNull(draft.call_hook(b, offsetof(Port, refuel), 0, {}, b.getInt64Ty()));
  ReplaceInstWithInst(SplitBlockAndInsertIfThen(is_over, empty, true), ReturnInst::Create(b.getContext()));
}

/// The uses that a value no longer reaches, now that the function can be entered in the middle.
void spill_crossing_values(Function& function) {
  const DominatorTree dominators(function);
  SmallVector<Instruction*> crossing;
  for (Instruction& value : instructions(function))
    if (any_of(value.uses(), [&](const llvm::Use& use) { return !dominators.dominates(&value, use); }))
      crossing.push_back(&value);
  for (Instruction* value : crossing) DemoteRegToStack(*value);
}

}  // namespace

void choose_points(Draft& draft) {
  Function& function = draft.function;
  draft.tables.has_exchanges = has_sub_group_calls(function);
  for (Instruction* barrier : to_vector(make_pointer_range(instructions(function))))
    if (callee_name(*barrier) == "barrier" || sub_group_operation(*barrier))
      SplitBlock(barrier->getParent(), barrier);

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<BasicBlock*> order;
  order_blocks(to_vector(ReversePostOrderTraversal(&function)), loops, nullptr, order);
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  const auto tops = DenseSet<const BasicBlock*>(from_range, make_second_range(back_edges));

  SmallVector<Instruction*> turns;
  for (BasicBlock* block : order) {
    Instruction* first = &*block->getFirstNonPHIIt();
    Point point;
    if (callee_name(*first) == "barrier") {
      point = barrier_point(draft, *first);
    } else if (sub_group_operation(*first)) {
      point = {.kind = Point::Kind::exchange, .exchange = route_through_port(draft, *first)};
      draft.tables.has_sub_group_barriers |= point.exchange.operation == SubGroupOperation::barrier;
    } else if (tops.contains(block)) {
      turns.push_back(block->getTerminator());
      const Loop* loop = loops.isLoopHeader(block) ? loops.getLoopFor(block) : nullptr;
      const auto waits = [](const BasicBlock* b) { return any_of(*b, observes_others); };
      if (loop ? any_of(loop->blocks(), waits) : any_of(order, waits)) point.kind = Point::Kind::poll;
    }
    if (draft.use == Use::profile) {
      point.work = count_work(draft, *block);
      point.branch = place_of(*block->getTerminator());
    } else if (point.kind == Point::Kind::block && block != order.front() && !draft.tables.has_exchanges) {
      continue;
    }
    IRBuilder<> b(first);
    const bool is_replaced = point.kind == Point::Kind::barrier || point.kind == Point::Kind::exchange;
    place(b, draft.tables, std::move(point));
    if (is_replaced) first->eraseFromParent();
  }
  for (Instruction* turn : turns) burn_fuel(draft, turn);
}

void make_resumable(Function& function, Tables& tables, ArrayRef<Constant*> held) {
  LLVMContext& context = function.getContext();
  IRBuilder<> b(context);
  Value* frame = function.getArg(2);
  Value* point = function.getArg(3);
  BasicBlock* start = &function.front();
  BasicBlock* entry = BasicBlock::Create(context, "entry", &function, start);
  b.SetInsertPoint(entry);
  SwitchInst* dispatch = b.CreateSwitch(b.CreateLoad(b.getInt32Ty(), point), start);
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (isa<AllocaInst>(instruction)) instruction->moveBefore(entry->begin());
    if (isa<ReturnInst>(instruction)) IRBuilder<>(instruction).CreateStore(b.getInt32(finished), point);
    if (callee_name(*instruction) != placeholder_name) continue;
    auto* number = cast<ConstantInt>(instruction->getOperand(0));
    BasicBlock* before = instruction->getParent();
    dispatch->addCase(number, before->splitBasicBlock(instruction));
    instruction->eraseFromParent();
    before->getTerminator()->eraseFromParent();
    b.SetInsertPoint(before);
    b.CreateStore(number, point);
    b.CreateRetVoid();
  }
  spill_crossing_values(function);

  for (Instruction& instruction : make_early_inc_range(*entry)) {
    auto* slot = dyn_cast<AllocaInst>(&instruction);
    if (!slot) continue;
    const std::uint64_t offset = alignTo(tables.frame_bytes, slot->getAlign());
    tables.frame_bytes = offset + slot->getAllocationSize(function.getDataLayout())->getFixedValue();
    for (llvm::Use& use : make_early_inc_range(slot->uses())) {
      auto* user = cast<Instruction>(use.getUser());
      auto* phi = dyn_cast<PHINode>(user);
      b.SetInsertPoint(phi ? dispatch : user);
      use.set(b.CreateConstGEP1_64(b.getInt8Ty(), frame, offset));
    }
    slot->eraseFromParent();
  }
  tables.frame_bytes = alignTo(tables.frame_bytes, frame_alignment);

  b.SetInsertPoint(BasicBlock::Create(context, "locate", &function));
  dispatch->addCase(b.getInt32(locate_objects), b.GetInsertBlock());
  for (const auto [index, variable] : enumerate(held))
    if (variable) b.CreateStore(variable, b.CreateConstGEP1_64(b.getPtrTy(), frame, index));
  b.CreateRetVoid();
}

}  // namespace kl::cpu::watch
