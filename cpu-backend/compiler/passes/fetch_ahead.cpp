#include "cpu-backend/compiler/passes/fetch_ahead.h"

#include <llvm/IR/InstIterator.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/access_hints.h"

using namespace llvm;

namespace kl::cpu {
namespace {

// In bytes.
constexpr std::int64_t two_lines = 128;
constexpr std::int64_t along_row = 512;
/// Beyond this, the lines would be evicted before their turn.
constexpr std::int64_t longest_piece = 4096;

constexpr std::uint64_t many_groups = 512;
/// The processor keeps up with fewer streams than this, in code that does little else.
constexpr std::size_t many_streams = 8;
constexpr std::size_t instructions_per_stream = 20;

bool is_in_long_buffer(const LinearAddress& address, const Specialisation& facts) {
  const auto* buffer = dyn_cast<Argument>(address.base);
  constexpr unsigned first = index_of(Param::first_argument);
  return buffer && buffer->getArgNo() >= first && facts.args[buffer->getArgNo() - first].seems_long;
}

/// Of several accesses to the same lines, the first.
SmallVector<Instruction*> find_streams(Function& item, const Shapes& lanes, const Specialisation& facts) {
  SmallVector<Instruction*> streams;
  SmallVector<LinearAddress> addresses;
  for (Instruction& access : instructions(item)) {
    if (!isa<LoadInst, StoreInst>(access) || streaming_hint.is_on(access) ||
        likely_step(accessed_address(access), lanes) <= 0)
      continue;
    const auto address =
        LinearAddress::of(accessed_address(access), access.getDataLayout(), facts.small_memory);
    const auto is_near = [&](const LinearAddress& other) {
      return other.parallels(address) && std::abs(other.offset - address.offset) < two_lines;
    };
    if (!is_in_long_buffer(address, facts) || any_of(addresses, is_near)) continue;
    addresses.push_back(address);
    streams.push_back(&access);
  }
  return streams;
}

/// A whole number of steps that reaches past the lines which are in use.
std::int64_t steps_ahead(std::int64_t step) {
  return step * divideCeilSigned(two_lines, std::abs(step));
}

class Forecaster {
public:
  Forecaster(const TiledItem& stage, const Specialisation& facts)
      : analyses_(*stage.function),
        has_many_groups_(facts.work_items() >
                         many_groups * facts.local[0] * facts.local[1] * facts.local[2]) {
    const auto* d = find_if(stage.tiling.axes, [&](unsigned d) { return facts.global[d] != facts.local[d]; });
    if (stage.tiling.grouped && d != stage.tiling.axes.end())
      groups_.emplace(*stage.function,
                      Axis{.steps = {{parameter(*stage.function, Param::group_id, *d), 1}}, .span = 2},
                      facts.small_memory);
  }

  /// How far ahead of `access` lies what will be needed soon; 0 if that is likely to be cached.
  std::int64_t distance(const Instruction& access) {
    constexpr unsigned long_loop = 16;
    for (const Loop* loop = analyses_.loops.getLoopFor(access.getParent()); loop;
         loop = loop->getParentLoop()) {
      const auto growth = address_growth(access, *loop, analyses_.evolution);
      if (growth == 0) continue;
      if (has_barriers(*loop) && growth && isInt<31>(*growth)) return steps_ahead(*growth);
      // `schedule_loops` has seen to it.
      if (analyses_.evolution.getSmallConstantTripCount(loop) > long_loop) return 0;
    }
    const auto step = groups_ ? step_to_next_group(access) : std::nullopt;
    if (step == 0) return 0;
    // In a launch of few groups, the next is often another core's.
    if (step && std::abs(*step) > longest_piece && !has_many_groups_) return 0;
    const bool is_far =
        step && analyses_.loops.getLoopFor(access.getParent()) && std::abs(*step) > longest_piece;
    return step && !is_far ? steps_ahead(*step) : along_row;
  }

private:
  /// Term by term, since it may be far larger than a shape's.
  std::optional<std::int64_t> step_to_next_group(const Instruction& access) const {
    std::int64_t total = 0;
    for (const auto& [value, factor] :
         LinearAddress::of(accessed_address(access), access.getDataLayout(), /*small_memory=*/true).terms) {
      const auto step = likely_step(value, *groups_);
      if (!step) return std::nullopt;
      total += factor * *step;
    }
    return total;
  }

  LoopAnalyses analyses_;
  bool has_many_groups_;
  std::optional<Shapes> groups_;  ///< from one of a thread's work-groups to its next
};

}  // namespace

void mark_fetches(TiledItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  const Specialisation& facts = context.facts;
  if (stage.runs_singly || stage.tiling.bundle != 0 || is_huge(item) ||
      none_of(facts.args, std::mem_fn(&Specialisation::Argument::seems_long)))
    return;
  const Shapes lanes(item, lane_axis(stage.tiling, item, context.target.traits().lanes()),
                     facts.small_memory);
  const SmallVector<Instruction*> streams = find_streams(item, lanes, facts);
  const bool is_plain_copy =
      streams.size() < many_streams && item.getInstructionCount() < instructions_per_stream * streams.size();
  if (streams.empty() || (is_plain_copy && !stage.tiling.grouped)) return;
  Forecaster forecaster(stage, facts);
  for (Instruction* access : streams)
    if (const std::int64_t distance = forecaster.distance(*access)) prefetch_hint.put_on(*access, distance);
}

}  // namespace kl::cpu
