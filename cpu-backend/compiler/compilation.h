#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "cpu-backend/compiler/analysis/alias_classes.h"
#include "cpu-backend/compiler/optimiser.h"
#include "cpu-backend/compiler/region.h"
#include "cpu-backend/compiler/specialisation.h"
#include "cpu-backend/compiler/target.h"
#include "cpu-backend/compiler/variant.h"
#include "cpu-backend/compiler/work_item.h"

namespace kl::cpu {

/// A thread's own copy of a buffer that the kernel only accumulates into.
struct Tally {
  llvm::AtomicRMWInst::BinOp operation;
  llvm::Type* type;
  std::uint64_t offset;  ///< in scratch memory
};

/// One variant on its way through the pipeline: what the passes are given, and what they hand on.
struct Compilation {
  Compilation(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts);

  const ProgramIr& program;
  const CodeOptions& options;
  const KernelInfo& kernel;
  const Specialisation& facts;

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  Target target;
  Optimiser optimiser;

  llvm::Function* item = nullptr;   ///< runs one work-item; see `Param`
  std::vector<Region> regions;      ///< `item` cut at its stops; the first starts it
  llvm::Function* entry = nullptr;  ///< runs tiles

  AliasClasses alias_classes;
  VariantLayout layout{.fixed_scratch = scratch_margin};
  std::uint64_t private_bytes = 0;  ///< of one work-item's arrays
  std::uint64_t private_slots = 1;  ///< how many copies of them there are
  std::uint64_t frame_bytes = 0;
  bool streams = false;        ///< some stores pass the caches by, and need a fence
  bool keeps_vectors = false;  ///< the kernel's own vector types are run as they are
  std::vector<Tally> tallies;
  std::vector<Remark> remarks;

  /// Whether there are too few work-items to fill lanes: in a group, or in the launch once each core has its
  /// share.
  bool lacks_items() const;

  void require_alignment(std::uint64_t alignment) {
    layout.alignment = std::max(layout.alignment, alignment);
  }

  /// Reserves scratch memory, and gives its offset.
  std::uint64_t reserve_scratch(std::uint64_t bytes, std::uint64_t alignment = 64);

  /// Records a decision at the source line of `where`, or of the kernel when that has none.
  void remark(const llvm::Instruction* where, const char* kind, const llvm::Twine& text);
};

/// Whether passes whose time grows with the square of the number of branches would take minutes.
inline bool is_huge(const llvm::Function& function) {
  return function.size() > 2500;
}

}  // namespace kl::cpu
