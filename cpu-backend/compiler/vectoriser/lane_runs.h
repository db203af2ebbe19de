#pragma once

#include "cpu-backend/compiler/vectoriser/lane_offsets.h"

namespace kl::cpu {

/// An access whose lanes may come in runs that each touch neighbouring elements, or load the same one. The
/// code tests that, and then makes one access for each run.
class LaneRuns {
public:
  LaneRuns(WideBuilder& b, llvm::Instruction& access, const Row& row);

  bool are_expected() const { return !lengths_.empty(); }
  /// False if runs are expected, and are always shorter than the vector.
  bool may_span_vector() const { return may_span_vector_; }

  /// Whether a register's lanes are likely to take the end of one row of memory and the start of the next.
  bool cross_rows() const { return crosses_rows_; }

  // `otherwise` serves the vectors that have no such runs.
  llvm::Value* load(llvm::function_ref<llvm::Value*()> otherwise) const;
  void store(llvm::Value* values, llvm::function_ref<void()> otherwise) const;
  llvm::Value* load_across_rows(llvm::function_ref<llvm::Value*()> otherwise) const;

private:
  using Starts = llvm::ArrayRef<llvm::Value*>;

  llvm::Value* emit(llvm::function_ref<llvm::Value*(Starts)> in_runs,
                    llvm::function_ref<llvm::Value*()> otherwise) const;
  llvm::Value* try_lengths(llvm::ArrayRef<unsigned> lengths, const Offsets& offsets,
                           llvm::function_ref<llvm::Value*(Starts)> in_runs,
                           llvm::function_ref<llvm::Value*()> otherwise) const;

  WideBuilder& b_;
  llvm::Instruction& access_;
  Row row_;
  std::int64_t step_ = 0;
  llvm::SmallVector<unsigned, 3> lengths_;  ///< to try, longest first
  bool may_span_vector_ = true;
  bool crosses_rows_ = false;
};

}  // namespace kl::cpu
