#pragma once

#include "cpu-backend/compiler/analysis/locality.h"

namespace kl::cpu {

/// A loop whose counter starts at a power of two that varies, and halves until it ends, as the inner loop of
/// a sorting network does.
class HalvingLoop {
public:
  static std::optional<HalvingLoop> find(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

  /// How many values the counter may take.
  unsigned steps() const { return llvm::Log2_64(greatest_) + 1; }

  /// Makes it count down from the greatest start, and skip the steps that are not due. It then has a constant
  /// trip count, so one unrolled copy serves every start. This leaves values on the stack, and outdates all
  /// analyses.
  void fix_trip_count() const;

private:
  HalvingLoop(llvm::Loop& loop, llvm::PHINode& counter, std::uint64_t greatest)
      : loop_(&loop), counter_(&counter), greatest_(greatest) {}

  llvm::Loop* loop_;
  llvm::PHINode* counter_;
  std::uint64_t greatest_;
};

}  // namespace kl::cpu
