#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>
#include <string>

#include "cpu-backend/compiler/program_ir.h"
#include "cpu-backend/compiler/target/cost_table.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Module;
class TargetMachine;
class Value;
}  // namespace llvm

namespace kl::cpu {

/// What the passes need to know of the instruction set. This folder holds all that is specific to x86.
struct TargetTraits {
  unsigned vector_bytes = 16;
  unsigned registers = 16;
  bool mask_registers = false;  ///< masks have registers of their own, and every access can take one
  bool masked_words = false;    ///< contiguous accesses of 4- and 8-byte elements can take a mask
  bool gathers = false;
  bool quick_gathers = false;  ///< they, and scatters, beat an instruction for each lane
  bool fused_multiply_add = false;
  bool fine_root_estimates = false;  ///< to 14 bits rather than 12, and for subnormal numbers too
  bool permutes_bytes = false;       ///< across two whole registers, where a shuffle stays within 16 bytes
  unsigned table_words = 0;          ///< up to which permutations of a table in registers beat a gather
  unsigned byte_table_words = 0;     ///< the same for shuffles of bytes, where they reach further
  CostTable costs = sse_costs;

  /// Whether a contiguous access to elements of this size can take a mask.
  bool can_mask(std::int64_t bytes) const { return mask_registers || (masked_words && bytes >= 4); }
  /// How many 32-bit values fill a register.
  unsigned lanes() const { return vector_bytes / 4; }
};

/// The code generator for the processor that the options name. One thread may use it at a time.
class Target {
public:
  explicit Target(const CodeOptions& options);
  ~Target();

  /// Text that differs whenever the instruction set or its tuning does.
  static std::string identity(const CodeOptions& options);

  const TargetTraits& traits() const { return traits_; }
  llvm::TargetMachine& machine() const { return *machine_; }

  /// Gives `function` the calling convention in which it saves the most vector registers for its caller.
  void make_save_vectors(llvm::Function& function) const;

  /// The processor's estimate of `1 / sqrt(x)`, of a float or a vector of them. Every width gives the same
  /// bits.
  llvm::Value* estimate_inverse_root(llvm::IRBuilderBase& b, llvm::Value* x) const;

  /// A float, or a vector of them, as an `i32`: the least one if it does not fit.
  llvm::Value* truncate_to_int(llvm::IRBuilderBase& b, llvm::Value* x) const;

  /// Gives each lane the word of the lane that it names. Both are vectors of `i32` of one length from 8
  /// to 64.
  llvm::Value* permute_words(llvm::IRBuilderBase& b, llvm::Value* words, llvm::Value* sources) const;

  /// Gives each lane the word of `table` that it names. The table has whole registers of `i32`, at most
  /// `table_words`, and an index beyond it gives any of its words.
  llvm::Value* look_up(llvm::IRBuilderBase& b, llvm::ArrayRef<llvm::Value*> table,
                       llvm::Value* indices) const;

  /// The same for vectors of `i8`, where the traits have `byte_table_words`. The table is in pieces of 16, or
  /// in whole registers with `permutes_bytes`.
  llvm::Value* look_up_bytes(llvm::IRBuilderBase& b, llvm::ArrayRef<llvm::Value*> table,
                             llvm::Value* indices) const;

  /// Makes a `spir64` module one for this target.
  void adopt(llvm::Module& module) const;
  /// Both change the module as they go.
  std::string emit_object(llvm::Module& module) const;
  std::string emit_assembly(llvm::Module& module) const;

private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  TargetTraits traits_;
};

/// Registers the host's code generator with LLVM, once.
void initialise_native_target();

}  // namespace kl::cpu
