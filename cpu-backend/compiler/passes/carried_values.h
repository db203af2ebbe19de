#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

#include <array>
#include <vector>

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Shapes along each dimension of the whole tile. Null for a dimension of one work-item, and for all of
/// them when nothing is optimised.
using TileShapes = std::array<std::unique_ptr<Shapes>, 3>;

/// A value that several work-items share, held in a variable while a region runs.
struct SharedValue {
  llvm::AllocaInst* variable = nullptr;
  llvm::StoreInst* restore = nullptr;  ///< in the entry block: sets the variable from the shared place
  SharedCopy copy;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> resumes;  ///< the blocks that start with it live
};

/// Rewrites the function so that no SSA value from outside the entry block is live into any of `resumes`, the
/// blocks that follow its stops. Every region can then begin with a copy of the entry block. What goes into
/// the frame is added to `frame_bytes`.
std::vector<SharedValue> save_carried_values(TiledItem& stage, const LaunchContext& context,
                                             const TileShapes& shapes,
                                             llvm::ArrayRef<llvm::BasicBlock*> resumes,
                                             std::uint64_t& frame_bytes);

/// The address of this work-item's element in a new array of `type` in scratch memory, made in the entry
/// block.
llvm::Value* reserve_item_slot(TiledItem& stage, llvm::Type* type);

}  // namespace kl::cpu
