#include "cpu-backend/watch/code/instrument.h"

#include <llvm/Analysis/CFG.h>

#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/watch/code/atomic_order.h"
#include "cpu-backend/watch/code/flatten.h"
#include "cpu-backend/watch/code/marks.h"
#include "cpu-backend/watch/code/objects.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

/// The front end lowers a wide vector's alignment to this, since the processor needs no more. A GPU does.
constexpr unsigned lowered_alignment = 8;
constexpr unsigned sampler_address_mode = 0xe;

Value* is_nan(IRBuilder<>& b, Value* number) {
  Value* lanes = b.CreateFCmpUNO(number, number);
  return lanes->getType()->isVectorTy() ? b.CreateOrReduce(lanes) : lanes;
}

/// Whether `array` at `base` is a row or a member of something larger. Row 0 is let off, since programs walk
/// whole arrays through it. The step to a first member is left out of the IR.
bool is_part(const Value& base, const Type* array) {
  const Type* type = nullptr;
  if (const auto* step = dyn_cast<GEPOperator>(&base)) {
    type = step->getResultElementType();
    if (type == array) return !step->hasAllZeroIndices() || step->getSourceElementType()->isStructTy();
  } else if (const auto* variable = dyn_cast<AllocaInst>(&base)) {
    type = variable->getAllocatedType();
  } else if (const auto* global = dyn_cast<GlobalVariable>(&base)) {
    type = global->getValueType();
  }
  for (; type && type->isAggregateType() && type->getNumContainedTypes() > 0;
       type = type->getContainedType(0))
    if (type->getContainedType(0) == array) return type->isStructTy();
  return false;
}

class Instrumenter {
public:
  explicit Instrumenter(Draft& draft)
      : draft_(draft), marks_(draft), order_(draft.function), b_(draft.function.getContext()) {}

  void run() {
    SmallVector<Instruction*> original;
    for (BasicBlock* block : ReversePostOrderTraversal(&draft_.function))
      append_range(original, make_pointer_range(*block));
    for (const Instruction* instruction : original) {
      if (guards_atomic(*instruction)) guards_.insert(instruction);
    }
    for (Instruction* instruction : original) visit(*instruction);
    marks_.finish();
    for (Instruction* instruction : replaced_) instruction->eraseFromParent();
  }

private:
  void visit(Instruction& instruction) {
    b_.SetInsertPoint(&instruction);
    Value* address = accessed_address(instruction);
    // What is read straight from a parameter is the argument block or the port.
    if (address && isa<Argument>(getUnderlyingObject(address))) return;
    if (address) return watch_access(instruction, *address);
    marks_.visit(instruction);
    const StringRef callee = callee_name(instruction);
    if (auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
      watch_transfer(*transfer);
    } else if (instruction.isLifetimeStartOrEnd()) {
      watch_lifetime(cast<IntrinsicInst>(instruction));
    } else if (callee.starts_with("read_image") || callee.starts_with("write_image")) {
      watch_image(cast<CallInst>(instruction), callee.starts_with("write"));
    } else if (isa<SwitchInst>(instruction) ||
               (isa<BranchInst>(instruction) && instruction.getNumOperands() > 1)) {
      if (!marks_.pass_on_choice(instruction))
        require_unmarked(instruction, *instruction.getOperand(0), Action::branch);
    } else if (callee == meeting_name) {
      watch_meeting(instruction);
    } else if (draft_.use == Use::check && instruction.getType()->isFPOrFPVectorTy() &&
               isa<BinaryOperator, CallInst>(instruction)) {
      watch_arithmetic(instruction);
    }
  }

  std::uint32_t add_access(Instruction& instruction, const Value& address, Site site) {
    site.place = place_of(instruction);
    site.is_aware = !site.changes && (instruction.isVolatile() || guards_.contains(&instruction));
    site.is_released = order_.may_be_released(instruction);
    site.is_acquiring = order_.may_have_acquired(instruction);
    if (const auto joined = draft_.joined_sizes.find(&instruction); joined != draft_.joined_sizes.end())
      site.joined_size = joined->second;
    note_reach(draft_, address, site);
    return draft_.add_site(std::move(site));
  }

  Site describe(Type* type, Align alignment) const {
    const std::uint64_t size = draft_.function.getDataLayout().getTypeStoreSize(type);
    if (size > max_value_bytes || lanes_of(type) > max_lanes)
      throw CompileError("the kernel moves a value that is too wide to watch");
    const bool is_lowered = type->isVectorTy() && alignment == lowered_alignment &&
                            type->getScalarSizeInBits() < 8 * lowered_alignment;
    return {.is_real = type->isFPOrFPVectorTy(),
            .lanes = static_cast<std::uint8_t>(size % lanes_of(type) == 0 ? lanes_of(type) : 1),
            .size = static_cast<std::uint32_t>(size),
            .alignment = static_cast<std::uint32_t>(is_lowered ? PowerOf2Ceil(size) : alignment.value())};
  }

  void watch_access(Instruction& access, Value& address) {
    require_unmarked(access, address, Action::address);
    if (draft_.use == Use::check) watch_indices(access, address);
    b_.SetInsertPoint(&access);
    if (access.isAtomic()) return watch_atomic(access, address);
    Site site = describe(getLoadStoreType(&access), getLoadStoreAlignment(&access));
    Value* marks = draft_.field(b_, offsetof(Port, marks));
    if (auto* store = dyn_cast<StoreInst>(&access)) {
      Value& value = *store->getValueOperand();
      site.action = Action::write;
      site.changes = true;
      site.has_marks = marks_.may_be_marked(value);
      if (site.has_marks) b_.CreateAlignedStore(marks_.of(value), marks, Align(alignof(Mark)));
      b_.CreateAlignedStore(&value, draft_.field(b_, offsetof(Port, value)), Align(1));
      draft_.call_hook(b_, offsetof(Port, write), add_access(access, address, site), &address);
      replaced_.push_back(store);
      return;
    }
    if (access.use_empty()) {
      site.place = place_of(access);
      draft_.call_hook(b_, offsetof(Port, probe), draft_.add_site(site), &address);
      replaced_.push_back(&access);
      return;
    }
    site.has_marks = marks_.may_be_marked(access);
    access.setOperand(0, draft_.call_hook(b_, offsetof(Port, read), add_access(access, address, site),
                                          &address, b_.getPtrTy()));
    cast<LoadInst>(access).setAlignment(Align(1));
    access.dropUnknownNonDebugMetadata();
    if (site.has_marks)
      marks_.set(access,
                 b_.CreateAlignedLoad(marks_.type_for(access.getType()), marks, Align(alignof(Mark))));
  }

  void watch_atomic(Instruction& access, Value& address) {
    const auto* modify = dyn_cast<AtomicRMWInst>(&access);
    const bool stores = isa<StoreInst>(access);
    Value* operand = isa<LoadInst>(access) ? &access : access.getOperand(stores ? 0 : 1);
    if (operand != &access) require_unmarked(access, *operand, Action::atomic);
    b_.SetInsertPoint(&access);
    Site site = describe(operand->getType(), Align(operand->getType()->getScalarSizeInBits() / 8));
    site.action = Action::atomic;
    site.changes = operand != &access;
    site.compares = isa<AtomicCmpXchgInst>(access);
    site.replaces = stores || (modify && modify->getOperation() == AtomicRMWInst::Xchg);
    access.setOperand(stores, draft_.call_hook(b_, offsetof(Port, atomic), add_access(access, address, site),
                                               &address, b_.getPtrTy()));
    access.dropUnknownNonDebugMetadata();
  }

  void watch_transfer(MemIntrinsic& transfer) {
    const auto* length = dyn_cast<ConstantInt>(transfer.getLength());
    const auto site_for = [&](Value* address, MaybeAlign alignment, bool writes) {
      require_unmarked(transfer, *address, Action::address);
      b_.SetInsertPoint(&transfer);
      const std::uint64_t whole =
          MinAlign(alignment.valueOrOne().value(), length ? length->getZExtValue() : 1);
      return Site{.action = writes ? Action::write : Action::read,
                  .changes = writes,
                  .alignment = static_cast<std::uint32_t>(whole)};
    };
    Value* to = transfer.getRawDest();
    const Site write = site_for(to, transfer.getDestAlign(), true);
    if (auto* copy = dyn_cast<MemTransferInst>(&transfer)) {
      Value* from = copy->getRawSource();
      const std::uint32_t read = add_access(transfer, *from, site_for(from, copy->getSourceAlign(), false));
      add_access(transfer, *to, write);
      draft_.call_hook(b_, offsetof(Port, copy), read, {to, from, transfer.getLength()});
    } else {
      draft_.call_hook(b_, offsetof(Port, fill), add_access(transfer, *to, write),
                       {to, cast<MemSetInst>(transfer).getValue(), transfer.getLength()});
    }
    replaced_.push_back(&transfer);
  }

  void watch_lifetime(IntrinsicInst& marker) {
    const auto object = find(draft_.objects, marker.getArgOperand(marker.arg_size() - 1));
    if (draft_.tracks_marks() && marker.getIntrinsicID() == Intrinsic::lifetime_start &&
        object != draft_.objects.end())
      draft_.call_hook(b_, offsetof(Port, forget), object - draft_.objects.begin());
    replaced_.push_back(&marker);
  }

  void watch_meeting(Instruction& call) {
    const bool starts_copy = call.getOperand(0) == b_.getTrue();
    const std::uint32_t site =
        draft_.add_site({.action = starts_copy ? Action::write : Action::barrier, .place = place_of(call)});
    draft_.call_hook(b_, offsetof(Port, meet), site, call.getOperand(1));
    draft_.tables.has_meetings = true;
    replaced_.push_back(&call);
  }

  /// Stores up to four numbers in a member of the port's `Pixel`.
  void store_numbers(Value* numbers, bool is_signed, std::size_t member) {
    Type* doubles = numbers->getType()->getWithNewType(b_.getDoubleTy());
    Value* field = draft_.field(b_, offsetof(Port, value) + member);
    b_.CreateAlignedStore(Constant::getNullValue(FixedVectorType::get(b_.getDoubleTy(), 4)), field, Align(1));
    b_.CreateAlignedStore(
        b_.CreateCast(CastInst::getCastOpcode(numbers, is_signed, doubles, true), numbers, doubles), field,
        Align(1));
  }

  /// A sampler that clamps or repeats makes any coordinate valid, and so does interpolation.
  void watch_image(CallInst& call, bool writes) {
    const bool has_sampler = !writes && call.arg_size() == 3;
    Value* at = call.getArgOperand(has_sampler ? 2 : 1);
    Value* colour = writes ? call.getArgOperand(2) : &call;
    const Site site{.action = writes ? Action::write : Action::read,
                    .changes = writes,
                    .has_marks = writes && marks_.may_be_marked(*colour),
                    .is_real = colour->getType()->isFPOrFPVectorTy(),
                    .lanes = static_cast<std::uint8_t>(std::min(lanes_of(at->getType()), 3U))};
    b_.SetInsertPoint(call.getNextNode());
    store_numbers(at, true, offsetof(Pixel, at));
    store_numbers(colour, !callee_name(call).ends_with("ui"), offsetof(Pixel, colour));
    if (site.has_marks)
      b_.CreateAlignedStore(marks_.of(*colour), draft_.field(b_, offsetof(Port, marks)),
                            Align(alignof(Mark)));
    Value* is_bounded = b_.getInt1(at->getType()->isIntOrIntVectorTy());
    if (has_sampler)
      is_bounded = b_.CreateAnd(is_bounded,
                                b_.CreateIsNull(b_.CreateAnd(call.getArgOperand(1), sampler_address_mode)));
    Value* image = call.getArgOperand(0);
    draft_.call_hook(b_, offsetof(Port, image), add_access(call, *image, site), {image, is_bounded});
  }

  /// An index can leave a row or a member and stay inside the object. An array of one is let off, since it
  /// stands for an open end.
  void watch_indices(Instruction& access, Value& address) {
    for (auto* step = dyn_cast<GetElementPtrInst>(&address); step;
         step = dyn_cast<GetElementPtrInst>(step->getPointerOperand())) {
      const auto* array = dyn_cast<ArrayType>(step->getSourceElementType());
      if (!array || step->getNumIndices() != 2 || array->getNumElements() < 2) continue;
      if (!is_part(*step->getPointerOperand(), array)) continue;
      // `&row[0]` and `&row[n]` may be the start of further arithmetic.
      if (step != &address && !array->getElementType()->isAggregateType()) continue;
      b_.SetInsertPoint(&access);
      Value* index = b_.CreateSExt(step->getOperand(2), b_.getInt64Ty());
      Value* count = b_.getInt64(array->getNumElements());
      Value* is_outside = b_.CreateICmpUGE(index, count);
      if (is_outside == b_.getFalse()) continue;
      const std::uint32_t site = draft_.add_site(
          {.action = isa<LoadInst>(access) ? Action::read : Action::write, .place = place_of(access)});
      b_.SetInsertPoint(rarely(is_outside, &access));
      draft_.call_hook(b_, offsetof(Port, overrun), site, {&address, index, count});
    }
  }

  void watch_arithmetic(Instruction& operation) {
    const auto is_real = [](const Value* operand) { return operand->getType()->isFPOrFPVectorTy(); };
    if (none_of(operation.operands(), is_real)) return;
    Instruction* next = operation.getNextNode();
    b_.SetInsertPoint(next);
    Instruction* found = rarely(is_nan(b_, &operation), next);
    b_.SetInsertPoint(found);
    Value* is_passed_on = b_.getFalse();
    for (Value* operand : make_filter_range(operation.operands(), is_real))
      is_passed_on = b_.CreateOr(is_nan(b_, operand), is_passed_on);
    b_.SetInsertPoint(rarely(b_.CreateNot(is_passed_on), found));
    draft_.call_hook(b_, offsetof(Port, make_nan),
                     draft_.add_site({.action = Action::arithmetic, .place = place_of(operation)}));
  }

  void require_unmarked(Instruction& user, Value& value, Action action) {
    if (!marks_.may_be_marked(value)) return;
    const std::uint32_t site = draft_.add_site({.action = action, .place = place_of(user)});
    b_.SetInsertPoint(&user);
    Value* mark = marks_.any_of(b_, value);
    b_.SetInsertPoint(rarely(b_.CreateIsNotNull(mark), &user));
    draft_.call_hook(b_, offsetof(Port, use_marked), site, mark);
  }

  Draft& draft_;
  Marks marks_;
  const AtomicOrder order_;
  DenseSet<const Instruction*> guards_;
  IRBuilder<> b_;
  SmallVector<Instruction*> replaced_;
};

/// Whether a person who steps through the source expects to stop for it.
bool is_visible(const Instruction& instruction) {
  const auto* branch = dyn_cast<BranchInst>(&instruction);
  if (isa<PHINode, AllocaInst, ReturnInst>(instruction) || instruction.isLifetimeStartOrEnd() ||
      (branch && branch->isUnconditional()))
    return false;
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

}  // namespace

void instrument(Draft& draft) {
  // A faulty kernel breaks what these flags promise, and the tests must see that happen.
  for (Instruction& instruction : make_early_inc_range(instructions(draft.function))) {
    instruction.dropPoisonGeneratingAnnotations();
    if (isa<NoAliasScopeDeclInst, AssumeInst>(instruction)) instruction.eraseFromParent();
  }
  Instrumenter(draft).run();
}

void announce_lines(Draft& draft) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(draft.function, back_edges);
  for (BasicBlock& block : draft.function) {
    bool is_repeat = is_contained(make_second_range(back_edges), &block);
    const DILocation* last = nullptr;
    for (Instruction& instruction : block) {
      if (!is_visible(instruction)) continue;
      const DILocation* at = instruction.getDebugLoc();
      if (last && last->getLine() == at->getLine() && last->getFile() == at->getFile()) continue;
      last = at;
      IRBuilder<> b(&instruction);
      draft.call_hook(b, offsetof(Port, line), draft.tables.lines.size(),
                      b.getInt1(std::exchange(is_repeat, false)));
      draft.tables.lines.push_back(place_of(instruction));
    }
  }
}

void bind_work_item(Draft& draft) {
  for (Instruction& call : make_early_inc_range(instructions(draft.function))) {
    const StringRef name = callee_name(call);
    const std::size_t offset = StringSwitch<std::size_t>(name)
                                   .Case("get_work_dim", offsetof(Port, dimensions))
                                   .Case("get_max_sub_group_size", offsetof(Port, sub_group_size))
                                   .Case("get_sub_group_id", offsetof(Port, sub_group_id))
                                   .Case("get_sub_group_local_id", offsetof(Port, sub_group_local_id))
                                   .Case("get_global_id", offsetof(Port, global_id))
                                   .Case("get_local_id", offsetof(Port, local_id))
                                   .Case("get_group_id", offsetof(Port, group_id))
                                   .Case("get_global_size", offsetof(Port, global_size))
                                   .Case("get_local_size", offsetof(Port, local_size))
                                   .Case("get_enqueued_local_size", offsetof(Port, enqueued_local_size))
                                   .Case("get_num_groups", offsetof(Port, group_count))
                                   .Case("get_global_offset", offsetof(Port, global_offset))
                                   .Default(0);
    if (offset == 0) continue;
    IRBuilder<> b(&call);
    Value* field = draft.field(b, offset);
    Value* result = nullptr;
    if (cast<CallInst>(call).arg_empty()) {
      result = b.CreateLoad(call.getType(), field);
    } else {
      Value* exists = b.CreateICmpULT(call.getOperand(0), b.getInt32(3));
      Value* axis = b.CreateSelect(exists, call.getOperand(0), b.getInt32(0));
      result = b.CreateSelect(exists, b.CreateLoad(b.getInt64Ty(), b.CreateGEP(b.getInt64Ty(), field, axis)),
                              b.getInt64(name.ends_with("_size") || name.ends_with("_groups")));
    }
    call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }
}

}  // namespace kl::cpu::watch
