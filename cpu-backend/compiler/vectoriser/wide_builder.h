#pragma once

#include <llvm/IR/IRBuilder.h>

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/region.h"

namespace kl::cpu {

/// The lanes at work: one vector of `i1` for each row, never all off. No rows means that all are on.
struct Mask {
  llvm::SmallVector<llvm::Value*, 4> rows;

  bool is_full() const { return rows.empty(); }
};

/// One row of one instruction, as the code that widens it sees it.
struct Row {
  unsigned index = 0;
  llvm::Value* mask = nullptr;  ///< null when all lanes are on
  bool may_be_empty = false;    ///< the lanes at work may all be in other rows
};

/// Builds the wide form of a region, and knows what each of the region's values has become.
///
/// A value has one form for each row, or one for all rows when it is uniform across them. The form of a
/// varying value is a vector, or an array of vectors when the value has components. That of any other is the
/// scalar that the first lane would have, whether or not that lane is on.
class WideBuilder : public llvm::IRBuilder<> {
public:
  /// Emits into the function of `start`, from the end of that block.
  WideBuilder(const LaunchContext& context, llvm::BasicBlock& start, const Shapes& shapes, Lanes lanes);

  const LaunchContext& context;
  const TargetTraits& target;
  const Shapes& shapes;
  const Lanes lanes;
  const llvm::SmallPtrSet<const llvm::Value*, 8> flat_records;

  bool is_varying(const llvm::Value* value) const { return shapes.stride(value).is_varying(); }
  unsigned row_count(const llvm::Value* value) const {
    return shapes.stride(value, 1).is_uniform() ? 1 : lanes.rows;
  }
  llvm::Type* wide_type(llvm::Type* type) const;

  void define(const llvm::Value* value, unsigned row, llvm::Value* form);
  llvm::Value* form(llvm::Value* value, unsigned row) const;
  /// The value in every lane.
  llvm::Value* wide(llvm::Value* value, unsigned row);
  /// The value in one lane, for a value that `is_affine`.
  llvm::Value* in_lane(llvm::Value* value, unsigned row, llvm::Value* lane);

  llvm::Value* splat(llvm::Value* scalar);
  /// 0, step, 2 * step...
  llvm::Constant* steps(llvm::Type* type, std::int64_t step) const;

  /// A vector of pointers as integers, whose origin LLVM cannot see. When LLVM 22 compares or subtracts two
  /// such vectors, it puts a vector in the place of a scalar address that one of them is based on.
  llvm::Value* address_bits(llvm::Value* pointers);

  llvm::Value* mask_bits(llvm::Value* mask);
  llvm::Value* any(llvm::Value* mask) { return CreateIsNotNull(mask_bits(mask)); }
  /// The value of the first, or the last, lane that is on.
  llvm::Value* first_on(llvm::Value* values, llvm::Value* mask);
  llvm::Value* last_on(llvm::Value* values, llvm::Value* mask);
  llvm::Value* all(llvm::Value* mask);
  llvm::Value* full_mask() const;

  /// Stack memory in the function's entry block.
  llvm::AllocaInst* variable(llvm::Type* type);
  /// A pointer to a record's worth of bytes that may be read in place of an idle lane's.
  llvm::Value* harmless_address(llvm::Type* pointer_type);
  llvm::BasicBlock* new_block(const llvm::Twine& name);
  /// Emits `if (condition) likely() else unlikely()`, and gives the chosen result unless they give null.
  llvm::Value* choose(llvm::Value* condition, llvm::function_ref<llvm::Value*()> likely,
                      llvm::function_ref<llvm::Value*()> unlikely);

private:
  llvm::Function& function_;
  llvm::DenseMap<const llvm::Value*, llvm::SmallVector<llvm::Value*, 1>> forms_;
};

/// The scalar types that make up a value of `type`: itself, or a vector's or struct's elements.
llvm::SmallVector<llvm::Type*, 4> component_types(llvm::Type* type);

}  // namespace kl::cpu
