#include "cpu-backend/watch/run/sub_groups.h"

#include <llvm/ADT/APFloat.h>
#include <array>
#include <bit>

namespace kl::cpu::watch {
namespace {

using llvm::APFloat;
using llvm::APInt;

const llvm::fltSemantics& format_of(const Exchange& exchange) {
  return exchange.bits == 16   ? APFloat::IEEEhalf()
         : exchange.bits == 32 ? APFloat::IEEEsingle()
                               : APFloat::IEEEdouble();
}

APInt combine_reals(const Exchange& exchange, const APInt& first, const APInt& second) {
  const APFloat x(format_of(exchange), first);
  const APFloat y(format_of(exchange), second);
  if (exchange.combiner == Combiner::add) return (x + y).bitcastToAPInt();
  if (exchange.combiner == Combiner::multiply) return (x * y).bitcastToAPInt();
  return (exchange.combiner == Combiner::min ? x < y : x > y) || y.isNaN() ? first : second;
}

APInt combine_numbers(const Exchange& exchange, const APInt& x, const APInt& y) {
  if (exchange.is_real) return combine_reals(exchange, x, y);
  switch (exchange.combiner) {
    case Combiner::add:
      return x + y;
    case Combiner::multiply:
      return x * y;
    case Combiner::min:
      return llvm::APIntOps::smin(x, y);
    case Combiner::max:
      return llvm::APIntOps::smax(x, y);
    case Combiner::unsigned_min:
      return llvm::APIntOps::umin(x, y);
    case Combiner::unsigned_max:
      return llvm::APIntOps::umax(x, y);
    case Combiner::bit_and:
      return x & y;
    case Combiner::bit_or:
      return x | y;
    default:
      return x ^ y;
  }
}

}  // namespace

void carry_out(const Exchange& exchange, std::span<Contribution> lanes, std::uint64_t active) {
  using enum SubGroupOperation;
  if (exchange.operation == barrier) return;
  const std::size_t size = lanes.size();
  const auto is_active = [&](std::size_t lane) { return (active >> lane & 1) != 0; };
  std::array<std::uint64_t, max_sub_group_size> values{};
  for (std::size_t lane = 0; lane < size; ++lane)
    values[lane] = is_active(lane) ? lanes[lane].value : exchange.neutral;
  const auto combined = [&](std::uint64_t x, std::uint64_t y) {
    return combine_numbers(exchange, {exchange.bits, x}, {exchange.bits, y}).getZExtValue();
  };
  // Each lane's next value, from all the present ones.
  const auto replace = [&](const auto& next) {
    const auto before = values;
    for (std::size_t lane = 0; lane < size; ++lane) values[lane] = next(before, lane);
  };

  const std::uint64_t shared_operand = lanes[std::countr_zero(active)].operand;
  if (exchange.operation == ballot) {
    std::uint64_t votes = 0;
    for (std::size_t lane = 0; lane < size; ++lane) votes |= values[lane] << lane;
    values.fill(votes);
  } else if (exchange.operation == shuffle) {
    replace([&](const auto& before, std::size_t lane) { return before[lanes[lane].operand % size]; });
  } else if (exchange.operation == reduce) {
    for (std::size_t distance = std::bit_floor(std::min(size, shared_operand)) / 2; distance > 0;
         distance /= 2)
      replace([&](const auto& before, std::size_t lane) {
        return combined(before[lane], before[lane ^ distance]);
      });
  } else {
    const auto from_below = [&](const auto& before, std::size_t lane, std::size_t distance) {
      return lane < distance ? exchange.neutral : before[lane - distance];
    };
    if (shared_operand != 0)
      replace([&](const auto& before, std::size_t lane) { return from_below(before, lane, 1); });
    for (std::size_t distance = 1; distance < size; distance *= 2)
      replace([&](const auto& before, std::size_t lane) {
        return combined(from_below(before, lane, distance), before[lane]);
      });
  }
  for (std::size_t lane = 0; lane < size; ++lane)
    if (is_active(lane)) lanes[lane].value = values[lane];
}

}  // namespace kl::cpu::watch
