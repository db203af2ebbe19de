#include "cpu-backend/compiler/analysis/footprint.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include "cpu-backend/compiler/program_ir.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Beyond these, passing the pieces would cost more than most functions do.
constexpr std::size_t max_pieces = 256;
constexpr std::int64_t max_offset = 1 << 16;

struct Access {
  Instruction* instruction = nullptr;
  Piece piece;
};

bool collect_accesses(Value& pointer, std::int64_t offset, SmallVectorImpl<Access>& accesses) {
  return all_of(pointer.uses(), [&](const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<AddrSpaceCastInst>(user))
      return may_be_private(*user->getType()) && collect_accesses(*user, offset, accesses);
    if (const auto* step = dyn_cast<GetElementPtrInst>(user)) {
      APInt distance(64, 0);
      return step->accumulateConstantOffset(user->getDataLayout(), distance) &&
             distance.abs().ult(max_offset) &&
             collect_accesses(*user, offset + distance.getSExtValue(), accesses);
    }
    const bool stores = isa<StoreInst>(user) && use.getOperandNo() == 1;
    if (!(stores || isa<LoadInst>(user)) || user->isAtomic() || user->isVolatile()) return false;
    Type* type = getLoadStoreType(user);
    const std::int64_t size = user->getDataLayout().getTypeStoreSize(type);
    accesses.push_back({user, {offset, size, type, stores}});
    const bool is_number = type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
    return offset >= 0 && (is_number || (type->isPointerTy() && !may_be_private(*type)));
  });
}

/// Accesses that overlap without being the same become words, or bytes.
SmallVector<Piece> cut_into_pieces(ArrayRef<Access> accesses) {
  SmallVector<Piece> pieces;
  while (!accesses.empty()) {
    Piece whole = accesses.front().piece;
    bool is_mixed = false;
    for (; !accesses.empty() && accesses.front().piece.offset < whole.end();
         accesses = accesses.drop_front()) {
      const Piece& next = accesses.front().piece;
      is_mixed |= next.offset != whole.offset || next.size != whole.size;
      whole.size = std::max(whole.end(), next.end()) - whole.offset;
      whole.is_written |= next.is_written;
    }
    const std::int64_t size = !is_mixed ? whole.size : static_cast<std::int64_t>(MinAlign(whole.size, 4));
    Type* type = is_mixed ? Type::getIntNTy(whole.type->getContext(), 8 * size) : whole.type;
    for (std::int64_t offset = whole.offset; offset < whole.end(); offset += size)
      pieces.push_back({offset, size, type, whole.is_written});
  }
  return pieces;
}

/// A pointer may only be passed in, and as itself, so that the caller can still tell where it leads.
bool keeps_pointers_whole(ArrayRef<Access> accesses, ArrayRef<Piece> pieces) {
  return all_of(accesses, [&](const Access& access) {
    const Piece& piece =
        *partition_point(pieces, [&](const Piece& p) { return p.end() <= access.piece.offset; });
    return (!access.piece.type->isPointerTy() && !piece.type->isPointerTy()) ||
           (piece.type == access.piece.type && !piece.is_written);
  });
}

bool reads_after_write(ArrayRef<Access> reader, ArrayRef<Access> writer, const DominatorTree& dominators) {
  return any_of(reader, [&](const Access& read) {
    return !read.piece.is_written && any_of(writer, [&](const Access& write) {
      return write.piece.is_written && write.piece.offset < read.piece.end() &&
             read.piece.offset < write.piece.end() &&
             isPotentiallyReachable(write.instruction, read.instruction, nullptr, &dominators);
    });
  });
}

}  // namespace

bool may_be_private(const Type& type) {
  return type.isPointerTy() && is_contained({AddressSpace::private_memory, AddressSpace::generic},
                                            static_cast<AddressSpace>(type.getPointerAddressSpace()));
}

std::optional<Footprint> footprint_of(Function& function) {
  const DominatorTree dominators(function);
  const PostDominatorTree post_dominators(function);
  Footprint footprint;
  SmallVector<SmallVector<Access>> all;
  std::size_t count = 0;
  for (Argument& parameter : function.args()) {
    auto& pieces = footprint.pieces.emplace_back();
    if (!may_be_private(*parameter.getType())) continue;
    SmallVector<Access>& accesses = all.emplace_back();
    if (!collect_accesses(parameter, 0, accesses)) return std::nullopt;
    std::ranges::stable_sort(accesses, {}, [](const Access& access) { return access.piece.offset; });
    pieces = cut_into_pieces(accesses);
    if (!keeps_pointers_whole(accesses, *pieces)) return std::nullopt;
    count += pieces->size();
    footprint.is_certain &= all_of(accesses, [&](const Access& access) {
      return post_dominators.dominates(access.instruction->getParent(), &function.front());
    });
  }
  if (count > max_pieces) return std::nullopt;
  for (const auto& reader : all)
    for (const auto& writer : all)
      if (&reader != &writer && footprint.reads_before_writing)
        footprint.reads_before_writing = !reads_after_write(reader, writer, dominators);
  return footprint;
}

}  // namespace kl::cpu
