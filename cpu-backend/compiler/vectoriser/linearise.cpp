#include "cpu-backend/compiler/vectoriser/linearise.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/SaveAndRestore.h>

#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/waiting.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/vectoriser/lane_loop.h"
#include "cpu-backend/compiler/vectoriser/lane_patterns.h"
#include "cpu-backend/compiler/vectoriser/shape_checker.h"
#include "cpu-backend/compiler/vectoriser/wide_access.h"
#include "cpu-backend/compiler/vectoriser/wide_atomic.h"
#include "cpu-backend/compiler/vectoriser/widen.h"

using namespace llvm;

namespace kl::cpu {
namespace {

using Node = ControlTree::Node;
using Variables = SmallVector<AllocaInst*, 4>;

/// How many instructions, times registers per value, may be emitted a second time without a mask.
constexpr unsigned copy_budget = 2000;
/// Outside loops, a copy pays only where accesses are at least this frequent.
constexpr unsigned instructions_per_access = 25;
constexpr unsigned least_joined_scatters = 3;

/// What an all-on copy of a subtree would cost, and what it would gain.
struct CopyValue {
  bool counts_blends = false;
  unsigned size = 0;
  unsigned accesses = 0;  ///< that would lose their mask
  bool in_loop = false;

  void add(const Shapes& shapes, const Node& node, bool same_mask, bool looping) {
    size += node.block->size();
    const bool inside = same_mask && !node.divergent_loop;
    for (const Instruction& instruction : *node.block) {
      const Value* address = accessed_address(instruction);
      if (!inside || !address || shapes.is_uniform(address)) continue;
      // A load of the thread's own memory needs no mask, and a store to it only a blend.
      const bool is_cheap =
          !shapes.stride(address).is_varying() && is_thread_owned(*address, *node.block->getParent());
      if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(&instruction)->isVectorTy())
        ++accesses;
      else if (is_cheap && (isa<LoadInst>(instruction) || !counts_blends))
        continue;
      ++accesses;
      in_loop |= looping || node.loop;
    }
    for (const Node* child : node.children)
      add(shapes, *child, inside && !child->masked(), looping || node.loop);
    for (const Node* child : node.after) add(shapes, *child, same_mask && !child->masked(), looping);
  }
};

class Lineariser {
public:
  explicit Lineariser(WideBuilder& b, AllocaInst* results = nullptr) : b_(b), results_(results) {
    if (b.context.options.check) checker_.emplace(b);
  }

  void emit(const Node& node, const Mask& mask) {
    if (!node.loop) {
      emit_block(node, mask);
      return;
    }
    open(node.after, mask);
    if (!node.divergent_loop) {
      continue_at(b_.new_block(node.block->getName()));
      targets_[node.block] = {b_.GetInsertBlock(), &mask};
      emit_block(node, mask);
    } else if (is_float_retry(*node.loop)) {
      emit_loop_by_turns(node, mask);
    } else {
      emit_divergent_loop(node, mask);
    }
    run(node.after, mask);
  }

  /// Goes on in `block`, from the current place if that can be reached.
  void continue_at(BasicBlock* block) {
    if (reachable()) b_.CreateBr(block);
    b_.SetInsertPoint(block);
  }

private:
  /// How an edge reaches a block.
  struct Target {
    BasicBlock* label = nullptr;
    const Mask* scope = nullptr;  ///< its parent's lanes: an edge that carries them all can simply jump
    Variables due;                ///< collects the lanes of other edges, unless they all come anyway
  };

  bool reachable() const { return b_.GetInsertBlock() != nullptr; }

  void emit_divergent_loop(const Node& node, const Mask& mask) {
    BasicBlock* header = b_.new_block(node.block->getName());
    const Variables live = new_mask();
    store(live, mask);
    continue_at(header);
    const Mask iteration = load(live);
    clear(live);
    targets_[node.block] = {header, nullptr, live};
    const SaveAndRestore no_copies(may_copy_, false);
    emit_block(node, iteration);
    BasicBlock* done = b_.new_block("drained");
    if (reachable()) b_.CreateCondBr(any(load(live)), header, done);
    b_.SetInsertPoint(done);
  }

  /// Runs a divergent loop to its end for one lane after another. Such a loop rules out several rows.
  void emit_loop_by_turns(const Node& node, const Mask& mask) {
    SmallVector<std::pair<AllocaInst*, Value*>> starts;
    for (PHINode& phi : node.block->phis())
      for (AllocaInst* variable : variables_of(phi))
        starts.emplace_back(variable, b_.CreateLoad(variable->getAllocatedType(), variable));
    Value* all_lanes = b_.mask_bits(mask.is_full() ? b_.full_mask() : mask.rows.front());
    AllocaInst* left = b_.variable(all_lanes->getType());
    b_.CreateStore(all_lanes, left);
    BasicBlock* turn = b_.new_block("turn");
    continue_at(turn);
    Value* lanes = b_.CreateLoad(all_lanes->getType(), left);
    Value* first = b_.CreateAnd(lanes, b_.CreateNeg(lanes));
    b_.CreateStore(b_.CreateXor(lanes, first), left);
    for (const auto& [variable, value] : starts) b_.CreateStore(value, variable);
    emit_divergent_loop(node, {{b_.CreateBitCast(first, b_.full_mask()->getType())}});
    BasicBlock* done = b_.new_block("turns.done");
    b_.CreateCondBr(b_.CreateICmpNE(lanes, first), turn, done);
    b_.SetInsertPoint(done);
  }

  void emit_block(const Node& node, const Mask& mask) {
    for (PHINode& phi : node.block->phis())
      for (const auto [row, variable] : enumerate(variables_of(phi)))
        b_.define(&phi, row, b_.CreateLoad(variable->getAllocatedType(), variable, phi.getName()));
    if (checker_) checker_->on_block(node, mask);
    open(node.children, mask);
    const bool joins_scatters = !mask.is_full() && b_.lanes.rows == 1 && !b_.target.quick_gathers;
    SmallVector<Instruction*> scatters;
    PatternStores patterns(b_, mask);
    for (Instruction& instruction : make_range(node.block->getFirstNonPHIIt(), node.block->end())) {
      const bool is_held = patterns.take(instruction);
      if (!is_held && b_.lanes.rows == 1 &&
          (is_scattered_update(b_, instruction) ||
           (joins_scatters && WideAccess::is_scatter(b_, instruction)))) {
        scatters.push_back(&instruction);
        continue;
      }
      if (instruction.mayReadOrWriteMemory() || instruction.isTerminator())
        emit_scatters(std::exchange(scatters, {}), mask);
      if (is_held) continue;
      b_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (auto* branch = dyn_cast<BranchInst>(&instruction)) emit_branch(*branch, mask);
      if (isa<ReturnInst>(instruction) && results_)
        b_.CreateStore(b_.wide(instruction.getOperand(0), 0), results_);
      if (instruction.isTerminator()) break;
      widen(b_, instruction, mask);
      if (checker_) checker_->on_instruction(instruction, mask);
    }
    run(node.children, mask);
  }

  /// Several share one loop over the lanes, whose end is then mispredicted only once.
  void emit_scatters(ArrayRef<Instruction*> stores, const Mask& mask) {
    const bool share_loop =
        stores.size() >= least_joined_scatters || count_if(stores, IsaPred<AtomicRMWInst>) > 1;
    if (share_loop) emit_store_loop(b_, stores, {.mask = mask.is_full() ? nullptr : mask.rows.front()});
    for (Instruction* store : stores) {
      b_.SetCurrentDebugLocation(store->getDebugLoc());
      if (!share_loop)
        widen(b_, *store, mask);
      else if (isa<StoreInst>(store))
        WideAccess::remark_on_scatter(b_, *store);
      if (checker_) checker_->on_instruction(*store, mask);
    }
  }

  /// Prepares for edges to `nodes`.
  void open(ArrayRef<Node*> nodes, const Mask& scope) {
    for (const Node* node : nodes) {
      Target& target = targets_[node->block] = {b_.new_block(node->block->getName()), &scope};
      if (node->masked()) clear(target.due = new_mask());
      for (PHINode& phi : node->block->phis())
        for (AllocaInst* variable : variables_of(phi))
          b_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
    }
  }

  /// Code falls through from one sibling to the next. One that only whole masks reach is jumped to instead.
  void run(ArrayRef<Node*> nodes, const Mask& scope) {
    for (const Node* node : nodes) {
      const Target target = targets_[node->block];
      if (node->certain) {
        continue_at(target.label);
        emit(*node, scope);
        continue;
      }
      BasicBlock* next = b_.new_block("next");
      if (node->split) {
        continue_at(target.label);
        emit_if_due(*node, load(target.due), next);
      } else {
        if (reachable()) b_.CreateBr(next);
        b_.SetInsertPoint(target.label);
        emit(*node, scope);
      }
      continue_at(next);
    }
  }

  void emit_if_due(const Node& node, const Mask& due, BasicBlock* next) {
    MDBuilder weights(b_.getContext());
    const bool copies = takes_copy(node);
    if (copies) {
      BasicBlock* all_on = b_.new_block("all");
      BasicBlock* some_off = b_.new_block("not.all");
      b_.CreateCondBr(b_.all(b_.CreateAnd(due.rows)), all_on, some_off, weights.createBranchWeights(7, 1));
      b_.SetInsertPoint(all_on);
      emit(node, Mask{});
      if (reachable()) b_.CreateBr(next);
      b_.SetInsertPoint(some_off);
    }
    BasicBlock* some_on = b_.new_block("some");
    b_.CreateCondBr(any(due), some_on, next,
                    is_cold(*node.block) ? weights.createUnlikelyBranchWeights() : nullptr);
    b_.SetInsertPoint(some_on);
    const SaveAndRestore no_more(may_copy_, may_copy_ && !copies);
    emit(node, due);
  }

  bool is_guarded_by_ids(const BasicBlock& block) const {
    const BasicBlock* guard = block.getSinglePredecessor();
    const auto* test = guard ? dyn_cast<ICmpInst>(guard->getTerminator()->getOperand(0)) : nullptr;
    return test && none_of(test->operands(), [&](const Value* side) { return b_.is_varying(side); });
  }

  bool takes_copy(const Node& node) {
    if (!may_copy_ || is_cold(*node.block)) return false;
    // Whether all lanes are on is hard to predict if the data decide, which costs more than blends do.
    CopyValue value{!b_.target.mask_registers && is_guarded_by_ids(*node.block)};
    value.add(b_.shapes, node, true, false);
    const unsigned cost = value.size * divideCeil(b_.lanes.count(), b_.target.lanes());
    const bool gains =
        value.in_loop || (value.accesses > 1 && value.size < instructions_per_access * value.accesses);
    if (!gains || cost > budget_) return false;
    budget_ -= cost;
    return true;
  }

  void emit_branch(BranchInst& branch, const Mask& mask) {
    if (branch.isUnconditional()) {
      take_edge(branch, 0, mask);
    } else if (b_.shapes.diverges(branch)) {
      std::array<Mask, 2> ways;
      for (unsigned row = 0; row < b_.lanes.rows; ++row) {
        // A lane that is off may hold poison.
        Value* holds = b_.CreateFreeze(b_.wide(branch.getCondition(), row));
        for (Mask& way : ways) {
          way.rows.push_back(mask.is_full() ? holds : b_.CreateAnd(mask.rows[row], holds));
          holds = b_.CreateNot(holds);
        }
      }
      for (unsigned way = 0; way < 2; ++way) take_edge(branch, way, ways[way]);
    } else {
      const std::array edges{b_.new_block("yes"), b_.new_block("no")};
      b_.CreateCondBr(b_.form(branch.getCondition(), 0), edges[0], edges[1], &branch)
          ->setMetadata(LLVMContext::MD_loop, nullptr);
      BasicBlock* next = b_.new_block("next");
      for (unsigned way = 0; way < 2; ++way) {
        b_.SetInsertPoint(edges[way]);
        take_edge(branch, way, mask);
        if (reachable()) b_.CreateBr(next);
      }
      b_.SetInsertPoint(next);
    }
  }

  void take_edge(BranchInst& branch, unsigned way, const Mask& lanes) {
    BasicBlock* block = branch.getSuccessor(way);
    if (checker_) checker_->on_edge(*branch.getParent(), *block, lanes);
    const Target& target = targets_[block];
    const bool whole = &lanes == target.scope;
    const bool blends = !whole && !lanes.is_full() && b_.shapes.control()[block].divergent_join;
    BasicBlock* passed = blends && is_costly_exit(branch, *block) ? b_.new_block("passed") : nullptr;
    if (passed) {
      BasicBlock* leaving = b_.new_block("leaving");
      b_.CreateCondBr(any(lanes), leaving, passed, MDBuilder(b_.getContext()).createBranchWeights(1, 7));
      b_.SetInsertPoint(leaving);
    }
    for (PHINode& phi : block->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(branch.getParent());
      for (const auto [row, variable] : enumerate(variables_of(phi))) {
        Value* value = b_.is_varying(&phi) ? b_.wide(incoming, row) : b_.form(incoming, row);
        if (blends) value = blend(lanes.rows[row], value, b_.CreateLoad(value->getType(), variable));
        b_.CreateStore(value, variable);
      }
    }
    if (passed) continue_at(passed);
    for (const auto [row, variable] : enumerate(target.due)) {
      Value* earlier = b_.CreateLoad(variable->getAllocatedType(), variable);
      b_.CreateStore(lanes.is_full() ? b_.full_mask() : b_.CreateOr(earlier, lanes.rows[row]), variable);
    }
    if (!whole) return;
    b_.CreateBr(target.label);
    b_.ClearInsertionPoint();
  }

  /// Whether so many values leave a loop for `exit` that iterations which no lane leaves should skip their
  /// blends.
  bool is_costly_exit(const BranchInst& branch, const BasicBlock& exit) const {
    const Loop* loop = b_.shapes.control().loops().getLoopFor(branch.getParent());
    if (!loop || loop->contains(&exit)) return false;
    const unsigned registers = range_size(exit.phis()) * divideCeil(b_.lanes.count(), b_.target.lanes());
    return registers >= b_.target.registers * 3 / 4;
  }

  Value* blend(Value* mask, Value* chosen, Value* others) {
    if (!chosen->getType()->isStructTy()) return b_.CreateSelect(mask, chosen, others);
    for (unsigned i = 0; i < chosen->getType()->getStructNumElements(); ++i)
      others = b_.CreateInsertValue(
          others, blend(mask, b_.CreateExtractValue(chosen, i), b_.CreateExtractValue(others, i)), i);
    return others;
  }

  Variables variables_of(const PHINode& phi) {
    Variables& variables = phis_[&phi];
    while (variables.size() < b_.row_count(&phi))
      variables.push_back(b_.variable(b_.is_varying(&phi) ? b_.wide_type(phi.getType()) : phi.getType()));
    return variables;
  }

  Variables new_mask() {
    Variables variables(b_.lanes.rows);
    for (AllocaInst*& variable : variables) variable = b_.variable(b_.full_mask()->getType());
    return variables;
  }

  void clear(const Variables& mask) {
    for (AllocaInst* variable : mask)
      b_.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
  }

  void store(const Variables& variables, const Mask& mask) {
    for (const auto [row, variable] : enumerate(variables))
      b_.CreateStore(mask.is_full() ? b_.full_mask() : mask.rows[row], variable);
  }

  Mask load(const Variables& variables) {
    Mask mask;
    for (AllocaInst* variable : variables)
      mask.rows.push_back(b_.CreateLoad(variable->getAllocatedType(), variable, "mask"));
    return mask;
  }

  Value* any(const Mask& mask) { return b_.any(b_.CreateOr(mask.rows)); }

  WideBuilder& b_;
  AllocaInst* results_;  ///< of a subroutine that has any
  std::optional<ShapeChecker> checker_;
  DenseMap<const BasicBlock*, Target> targets_;
  DenseMap<const PHINode*, Variables> phis_;
  bool may_copy_ = true;
  unsigned budget_ = copy_budget;
};

}  // namespace

void emit_wide_region(WideBuilder& b) {
  Lineariser lineariser(b);
  lineariser.emit(b.shapes.control().root(), Mask{});
  lineariser.continue_at(b.new_block("region.end"));
}

Value* emit_wide_subroutine(WideBuilder& b, const Mask& mask) {
  const Node& root = b.shapes.control().root();
  Type* type = root.block->getParent()->getReturnType();
  AllocaInst* results = type->isVoidTy() ? nullptr : b.variable(b.wide_type(type));
  Lineariser lineariser(b, results);
  lineariser.emit(root, mask);
  lineariser.continue_at(b.new_block("subroutine.end"));
  return results ? b.CreateLoad(results->getAllocatedType(), results) : nullptr;
}

}  // namespace kl::cpu
