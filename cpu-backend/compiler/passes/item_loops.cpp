#include "cpu-backend/compiler/passes/item_loops.h"

#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/ir/counted_loop.h"
#include "cpu-backend/compiler/vectoriser/linearise.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Computes a value of the region outside it.
Value* compute_outside(IRBuilder<>& b, Value* value, ArrayRef<Value*> arguments) {
  if (const auto* argument = dyn_cast<Argument>(value)) return arguments[argument->getArgNo()];
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return value;
  Instruction* copy = instruction->clone();
  copy->dropPoisonGeneratingAnnotations();
  for (Use& operand : copy->operands()) operand = compute_outside(b, operand, arguments);
  return b.Insert(copy);
}

/// How many of a row's work-items have anything to do.
Value* narrowed_extent(IRBuilder<>& b, ArrayRef<LaneBound> bounds, Value* extent,
                       ArrayRef<Value*> arguments) {
  constexpr std::uint64_t beyond_any_line = 1 << 30;
  if (bounds.empty()) return extent;
  Value* end = b.getInt32(0);
  for (const LaneBound& bound : bounds) {
    Value* limit = b.CreateIntCast(b.CreateFreeze(compute_outside(b, bound.limit, arguments)), b.getInt64Ty(),
                                   bound.is_signed);
    if (bound.is_signed) limit = b.CreateBinaryIntrinsic(Intrinsic::smax, limit, b.getInt64(0));
    limit = b.CreateBinaryIntrinsic(Intrinsic::umin, limit, b.getInt64(beyond_any_line));
    limit = b.CreateTrunc(limit, b.getInt32Ty());
    Value* count = b.CreateSDiv(
        b.CreateAdd(limit, ConstantInt::getSigned(b.getInt32Ty(), bound.step - 1 - bound.offset)),
        b.getInt32(bound.step));
    end = b.CreateBinaryIntrinsic(Intrinsic::smax, end, count);
  }
  return b.CreateBinaryIntrinsic(Intrinsic::smin, end, extent);
}

void emit_vector(const LaunchContext& context, IRBuilder<>& outer, const Region& region, const Shapes& shapes,
                 ArrayRef<Value*> arguments) {
  WideBuilder b(context, *outer.GetInsertBlock(), shapes, region.lanes);
  for (const auto [parameter, value] : zip(region.function->args(), arguments)) {
    b.define(&parameter, 0, value);
    for (unsigned row = 1; row < b.row_count(&parameter); ++row)
      b.define(&parameter, row,
               b.CreateAdd(value, b.getInt32(row * shapes.stride(&parameter, 1).step), "", true, true));
  }
  emit_wide_region(b);
  outer.SetInsertPoint(b.GetInsertBlock());
}

/// Without a loop over a few work-items, what they pass each other through memory can stay in registers.
bool is_written_out(const TileRule& tiling, const Region& region, const Value* row_length) {
  constexpr std::uint64_t most_items = 4;
  constexpr unsigned most_instructions = 60;
  const std::uint64_t items = tiling.capacity[0] * tiling.capacity[1] * tiling.capacity[2];
  const auto* length = dyn_cast<ConstantInt>(row_length);
  return region.lanes.width == 1 && items <= most_items && length && length->equalsInt(items) &&
         region.function->getInstructionCount() <= most_instructions;
}

}  // namespace

void emit_item_loops(const TileRule& tiling, const LaunchContext& context, IRBuilder<>& b,
                     const Region& region, SmallVector<Value*> arguments) {
  Function& function = *region.function;
  if (region.strands > 1) {
    b.CreateCall(&function, arguments);
    return;
  }
  const Lanes lanes = region.lanes;
  const auto& axes = tiling.axes;
  std::optional<Shapes> shapes;
  if (lanes.width > 1)
    shapes.emplace(function, vector_axes(tiling, function, lanes), context.facts.small_memory);

  const auto extent = [&](unsigned level) { return arguments[index_of(Param::extent, axes[level])]; };
  const auto position = [&](unsigned level) -> Value*& {
    return arguments[index_of(Param::position, axes[level])];
  };
  if (is_written_out(tiling, region, extent(0))) {
    position(1) = position(2) = b.getInt32(0);
    for (unsigned item = 0; item < tiling.capacity[axes[0]]; ++item) {
      position(0) = b.getInt32(item);
      b.CreateCall(&function, arguments);
    }
    return;
  }
  emit_counted_loop(b, extent(2), 1, "layer", [&](Value* layer) {
    position(2) = layer;
    emit_counted_loop(b, extent(1), lanes.rows, "row", [&](Value* row) {
      position(1) = row;
      emit_counted_loop(b, narrowed_extent(b, region.bounds, extent(0), arguments), lanes.width, "item",
                        [&](Value* item) {
                          position(0) = item;
                          if (shapes)
                            emit_vector(context, b, region, *shapes, arguments);
                          else
                            b.CreateCall(&function, arguments);
                        });
    });
  });
}

}  // namespace kl::cpu
