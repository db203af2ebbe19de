#include "cpu-backend/compiler/passes/item_loops.h"

#include "cpu-backend/compiler/analysis/axes.h"

#include "cpu-backend/compiler/compilation.h"
#include "cpu-backend/compiler/vectoriser/linearise.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Computes a value of the region outside it.
Value* recompute(IRBuilder<>& b, Value* value, ArrayRef<Value*> arguments) {
  if (const auto* argument = dyn_cast<Argument>(value)) return arguments[argument->getArgNo()];
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return value;
  Instruction* copy = instruction->clone();
  copy->dropPoisonGeneratingAnnotations();
  for (Use& operand : copy->operands()) operand = recompute(b, operand, arguments);
  return b.Insert(copy);
}

/// How many of a row's work-items have anything to do.
Value* narrowed_extent(IRBuilder<>& b, ArrayRef<LaneBound> bounds, Value* extent,
                       ArrayRef<Value*> arguments) {
  if (bounds.empty()) return extent;
  Value* end = b.getInt32(0);
  for (const LaneBound& bound : bounds) {
    Value* limit = b.CreateIntCast(b.CreateFreeze(recompute(b, bound.limit, arguments)), b.getInt64Ty(),
                                   bound.is_signed);
    if (bound.is_signed) limit = b.CreateBinaryIntrinsic(Intrinsic::smax, limit, b.getInt64(0));
    limit =
        b.CreateTrunc(b.CreateBinaryIntrinsic(Intrinsic::umin, limit, b.getInt64(1 << 30)), b.getInt32Ty());
    Value* count = b.CreateSDiv(
        b.CreateAdd(limit, ConstantInt::getSigned(b.getInt32Ty(), bound.step - 1 - bound.offset)),
        b.getInt32(bound.step));
    end = b.CreateBinaryIntrinsic(Intrinsic::smax, end, count);
  }
  return b.CreateBinaryIntrinsic(Intrinsic::smin, end, extent);
}

void emit_vector(Compilation& compilation, IRBuilder<>& outer, const Region& region, const Shapes& shapes,
                 ArrayRef<Value*> arguments) {
  WideBuilder b(compilation, shapes, region.lanes);
  b.SetInsertPoint(outer.GetInsertBlock());
  for (const auto [parameter, value] : zip(region.function->args(), arguments)) {
    b.define(&parameter, 0, value);
    for (unsigned row = 1; row < b.row_count(&parameter); ++row)
      b.define(&parameter, row,
               b.CreateAdd(value, b.getInt32(row * shapes.stride(&parameter, 1).step), "", true, true));
  }
  emit_wide_region(b);
  outer.SetInsertPoint(b.GetInsertBlock());
}

}  // namespace

void emit_counted_loop(IRBuilder<>& b, Value* end, unsigned step, const Twine& name,
                       function_ref<void(Value*)> body) {
  Constant* zero = Constant::getNullValue(end->getType());
  if (const auto* fixed = dyn_cast<ConstantInt>(end); fixed && fixed->getZExtValue() <= step) {
    body(zero);
    return;
  }
  BasicBlock* before = b.GetInsertBlock();
  auto* header = BasicBlock::Create(b.getContext(), name + ".loop", before->getParent());
  b.CreateBr(header);
  b.SetInsertPoint(header);
  PHINode* index = b.CreatePHI(end->getType(), 2, name);
  index->addIncoming(zero, before);
  body(index);
  Value* next = b.CreateAdd(index, ConstantInt::get(end->getType(), step), "", true, true);
  index->addIncoming(next, b.GetInsertBlock());
  auto* done = BasicBlock::Create(b.getContext(), name + ".done", before->getParent());
  b.CreateCondBr(b.CreateICmpSLT(next, end), header, done);
  b.SetInsertPoint(done);
}

void emit_item_loops(Compilation& compilation, IRBuilder<>& b, const Region& region,
                     SmallVector<Value*> arguments) {
  Function& function = *region.function;
  const Lanes lanes = region.lanes;
  const auto& axes = compilation.layout.tiling.axes;
  std::optional<Shapes> shapes;

  if (lanes.width > 1) {
    const std::array along{lane_axis(compilation, function, lanes.width),
                           row_axis(compilation, function, lanes.width, lanes.rows)};
    shapes.emplace(function, along, compilation.facts.small_memory);
  }

  const auto extent = [&](unsigned level) { return arguments[index_of(Param::extent, axes[level])]; };
  const auto position = [&](unsigned level) -> Value*& {
    return arguments[index_of(Param::position, axes[level])];
  };
  emit_counted_loop(b, extent(2), 1, "layer", [&](Value* layer) {
    position(2) = layer;
    emit_counted_loop(b, extent(1), lanes.rows, "row", [&](Value* row) {
      position(1) = row;
      emit_counted_loop(b, narrowed_extent(b, region.bounds, extent(0), arguments), lanes.width, "item",
                        [&](Value* item) {
                          position(0) = item;
                          if (shapes)
                            emit_vector(compilation, b, region, *shapes, arguments);
                          else
                            b.CreateCall(&function, arguments);
                        });
    });
  });
}

}  // namespace kl::cpu
