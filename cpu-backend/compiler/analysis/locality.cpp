#include "cpu-backend/compiler/analysis/locality.h"

#include <llvm/IR/Module.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/program_ir.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Hardware prefetchers follow steps up to about this many bytes.
constexpr std::int64_t near_step = 256;
/// A walk that spans less than this stays in the cache for the next work-items.
constexpr std::uint64_t cached_bytes = 128 << 10;

bool is_global(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) &&
         getLoadStoreAddressSpace(&instruction) == static_cast<unsigned>(AddressSpace::global);
}

std::int64_t size_of(const Instruction& access) {
  return static_cast<std::int64_t>(accessed_bytes(access));
}

/// By how much `expression` grows in each iteration of `loop`, if by a constant, taking it not to wrap.
std::optional<std::int64_t> growth(const SCEV* expression, const Loop& loop, ScalarEvolution& evolution) {
  if (evolution.isLoopInvariant(expression, &loop)) return 0;
  if (const auto* cast = dyn_cast<SCEVCastExpr>(expression))
    return growth(cast->getOperand(), loop, evolution);
  if (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(expression)) {
    if (recurrence->getLoop() != &loop) return growth(recurrence->getStart(), loop, evolution);
    const auto* step = dyn_cast<SCEVConstant>(recurrence->getStepRecurrence(evolution));
    return step ? step->getAPInt().trySExtValue() : std::nullopt;
  }
  const auto* factor = isa<SCEVMulExpr>(expression) && expression->operands().size() == 2
                           ? dyn_cast<SCEVConstant>(expression->operands()[0])
                           : nullptr;
  if (!factor && !isa<SCEVAddExpr>(expression)) return std::nullopt;
  std::uint64_t total = 0;
  for (const SCEV* operand : expression->operands()) {
    const auto part = growth(operand, loop, evolution);
    if (!part) return std::nullopt;
    total += *part;
  }
  return factor ? total * factor->getAPInt().sextOrTrunc(64).getZExtValue() : total;
}

bool any_access(const Shapes& shapes, function_ref<bool(const Instruction&, bool in_loop)> test) {
  return any_of(shapes.control().nodes(), [&](const ControlTree::Node& node) {
    const bool in_loop = shapes.control().loops().getLoopFor(node.block) != nullptr;
    return any_of(*node.block,
                  [&](const Instruction& i) { return isa<LoadInst, StoreInst>(i) && test(i, in_loop); });
  });
}

}  // namespace

LoopAnalyses::LoopAnalyses(Function& function)
    : dominators(function),
      loops(dominators),
      library_facts(function.getParent()->getTargetTriple()),
      library(library_facts),
      assumptions(function),
      evolution(function, library, assumptions, dominators, loops) {}

std::optional<std::int64_t> address_growth(const Instruction& access, const Loop& loop,
                                           ScalarEvolution& evolution) {
  return growth(evolution.getSCEV(accessed_address(access)), loop, evolution);
}

bool updates_own_row(const AtomicRMWInst& update, const Shapes& shapes) {
  const Value* address = update.getPointerOperand();
  const bool is_alone =
      update.getSyncScopeID() == SyncScope::SingleThread ||
      address->getType()->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::local);
  return is_alone && is_thread_owned(*address, *update.getFunction()) && update.use_empty() &&
         !update.isVolatile() &&
         likely_step(address, shapes) == static_cast<std::int64_t>(accessed_bytes(update));
}

bool is_dense(const Instruction& access, const Shapes& shapes, unsigned axis) {
  const Stride stride = shapes.stride(accessed_address(access), axis);
  return !stride.is_varying() && stride.step != 0 && std::abs(stride.step) <= 4 * size_of(access);
}

unsigned row_walk_length(const Loop& loop, const Shapes& shapes, ScalarEvolution& evolution) {
  unsigned length = 0;
  for (const Instruction& instruction : *loop.getHeader()) {
    if (!isa<LoadInst>(instruction) || is_dense(instruction, shapes) || shapes.is_uniform(&instruction) ||
        getLoadStoreAddressSpace(&instruction) == static_cast<unsigned>(AddressSpace::private_memory))
      continue;
    const std::int64_t size = size_of(instruction);
    if (address_growth(instruction, loop, evolution) == size)
      length = std::max<unsigned>(length, std::min<std::int64_t>(16 / size, 4));
  }
  return length;
}

bool walks_columns(const Loop& loop, const Shapes& shapes, ScalarEvolution& evolution) {
  const std::uint64_t trips = evolution.getSmallConstantMaxTripCount(&loop);
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      if (!is_global(instruction) || !is_dense(instruction, shapes)) continue;
      const auto step = address_growth(instruction, loop, evolution);
      if (!step) return true;
      const bool stays_cached = trips != 0 && trips * std::abs(*step) <= cached_bytes;
      if (std::abs(*step) > near_step && !stays_cached) return true;
    }
  }
  return false;
}

bool strides_over_grid(const Loop& loop, const Shapes& shapes, ScalarEvolution& evolution) {
  constexpr std::int64_t long_stride = 1024;
  const auto strides = [&](PHINode& counter) {
    return shapes.stride(&counter).is(1) &&
           growth(evolution.getSCEV(&counter), loop, evolution) >= long_stride;
  };
  return !loop.isInnermost() && any_of(loop.getHeader()->phis(), strides);
}

bool crowds_one_cache_set(const Shapes& shapes, bool small_memory) {
  constexpr std::int64_t way_bytes = 4096;
  /// Beyond this many instructions for each such access, the arithmetic matters more.
  constexpr std::size_t light_work = 24;
  const auto crowds = [&](const Instruction& access) {
    if (!is_global(access)) return false;
    auto address = LinearAddress::of(accessed_address(access), access.getDataLayout(), small_memory);
    address.terms.emplace_back(address.base, 1);
    std::uint64_t step = 0;
    for (const auto& [value, factor] : address.terms) {
      if (shapes.stride(value).is_varying()) return false;
      step += static_cast<std::uint64_t>(factor) * shapes.stride(value).step;
    }
    return step != 0 && step % way_bytes == 0;
  };
  return any_of(shapes.control().nodes(), [&](const ControlTree::Node& node) {
    return shapes.control().loops().getLoopFor(node.block) &&
           count_if(*node.block, crowds) * light_work >= node.block->size();
  });
}

bool rows_share_loads(const Shapes& shapes) {
  constexpr unsigned unrolled_loop = 8;
  unsigned shared = 0;
  return any_access(shapes, [&](const Instruction& access, bool in_loop) {
    return isa<LoadInst>(access) && !shapes.stride(&access, 0).is_uniform() &&
           shapes.stride(&access, 1).is_uniform() && (in_loop || ++shared == unrolled_loop);
  });
}

bool transposes(const Shapes& shapes) {
  return any_access(shapes, [&](const Instruction& access, bool) {
    return is_dense(access, shapes, 1) && !is_dense(access, shapes, 0) &&
           !shapes.stride(accessed_address(access)).is_uniform();
  });
}

Extent free_tile_sides(const Shapes& shapes, bool has_rows) {
  // Long rows stream best. In loops they are shorter, so that what a turn reads and saves stays in the cache.
  constexpr Extent line{4096, 1, 1};
  constexpr Extent looping_line{2048, 1, 1};
  constexpr Extent box{4096, 32, 8};
  constexpr Extent looping_box{1024, 4, 1};
  // Both the rows that are read and those that are written fit the first-level cache.
  constexpr Extent transposed_square{64, 64, 1};
  // Many rows use each shared line before it is evicted.
  constexpr Extent product_block{128, 32, 1};

  const bool loops = any_access(
      shapes, [&](const Instruction& access, bool in_loop) { return in_loop && is_global(access); });
  if (!has_rows) return loops ? looping_line : line;
  if (transposes(shapes)) return transposed_square;
  if (rows_share_loads(shapes)) return product_block;
  return loops ? looping_box : box;
}

}  // namespace kl::cpu
