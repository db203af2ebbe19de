#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <optional>

#include "cpu-backend/compiler/analysis/shapes.h"

namespace kl::cpu {

/// An address as `base + sum(factor * value) + offset`. Two valid addresses with the same base and terms
/// lie the difference of their offsets apart. That holds only for work-items that access both.
struct LinearAddress {
  const llvm::Value* base = nullptr;
  llvm::SmallVector<std::pair<const llvm::Value*, std::int64_t>, 4> terms;
  std::int64_t offset = 0;

  /// With `small_memory`, the sum need only be right modulo 2^32, so it can see through any index type.
  static LinearAddress of(const llvm::Value* address, const llvm::DataLayout& layout, bool small_memory);

  /// Emits the distance from `base` in 32-bit arithmetic.
  llvm::Value* emit_low_word(llvm::IRBuilderBase& b) const;

  bool parallels(const LinearAddress& other) const { return base == other.base && terms == other.terms; }
};

/// Emits the distance in bytes of `address` from the pointer that its chain of GEPs starts at.
llvm::Value* offset_from_base(llvm::IRBuilderBase& b, llvm::Value* address);

/// Whether each lane's `value` follows from regular values by a few integer operations, as a row's address
/// does from a pitch that is only known at run time.
bool is_affine(const llvm::Value* value, const Shapes& shapes);

/// The step that a varying address has for most vectors, when it is irregular only where a clamp, a
/// remainder or a mask acts on the ids. This is a guess, which the code must test.
std::optional<std::int64_t> likely_step(const llvm::Value* address, const Shapes& shapes);

/// Neighbouring lanes whose addresses keep to one step, as those of an FFT's butterflies do.
struct Runs {
  static constexpr unsigned longest = 64;

  std::int64_t step = 0;
  unsigned length = longest;    ///< a power of two
  bool may_be_shorter = false;  ///< a mask or a divisor is only known at run time
  /// The least constant that the ids are divided by, as when a tile is filled element by element; or 0.
  std::uint64_t row = 0;
};

/// The same guess for an address that may be regular only within a part of a vector.
std::optional<Runs> likely_runs(const llvm::Value* address, const Shapes& shapes);

/// A table that all lanes share, in which a load looks up an element of at most a word.
struct LookUp {
  const llvm::GetElementPtrInst* address = nullptr;  ///< its pointer is uniform, and where the table starts
  std::uint64_t bytes = 0;  ///< that the lanes can reach, which may be more than exist
};

/// The table that `load` reads, if its index is known to be small.
std::optional<LookUp> find_look_up(const llvm::Instruction& load, const Shapes& shapes, unsigned max_words);

/// Lets `likely_step` see through a load of a value that the compiler itself stored.
void note_likely_step(llvm::Instruction& load, std::int64_t step);

}  // namespace kl::cpu
