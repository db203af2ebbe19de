#include "cpu-backend/compiler/passes/build_entry.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "cpu-backend/compiler/ir/counted_loop.h"
#include "cpu-backend/compiler/ir/subroutine.h"
#include "cpu-backend/compiler/passes/generic_pointers.h"
#include "cpu-backend/compiler/passes/item_loops.h"
#include "cpu-backend/compiler/passes/privatise_local.h"
#include "cpu-backend/compiler/vectoriser/wide_call.h"

using namespace llvm;

namespace kl::cpu {
namespace {

enum EntryParam : std::uint8_t { args, geometry, scratch, first, last };

class EntryBuilder {
public:
  EntryBuilder(Regions& stage, const LaunchContext& context)
      : stage_(stage),
        context_(context),
        tiling_(stage.tiling),
        regions_(stage.list),
        b_(context.llvm_context) {}

  Entry build() {
    declare();
    b_.SetInsertPoint(block("entry"));
    for (const Argument& parameter : signature().args())
      arguments_.push_back(PoisonValue::get(parameter.getType()));
    lay_out_memory();
    read_arguments();
    read_geometry();
    note_bounds();
    loop_over_tiles();
    return {.module = std::move(stage_.module),
            .function = entry_,
            .layout = launch_layout(),
            .doubts = stage_.doubts};
  }

  SmallVector<Value*, 4> bounds;  ///< by `ScratchBound`, if the kernel asks for them

private:
  /// All regions have the same parameters and attributes.
  const Function& signature() const { return *regions_.front().function; }

  LaunchLayout launch_layout() const {
    const MemoryPlan& memory = stage_.memory;
    LaunchLayout layout{.tiling = tiling_,
                        .needs_local_size = stage_.needs_local_size,
                        .fixed_scratch = memory.bytes,
                        .alignment = memory.alignment};
    for (const TalliedArgument& tally : memory.tallies) layout.tallied[layout.tally_count++] = tally;
    return layout;
  }

  Value*& argument(Param param, unsigned n = 0) { return arguments_[index_of(param, n)]; }
  Value* own(EntryParam param) const { return entry_->getArg(param); }
  BasicBlock* block(const Twine& name) { return BasicBlock::Create(b_.getContext(), name, entry_); }
  Value* at(Value* base, std::uint64_t offset) {
    return b_.CreateConstInBoundsGEP1_64(b_.getInt8Ty(), base, offset);
  }
  Value* as_id(Value* value) { return b_.CreateTrunc(value, argument(Param::origin)->getType()); }

  Value* geometry_field(std::size_t offset, unsigned d = 0) {
    return b_.CreateLoad(b_.getInt64Ty(), at(own(geometry), offset + d * sizeof(std::uint64_t)));
  }

  void declare() {
    auto* type = FunctionType::get(
        b_.getVoidTy(), {b_.getPtrTy(), b_.getPtrTy(), b_.getPtrTy(), b_.getInt64Ty(), b_.getInt64Ty()},
        false);
    entry_ = Function::Create(type, GlobalValue::ExternalLinkage, entry_name, *stage_.module);
    entry_->addFnAttrs(AttrBuilder(b_.getContext(), signature().getAttributes().getFnAttrs()));
    entry_->addParamAttr(
        scratch, Attribute::getWithAlignment(b_.getContext(), Align(PreparedLaunch::scratch_alignment)));
    for (const auto [parameter, name] :
         zip(entry_->args(), std::array{"args", "geometry", "scratch", "first", "last"}))
      parameter.setName(name);
  }

  /// From the start of scratch memory to where it is aligned for the kernel's variables.
  Value* scratch_gap() {
    const std::uint64_t alignment = stage_.memory.alignment;
    if (alignment == PreparedLaunch::scratch_alignment) return b_.getInt64(0);
    return b_.CreateAnd(b_.CreateNeg(b_.CreatePtrToInt(own(scratch), b_.getInt64Ty())), alignment - 1);
  }

  void lay_out_memory() {
    const auto reserve = [&](std::uint64_t bytes) {
      return stage_.memory.reserve(bytes, stage_.memory.alignment);
    };
    argument(Param::frame) =
        b_.CreateAlloca(ArrayType::get(b_.getInt64Ty(), stage_.frame_bytes / frame_word), nullptr, "frame");
    Value* start = argument(Param::scratch) = b_.CreateInBoundsPtrAdd(own(scratch), scratch_gap());
    argument(Param::private_memory) =
        at(start, reserve(stage_.memory.private_bytes * stage_.memory.private_slots));
    argument(Param::private_slot) = b_.getInt32(0);
    argument(Param::private_slots) = b_.getInt32(stage_.memory.private_slots);
    local_end_ = b_.getInt64(reserve(0));
    if (tiling_.bundle != 0) {
      const std::uint64_t variables = alignTo(stage_.memory.bundled_bytes, stage_.memory.alignment);
      start = at(start, reserve(variables * tiling_.bundle));
      local_end_ = b_.getInt64(variables);
    }
    argument(Param::local_memory) = b_.CreateAddrSpaceCast(start, argument(Param::local_memory)->getType());
  }

  void read_arguments() {
    for (const auto [index, arg] : enumerate(context_.kernel.args)) {
      Value*& value = argument(Param::first_argument, index);
      Value* slot = at(own(args), arg.offset);
      if (arg.kind == ArgKind::local) {
        value = b_.CreateInBoundsPtrAdd(argument(Param::local_memory), local_end_, arg.name);
        const std::uint64_t spare = stage_.memory.alignment - 1;
        Value* bytes = b_.CreateAlignedLoad(b_.getInt64Ty(), slot, Align(1));
        if (tiling_.bundle == 0) bytes = b_.CreateAdd(bytes, b_.getInt64(local_padding));
        local_end_ = b_.CreateAdd(local_end_, b_.CreateAnd(b_.CreateAdd(bytes, b_.getInt64(spare)), ~spare));
      } else if (arg.kind == ArgKind::value && value->getType()->isPointerTy()) {
        AllocaInst* copy = b_.CreateAlloca(ArrayType::get(b_.getInt8Ty(), arg.size), nullptr, arg.name);
        copy->setAlignment(*parameter(signature(), Param::first_argument, index)->getParamAlign());
        b_.CreateMemCpy(copy, copy->getAlign(), slot, Align(1), arg.size);
        value = copy;
      } else {
        value = b_.CreateAlignedLoad(value->getType(), slot, Align(1), arg.name);
      }
    }
    argument(Param::local_end) = b_.CreateInBoundsPtrAdd(argument(Param::local_memory), local_end_);
  }

  void note_bounds() {
    if (!stage_.module->getFunction(scratch_bound_name)) return;
    Value* start = b_.CreatePtrToInt(argument(Param::scratch), b_.getInt64Ty());
    Value* arrays = b_.CreatePtrToInt(argument(Param::private_memory), b_.getInt64Ty());
    Value* array_bytes = b_.getInt64(stage_.memory.private_bytes * stage_.memory.private_slots);
    bounds = {start, b_.CreateAdd(start, local_end_), arrays, b_.CreateAdd(arrays, array_bytes)};
  }

  void read_geometry() {
    for (unsigned i = 0; i < max_tallies; ++i) {
      const std::size_t place = offsetof(LaunchGeometry, tallies) + i * sizeof(TallyPlace);
      argument(Param::tally_offset, i) =
          b_.CreateSub(geometry_field(place + offsetof(TallyPlace, offset)), scratch_gap());
      argument(Param::tally_bytes, i) = geometry_field(place + offsetof(TallyPlace, bytes));
    }
    argument(Param::work_dim) =
        b_.CreateTrunc(geometry_field(offsetof(LaunchGeometry, range.dimensions)), b_.getInt32Ty());
    for (unsigned d = 0; d < 3; ++d) {
      const auto& size = context_.facts.global[d];
      argument(Param::global_size, d) =
          as_id(size ? b_.getInt64(*size) : geometry_field(offsetof(LaunchGeometry, range.global), d));
      argument(Param::global_offset, d) = as_id(geometry_field(offsetof(LaunchGeometry, range.offset), d));
      const bool fixed = tiling_.grouped || tiling_.sides()[d] == 1;
      side_[d] =
          as_id(fixed ? b_.getInt64(tiling_.sides()[d]) : geometry_field(offsetof(LaunchGeometry, tile), d));
      count_[d] = size && fixed ? b_.getInt64(divideCeil(*size, tiling_.sides()[d]))
                                : geometry_field(offsetof(LaunchGeometry, tiles), d);
    }
  }

  /// The first task's coordinates take divisions; the others' are counted up from them.
  void loop_over_tiles() {
    std::array<AllocaInst*, 3> coordinate{};
    Value* rest = own(first);
    for (const unsigned d : tiling_.axes) {
      coordinate[d] = b_.CreateAlloca(b_.getInt64Ty());
      b_.CreateStore(b_.CreateURem(rest, count_[d]), coordinate[d]);
      rest = b_.CreateUDiv(rest, count_[d]);
    }
    emit_counted_loop(b_, b_.CreateSub(own(last), own(first)), 1, "task", [&](Value*) {
      Value* carry = b_.getInt64(1);
      for (const unsigned d : tiling_.axes) {
        if (count_[d] == b_.getInt64(1)) {
          place_tile(d, b_.getInt64(0));
          continue;
        }
        Value* here = b_.CreateLoad(b_.getInt64Ty(), coordinate[d]);
        place_tile(d, here);
        Value* next = b_.CreateAdd(here, carry);
        Value* wraps = b_.CreateICmpEQ(next, count_[d]);
        b_.CreateStore(b_.CreateSelect(wraps, b_.getInt64(0), next), coordinate[d]);
        carry = b_.CreateZExt(wraps, b_.getInt64Ty());
      }
      if (tiling_.flat) flatten_tile();
      if (tiling_.bundle != 0) bundle_tile();
      run_tile();
    });
    const auto is_streamed = [](const Instruction& i) { return i.hasMetadata(LLVMContext::MD_nontemporal); };
    if (any_of(instructions(entry_), is_streamed)) b_.CreateFence(AtomicOrdering::SequentiallyConsistent);
    b_.CreateRetVoid();
  }

  void place_tile(unsigned d, Value* coordinate) {
    argument(Param::group_id, d) = as_id(coordinate);
    Value* origin = argument(Param::origin, d) =
        b_.CreateMul(as_id(coordinate), side_[d], "origin", true, true);
    Value* extent = side_[d];
    if (!isa<Constant>(extent) || (tiling_.grouped && context_.facts.remainders[d]) ||
        (d == 0 && has_short_bundle()))
      extent = b_.CreateBinaryIntrinsic(Intrinsic::umin, extent,
                                        b_.CreateSub(argument(Param::global_size, d), origin));
    argument(Param::extent, d) = b_.CreateTrunc(extent, b_.getInt32Ty());
  }

  void flatten_tile() {
    for (unsigned d = 1; d < 3; ++d)
      argument(Param::extent) =
          b_.CreateNSWMul(argument(Param::extent), std::exchange(argument(Param::extent, d), b_.getInt32(1)));
  }

  /// Whether the last bundle of a row may have fewer groups.
  bool has_short_bundle() const {
    return tiling_.bundle != 0 && context_.facts.global[0].value_or(1) % tiling_.sides()[0] != 0;
  }

  void bundle_tile() {
    argument(Param::extent) =
        b_.CreateExactUDiv(argument(Param::extent), b_.getInt32(context_.facts.local[0]));
    for (unsigned d = 1; d < 3; ++d) argument(Param::extent, d) = b_.getInt32(tiling_.capacity[d]);
  }

  void run_tile() {
    for (unsigned index = 0; index < regions_.size(); ++index)
      labels_.push_back(block("region" + Twine(index)));
    BasicBlock* finished = block("tile.done");
    for (const Region& region : regions_)
      if (!region.entered_by_all)
        b_.CreateStore(b_.getInt32(0), at(argument(Param::frame), region.flag_offset));
    b_.CreateBr(labels_.front());

    const bool any_partial = any_of(regions_, [](const Region& region) { return !region.entered_by_all; });
    BasicBlock* dispatch = any_partial ? block("dispatch") : nullptr;
    for (const auto [region, label] : zip(regions_, labels_)) {
      b_.SetInsertPoint(label);
      b_.CreateStore(b_.getInt32(0), at(argument(Param::frame),
                                        region.entered_by_all ? next_region_offset : region.flag_offset));
      for (const SharedCopy& copy : region.copies) {
        Value* memory = argument(copy.in_frame ? Param::frame : Param::scratch);
        b_.CreateMemCpy(at(memory, copy.to), Align(frame_word), at(memory, copy.from), Align(frame_word),
                        copy.bytes);
      }
      emit_item_loops(tiling_, context_, b_, region, arguments_);
      if (dispatch)
        b_.CreateBr(dispatch);
      else
        go_to_next(region.successors, finished);
    }
    if (dispatch) {
      b_.SetInsertPoint(dispatch);
      go_to_next(to_vector(seq<unsigned>(1, regions_.size())), finished);
    }
    b_.SetInsertPoint(finished);
  }

  /// Work-items that wait at a partial entry go first, since the others may be waiting for them.
  void go_to_next(ArrayRef<unsigned> candidates, BasicBlock* finished) {
    const auto read = [&](std::uint64_t offset) {
      return b_.CreateLoad(b_.getInt32Ty(), at(argument(Param::frame), offset));
    };
    for (const unsigned index : candidates) {
      if (regions_[index].entered_by_all) continue;
      BasicBlock* other = block("dispatch");
      b_.CreateCondBr(b_.CreateIsNotNull(read(regions_[index].flag_offset)), labels_[index], other);
      b_.SetInsertPoint(other);
    }
    SwitchInst* choice = b_.CreateSwitch(read(next_region_offset), finished);
    for (const unsigned index : candidates)
      if (regions_[index].entered_by_all) choice->addCase(b_.getInt32(index), labels_[index]);
  }

  Regions& stage_;
  const LaunchContext& context_;
  const TileRule& tiling_;
  const std::vector<Region>& regions_;
  IRBuilder<> b_;
  Function* entry_ = nullptr;
  SmallVector<Value*> arguments_;
  SmallVector<BasicBlock*> labels_;
  std::array<Value*, 3> side_{};   ///< of a whole tile
  std::array<Value*, 3> count_{};  ///< of tiles
  Value* local_end_ = nullptr;
};

}  // namespace

Entry build_entry(Regions stage, const LaunchContext& context) {
  bind_slot_counts(*stage.module, stage.memory.private_slots);
  EntryBuilder builder(stage, context);
  Entry result = builder.build();
  Function& entry = *result.function;
  for (BasicBlock& block : entry)
    if (!block.getTerminator()) IRBuilder<>(&block).CreateUnreachable();
  removeUnreachableBlocks(entry);
  for (Region& region : stage.list) {
    // These describe one call, and would be untrue of the loop round it.
    for (Argument& parameter : region.function->args()) parameter.removeAttr(Attribute::NoAlias);
    for (User* call : make_early_inc_range(region.function->users())) {
      InlineFunctionInfo info;
      InlineFunction(*cast<CallInst>(call), info, false, nullptr, false);
    }
    std::exchange(region.function, nullptr)->eraseFromParent();
  }
  define_wide_subroutines(*result.module, context);
  drop_unreached_subroutines(entry);
  bind_scratch_bounds(*result.module, builder.bounds);
  entry.setSubprogram(stage.source);
  drop_local_atomicity(entry);
  return result;
}

}  // namespace kl::cpu
