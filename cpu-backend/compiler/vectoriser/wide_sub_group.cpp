#include "cpu-backend/compiler/vectoriser/wide_sub_group.h"

#include <llvm/Analysis/ValueTracking.h>
#include "cpu-backend/builtins/sub_group_call.h"

namespace kl::cpu {
namespace {

using namespace llvm;

class WideCall {
public:
  WideCall(WideBuilder& b, Instruction& call, Value* mask)
      : b_(b), call_(call), mask_(mask), width_(b.lanes.width) {}

  Value* ballot() {
    Value* votes = mask_ ? b_.CreateAnd(operand(0), mask_) : operand(0);
    return b_.CreateZExt(b_.mask_bits(votes), call_.getType());
  }

  Value* shuffle() {
    if (is_uniform(0)) return as_claimed(b_.form(call_.getOperand(0), 0));
    if (!is_uniform(1))
      return b_.context.target.permute_words(b_, operand(0), b_.CreateAnd(operand(1), width_ - 1));
    Value* lane = b_.CreateFreeze(b_.form(call_.getOperand(1), 0));
    return as_claimed(b_.CreateExtractElement(operand(0), b_.CreateAnd(lane, width_ - 1)));
  }

  /// A butterfly, after which every lane of a cluster holds its total.
  Value* reduce() {
    Value* values = active_values(/*exclusive=*/false);
    Value* cluster = operand(2);
    for (unsigned distance = width_ / 2; distance > 0; distance /= 2) {
      SmallVector<int, max_sub_group_size> partners;
      for (unsigned lane = 0; lane < width_; ++lane) partners.push_back(lane ^ distance);
      Value* combined = combine(b_, combiner(), values, b_.CreateShuffleVector(values, partners));
      values = b_.CreateSelect(b_.CreateICmpUGT(cluster, ConstantInt::get(cluster->getType(), distance)),
                               combined, values);
    }
    return b_.is_varying(&call_) ? values : b_.CreateExtractElement(values, std::uint64_t{0});
  }

  Value* scan() {
    const bool exclusive = cast<ConstantInt>(call_.getOperand(2))->isOne();
    Value* values = active_values(exclusive);
    const auto from_below = [&](unsigned distance) {
      SmallVector<int, max_sub_group_size> sources;
      for (unsigned lane = 0; lane < width_; ++lane)
        sources.push_back(lane < distance ? width_ + lane : lane - distance);
      return b_.CreateShuffleVector(values, neutral_element(combiner(), values->getType(), exclusive),
                                    sources);
    };
    if (exclusive) values = from_below(1);
    for (unsigned distance = 1; distance < width_; distance *= 2)
      values = combine(b_, combiner(), from_below(distance), values);
    return values;
  }

private:
  bool is_uniform(unsigned index) const { return b_.shapes.is_uniform(call_.getOperand(index)); }
  /// A lane that is off may hold poison, and another may read it.
  Value* operand(unsigned index) {
    Value* values = b_.wide(call_.getOperand(index), 0);
    return isGuaranteedNotToBeUndefOrPoison(values) ? values : b_.CreateFreeze(values);
  }
  Value* as_claimed(Value* scalar) { return b_.is_varying(&call_) ? b_.splat(scalar) : scalar; }
  Combiner combiner() const {
    return static_cast<Combiner>(cast<ConstantInt>(call_.getOperand(1))->getZExtValue());
  }

  Value* active_values(bool exclusive) {
    Value* values = operand(0);
    return mask_ ? b_.CreateSelect(mask_, values, neutral_element(combiner(), values->getType(), exclusive))
                 : values;
  }

  WideBuilder& b_;
  Instruction& call_;
  Value* mask_;
  unsigned width_;
};

}  // namespace

Value* widen_sub_group_call(WideBuilder& b, Instruction& call, Value* mask) {
  WideCall wide(b, call, mask);
  switch (sub_group_operation(call).value()) {
    case SubGroupOperation::ballot:
      return wide.ballot();
    case SubGroupOperation::shuffle:
      return wide.shuffle();
    case SubGroupOperation::reduce:
      return wide.reduce();
    case SubGroupOperation::scan:
      return wide.scan();
    default:
      return nullptr;  // Lanes are always in step, so a barrier has nothing left to do.
  }
}

}  // namespace kl::cpu
