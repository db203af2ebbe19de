// Making and taking apart vectors, arrays and structs.

#include <llvm/ADT/SmallVectorExtras.h>
#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::Type;
using llvm::Value;

std::uint64_t part_count(const Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) return vector->getNumElements();
  if (type->isArrayTy()) return type->getArrayNumElements();
  return type->isStructTy() ? type->getStructNumElements() : 0;
}

Type* part_type(Type* type, std::uint64_t index) {
  require(index < part_count(type), "an index lies outside its composite");
  return llvm::GetElementPtrInst::getTypeAtIndex(type, index);
}

Value* part_of(llvm::IRBuilder<>& b, Value* whole, std::uint32_t index) {
  part_type(whole->getType(), index);
  return whole->getType()->isVectorTy() ? b.CreateExtractElement(whole, index)
                                        : b.CreateExtractValue(whole, index);
}

Value* with_part(llvm::IRBuilder<>& b, Value* whole, std::span<const std::uint32_t> path, Value* part) {
  if (path.empty()) return part;
  if (path.size() > 1) part = with_part(b, part_of(b, whole, path.front()), path.subspan(1), part);
  require(part_type(whole->getType(), path.front()) == part->getType(), "a part does not suit its composite");
  return whole->getType()->isVectorTy() ? b.CreateInsertElement(whole, part, path.front())
                                        : b.CreateInsertValue(whole, part, path.front());
}

void append_parts(llvm::IRBuilder<>& b, llvm::SmallVectorImpl<Value*>& parts, Value* whole) {
  for (std::uint32_t index = 0; index < part_count(whole->getType()); ++index)
    parts.push_back(part_of(b, whole, index));
}

Value* construct(llvm::IRBuilder<>& b, Type* type, llvm::ArrayRef<Value*> parts) {
  require(!parts.empty() ? parts.size() == part_count(type) : type->isEmptyTy(),
          "a composite has the wrong number of parts");
  // A table of constants is made in one step, since each insertion would copy it.
  if (type->isArrayTy() && llvm::all_of(parts, [&](const Value* v) {
        return llvm::isa<llvm::Constant>(v) && v->getType() == type->getArrayElementType();
      }))
    return llvm::ConstantArray::get(
        llvm::cast<llvm::ArrayType>(type),
        llvm::map_to_vector(parts, [](Value* v) { return llvm::cast<llvm::Constant>(v); }));
  Value* whole = llvm::UndefValue::get(type);
  for (std::uint32_t index = 0; index < parts.size(); ++index)
    whole = with_part(b, whole, std::span(&index, 1), parts[index]);
  return whole;
}

/// Types that match part by part can differ only in packing.
Value* copy_as(llvm::IRBuilder<>& b, Value* value, Type* type) {
  if (value->getType() == type) return value;
  llvm::SmallVector<Value*> parts;
  append_parts(b, parts, value);
  for (const auto [index, part] : llvm::enumerate(parts)) part = copy_as(b, part, part_type(type, index));
  return construct(b, type, parts);
}

Value* shuffle(Reader& reader, const Instruction& it) {
  constexpr std::uint32_t undefined = 0xFFFFFFFF;
  Type* type = reader.type(it.type);
  llvm::SmallVector<Value*> sources;
  for (const std::size_t operand : {0, 1}) append_parts(reader.b, sources, reader.value(it[operand]));
  const auto choose = [&](std::uint32_t index) -> Value* {
    require(index == undefined || index < sources.size(), "a shuffle's index lies outside its vectors");
    return index == undefined ? llvm::UndefValue::get(type->getScalarType()) : sources[index];
  };
  return construct(reader.b, type, llvm::map_to_vector(it.from(2), choose));
}

}  // namespace

Value* translate_composite(Reader& reader, const Instruction& it) {
  llvm::IRBuilder<>& b = reader.b;
  const auto operand = [&](std::size_t index) { return reader.value(it[index]); };
  switch (it.op) {
    case OpCompositeConstruct: {
      llvm::SmallVector<Value*> parts;
      for (Value* part : reader.values_of(it.operands)) {
        if (reader.type(it.type)->isVectorTy() && part->getType()->isVectorTy())
          append_parts(b, parts, part);
        else
          parts.push_back(part);
      }
      return construct(b, reader.type(it.type), parts);
    }
    case OpCompositeExtract: {
      Value* part = operand(0);
      for (const std::uint32_t index : it.from(1)) part = part_of(b, part, index);
      return part;
    }
    case OpCompositeInsert:
      return with_part(b, operand(1), it.from(2), operand(0));
    case OpCopyLogical:
      return copy_as(b, operand(0), reader.type(it.type));
    case OpVectorShuffle:
      return shuffle(reader, it);
    case OpVectorExtractDynamic:
      require(llvm::ExtractElementInst::isValidOperands(operand(0), operand(1)),
              "a lane is taken from what is no vector");
      return b.CreateExtractElement(operand(0), operand(1));
    case OpVectorInsertDynamic:
      require(llvm::InsertElementInst::isValidOperands(operand(0), operand(1), operand(2)),
              "a lane is put into what is no such vector");
      return b.CreateInsertElement(operand(0), operand(1), operand(2));
    default:
      return nullptr;
  }
}

}  // namespace kl::cpu::spirv
