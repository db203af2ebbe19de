#include "cpu-backend/watch/code/source_types.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace kl::cpu::watch {
namespace {

using Kind = ValueType::Kind;

/// Without typedefs and qualifiers.
const DIType* bare(const DIType* type) {
  while (const auto* derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (derived->getTag() == dwarf::DW_TAG_pointer_type) break;
    type = derived->getBaseType();
  }
  return type;
}

Kind scalar_kind(const DIBasicType& type) {
  if (type.getEncoding() == dwarf::DW_ATE_float) return Kind::real;
  return type.getSignedness() == DIBasicType::Signedness::Signed ? Kind::signed_integer
                                                                 : Kind::unsigned_integer;
}

ValueType sequence_type(const DICompositeType& type) {
  ValueType result = value_type(type.getBaseType());
  const DINodeArray extents = type.getElements();
  for (unsigned i = extents.size(); i > 0; --i) {
    const auto* count = dyn_cast_if_present<ConstantInt*>(cast<DISubrange>(extents[i - 1])->getCount());
    const std::uint64_t length = count && !count->isNegative() ? count->getZExtValue() : 0;
    ValueType outer{.kind = type.isVector() ? Kind::vector : Kind::array, .size = result.size * length};
    if (type.isVector()) outer.lanes = length;
    outer.parts.push_back(std::move(result));
    result = std::move(outer);
  }
  // A vector of three has the size of one of four.
  if (type.isVector()) result.size = type.getSizeInBits() / 8;
  return result;
}

ValueType record_type(const DICompositeType& type) {
  ValueType result{.kind = Kind::record, .size = std::max<std::uint64_t>(type.getSizeInBits() / 8, 1)};
  for (const DINode* element : type.getElements()) {
    const auto* member = dyn_cast<DIDerivedType>(element);
    if (!member || member->getTag() != dwarf::DW_TAG_member) continue;
    ValueType& field = result.parts.emplace_back(value_type(member->getBaseType()));
    field.name = member->getName();
    field.offset = member->getOffsetInBits() / 8;
  }
  return result;
}

}  // namespace

ValueType value_type(const DIType* type) {
  type = bare(type);
  if (!type) return {};
  const std::uint64_t size = std::max<std::uint64_t>(type->getSizeInBits() / 8, 1);
  if (const auto* scalar = dyn_cast<DIBasicType>(type)) return {scalar_kind(*scalar), size};
  if (const auto* pointer = dyn_cast<DIDerivedType>(type)) {
    // Images, samplers and events are pointers to structs that are never defined.
    const DIType* target = bare(pointer->getBaseType());
    return {target && target->isForwardDecl() ? Kind::opaque : Kind::pointer, size};
  }
  const auto* composite = dyn_cast<DICompositeType>(type);
  if (!composite) return {};
  if (type->getTag() == dwarf::DW_TAG_enumeration_type) return {Kind::signed_integer, size};
  return type->getTag() == dwarf::DW_TAG_array_type ? sequence_type(*composite) : record_type(*composite);
}

ValueType pointee_type(const DIType* pointer) {
  const auto* derived = dyn_cast_or_null<DIDerivedType>(bare(pointer));
  return value_type(derived ? derived->getBaseType() : nullptr);
}

const DIType* parameter_type(const DISubprogram* function, unsigned index) {
  if (!function || !function->getType()) return nullptr;
  const auto types = function->getType()->getTypeArray();
  return index + 1 < types.size() ? types[index + 1] : nullptr;
}

}  // namespace kl::cpu::watch
