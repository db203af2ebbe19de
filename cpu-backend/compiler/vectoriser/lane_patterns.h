// Accesses whose lanes lie in a pattern that is known at compile time.
#pragma once

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/lane_pattern.h"
#include "cpu-backend/compiler/vectoriser/wide_builder.h"

namespace kl::cpu {

/// Loads the stretches of memory that hold the lanes' elements, and shuffles them. Null, with no load
/// emitted, if `load` has no certain pattern, or a gather is better.
llvm::Value* load_pattern(WideBuilder& b, llvm::LoadInst& load, const Row& row);

/// Holds stores back, since those of a butterfly fill each other's gaps.
class PatternStores {
public:
  PatternStores(WideBuilder& b, const Mask& mask) : b_(b), mask_(mask) {}

  /// Takes `instruction` if it is a store in a pattern. Any other is left to the caller, once the stores that
  /// must precede it have been emitted.
  bool take(llvm::Instruction& instruction);

private:
  /// Stores of one type at constant distances from each other, in their order.
  struct Group {
    LinearAddress address;
    LanePattern pattern;
    llvm::SmallVector<std::pair<llvm::StoreInst*, std::int64_t>>
        stores;  ///< with the distance from the first
  };

  bool suits(const llvm::StoreInst& store, const LanePattern& pattern) const;
  bool emit_row(const Group& group, const Row& row);
  void emit(const Group& group);

  WideBuilder& b_;
  const Mask& mask_;
  std::vector<Group> groups_;
};

}  // namespace kl::cpu
