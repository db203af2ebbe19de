// The forms that a kernel takes, in order. A pass either changes one stage, or consumes it to make the next.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <vector>

#include "cpu-backend/compiler/ir/alias_classes.h"
#include "cpu-backend/compiler/ir/memory_plan.h"
#include "cpu-backend/compiler/ir/region.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/launch_layout.h"
#include "cpu-backend/compiler/tactic.h"

namespace kl::cpu {

/// The kernel as it was written, with its built-ins. It is the same for every launch.
struct SourceKernel {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
};

/// A function that runs one work-item, with the parameters of `Param` and the launch's facts built in.
struct WorkItem {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
  bool needs_local_size = false;
  bool grouped = true;           ///< as in `TileRule`; `find_groups` decides
  unsigned sub_group = 0;        ///< as in `TileRule`
  bool flat = false;             ///< as in `TileRule`
  std::uint64_t row_length = 0;  ///< as in `TileRule`
  bool runs_singly =
      false;  ///< no region will have lanes, so nothing is prepared for them; `scalarise` decides
  bool has_own_vectors = false;  ///< wide enough to rival lanes
  std::uint64_t shared_bytes =
      0;  ///< at the start of private memory, which `interleave_shared_arrays` has laid out
  Doubts doubts;
  AliasClasses alias_classes;
};

/// The same function once its tile is known. It no longer uses `Param::global_index`.
struct TiledItem {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
  TileRule tiling;
  bool needs_local_size = false;
  bool runs_singly = false;
  bool has_own_vectors = false;
  Doubts doubts;
  AliasClasses alias_classes;
  MemoryPlan memory;
};

/// That function cut at its stops. Nothing is left on its stack, or passes between regions but through
/// memory.
struct Regions {
  std::unique_ptr<llvm::Module> module;
  std::vector<Region> list;  ///< the first starts the kernel
  llvm::DISubprogram* source = nullptr;
  TileRule tiling;
  bool needs_local_size = false;
  bool runs_singly = false;
  bool has_own_vectors = false;
  MemoryPlan memory;
  std::uint64_t frame_bytes = 0;
  Doubts doubts;
};

/// The function that runs whole tiles: a `PreparedLaunch::Entry`.
struct Entry {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
  LaunchLayout layout;
  Doubts doubts;
};

}  // namespace kl::cpu
