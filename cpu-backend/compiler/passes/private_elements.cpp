#include "cpu-backend/compiler/passes/private_elements.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>
#include <map>

#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// Collects the accesses through `pointer`. False when it is used in any other way.
bool collect_accesses(Value& pointer, SmallVectorImpl<Instruction*>& accesses) {
  return all_of(pointer.uses(), [&](Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user)) return collect_accesses(*user, accesses);
    accesses.push_back(user);
    return (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) &&
           moves_one_scalar(*user);
  });
}

/// The largest pieces of `access` that are aligned. LLVM forgets the alignment of some accesses that it
/// moves.
std::uint64_t aligned_bytes(Instruction& access) {
  const Align known = getKnownAlignment(accessed_address(access), access.getDataLayout());
  return std::min(accessed_bytes(access), std::max(known, getLoadStoreAlignment(&access)).value());
}

void split_access(Instruction& access, std::uint64_t piece_bytes, SmallVectorImpl<Instruction*>& pieces) {
  IRBuilder<> b(&access);
  Type* whole = b.getIntNTy(8 * accessed_bytes(access));
  Type* piece = b.getIntNTy(8 * piece_bytes);
  const bool loads = isa<LoadInst>(access);
  Value* bits = loads ? Constant::getNullValue(whole) : b.CreateBitOrPointerCast(access.getOperand(0), whole);
  for (std::uint64_t offset = 0; offset < accessed_bytes(access); offset += piece_bytes) {
    Value* address = b.CreateInBoundsPtrAdd(accessed_address(access), b.getInt64(offset));
    if (loads) {
      pieces.push_back(b.CreateAlignedLoad(piece, address, Align(piece_bytes)));
      bits = b.CreateOr(b.CreateShl(b.CreateZExt(pieces.back(), whole), 8 * offset), bits);
    } else {
      pieces.push_back(b.CreateAlignedStore(b.CreateTrunc(b.CreateLShr(bits, 8 * offset), piece), address,
                                            Align(piece_bytes)));
    }
    pieces.back()->setAAMetadata(access.getAAMetadata());
  }
  if (loads) access.replaceAllUsesWith(b.CreateBitOrPointerCast(bits, access.getType()));
  access.eraseFromParent();
}

}  // namespace

bool moves_one_scalar(const Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(type);
  return !access.isAtomic() && type->isSingleValueType() && !type->isVectorTy() && bits >= 8 &&
         isPowerOf2_64(bits);
}

void cut_access(Instruction& access, std::uint64_t element, SmallVectorImpl<Instruction*>& pieces) {
  const std::uint64_t piece_bytes = std::min(element, aligned_bytes(access));
  if (piece_bytes < accessed_bytes(access))
    split_access(access, piece_bytes, pieces);
  else
    pieces.push_back(&access);
}

std::optional<PrivateElements> cut_into_elements(AllocaInst& array, const LoopInfo& loops) {
  SmallVector<Instruction*> accesses;
  if (!collect_accesses(array, accesses) || accesses.empty()) return std::nullopt;
  std::map<std::uint64_t, double> frequencies;
  for (Instruction* access : accesses)
    frequencies[aligned_bytes(*access)] += std::pow(assumed_trips, loops.getLoopDepth(access->getParent()));

  PrivateElements elements{max_element(frequencies, less_second())->first};
  for (Instruction* access : accesses) cut_access(*access, elements.bytes, elements.accesses);
  return elements;
}

}  // namespace kl::cpu
