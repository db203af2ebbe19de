// Types, constants and the variables outside functions.

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include "cpu-backend/compiler/program_ir.h"
#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::Type;
using llvm::Value;

constexpr std::uint64_t max_array_bytes = std::uint64_t{256} << 20;

unsigned address_space(std::uint32_t storage) {
  AddressSpace space = AddressSpace::private_memory;
  if (storage == StorageClassCrossWorkgroup) space = AddressSpace::global;
  if (storage == StorageClassUniformConstant) space = AddressSpace::constant;
  if (storage == StorageClassWorkgroup) space = AddressSpace::local;
  if (storage == StorageClassGeneric) space = AddressSpace::generic;
  return static_cast<unsigned>(space);
}

Type* array_type(const Reader& reader, const Instruction& array) {
  Type* element = reader.type(array[0]);
  const std::uint64_t count = reader.number(array[1]);
  require(element->isSized(), "an array's elements have no size");
  const std::uint64_t bytes =
      std::max<std::uint64_t>(reader.target.getDataLayout().getTypeAllocSize(element), 1);
  require(count <= max_array_bytes / bytes, "an array is larger than 256 MiB");
  return llvm::ArrayType::get(element, count);
}

Type* struct_type(Reader& reader, const Instruction& record) {
  const auto fields = llvm::map_to_vector(record.operands, [&](Id id) { return reader.type(id); });
  require(llvm::all_of(fields, [](const Type* field) { return field->isSized() && !field->isTargetExtTy(); }),
          "a struct holds what has no size, or an image, sampler or event");
  const bool is_packed = reader.source.decoration(record.result, DecorationCPacked) != nullptr;
  reader.has_packed_structs |= is_packed;
  return llvm::StructType::get(reader.target.getContext(), fields, is_packed);
}

Type* function_type(const Reader& reader, const Instruction& function) {
  Type* result = reader.type(function[0]);
  const auto parameters = llvm::map_to_vector(function.from(1), [&](Id id) { return reader.type(id); });
  require((result->isVoidTy() || result->isSized()) &&
              llvm::all_of(parameters, [](const Type* type) { return type->isSized(); }),
          "a parameter or result has no size");
  return llvm::FunctionType::get(result, parameters, false);
}

/// Null for an instruction that is no type.
Type* make_type(Reader& reader, const Instruction& type) {
  llvm::IRBuilder<>& b = reader.b;
  const auto opaque = [&](const char* name) { return llvm::TargetExtType::get(b.getContext(), name); };
  switch (type.op) {
    case OpTypeVoid:
      return b.getVoidTy();
    case OpTypeBool:
      return b.getInt1Ty();
    case OpTypeInt:
      require(llvm::is_contained({8U, 16U, 32U, 64U}, type[0]), "an integer has an odd width");
      return b.getIntNTy(type[0]);
    case OpTypeFloat:
      return type[0] == 16 ? b.getHalfTy() : type[0] == 32 ? b.getFloatTy() : b.getDoubleTy();
    case OpTypeVector:
      require(is_numeric(reader.type(type[0])) && !reader.type(type[0])->isVectorTy() &&
                  llvm::is_contained({2U, 3U, 4U, 8U, 16U}, type[1]),
              "a vector is none of OpenCL's");
      return llvm::FixedVectorType::get(reader.type(type[0]), type[1]);
    case OpTypeArray:
      return array_type(reader, type);
    case OpTypeStruct:
      return struct_type(reader, type);
    case OpTypeOpaque:
      return llvm::StructType::get(b.getContext());
    case OpTypePointer:
      return b.getPtrTy(address_space(type[0]));
    case OpTypeFunction:
      return function_type(reader, type);
    case OpTypeImage:
      require((type[1] <= Dim3D || type[1] == DimBuffer) && type[2] != 1 && type[4] == 0,
              "the device has no depth, cube or multisampled images");
      return opaque("spirv.Image");
    // A sampled image stands for its image. Its sampler is found where the two were joined.
    case OpTypeSampledImage:
      return opaque("spirv.Image");
    case OpTypeSampler:
      return opaque("spirv.Sampler");
    case OpTypeEvent:
      return opaque("spirv.Event");
    default:
      return nullptr;
  }
}

Value* scalar_constant(const Reader& reader, const Instruction& constant, std::uint64_t bits,
                       const Constants& constants) {
  if (const Instruction* spec_id = reader.source.decoration(constant.result, DecorationSpecId))
    if (const auto given = constants.find((*spec_id)[2]); given != constants.end()) bits = given->second;
  Type* type = reader.type(constant.type);
  require(type->isIntegerTy() || type->isFloatingPointTy(), "a constant is no number");
  if (type->isIntegerTy(1)) bits = bits != 0;
  const llvm::APInt exact(type->getScalarSizeInBits(), bits, /*isSigned=*/false, /*implicitTrunc=*/true);
  if (type->isIntegerTy()) return llvm::ConstantInt::get(type, exact);
  return llvm::ConstantFP::get(type, llvm::APFloat(type->getFltSemantics(), exact));
}

/// Null for an instruction that is no constant.
Value* make_constant(Reader& reader, const Instruction& constant, const Constants& constants) {
  switch (constant.op) {
    case OpConstantTrue:
    case OpSpecConstantTrue:
      return scalar_constant(reader, constant, 1, constants);
    case OpConstantFalse:
    case OpSpecConstantFalse:
      return scalar_constant(reader, constant, 0, constants);
    case OpConstant:
    case OpSpecConstant:
      return scalar_constant(reader, constant,
                             llvm::Make_64(constant.operands.size() > 1 ? constant[1] : 0, constant[0]),
                             constants);
    case OpConstantComposite:
    case OpSpecConstantComposite:
      return translate_composite(reader,
                                 {OpCompositeConstruct, constant.type, constant.result, constant.operands});
    case OpSpecConstantOp:
      return translate_operation(reader, {static_cast<Op>(constant[0]),
                                          constant.type,
                                          constant.result,
                                          {constant.operands.begin() + 1, constant.operands.end()}});
    case OpConstantNull:
    case OpUndef:
      require(reader.type(constant.type)->isSized(), "a constant has no size");
      if (constant.op == OpUndef) return llvm::UndefValue::get(reader.type(constant.type));
      return llvm::Constant::getNullValue(reader.type(constant.type));
    default:
      return nullptr;
  }
}

/// The builder leaves some operations on constants as instructions.
Value* folded(Value* value, const llvm::DataLayout& layout) {
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction) return value;
  require(!instruction->mayReadOrWriteMemory(), "a specialisation constant cannot be computed");
  for (llvm::Use& operand : instruction->operands()) operand = folded(operand, layout);
  Value* constant = llvm::ConstantFoldInstruction(instruction, layout);
  require(constant, "a specialisation constant cannot be computed");
  return constant;
}

void add_variable(Reader& reader, const Instruction& variable) {
  const Module& source = reader.source;
  if (source.decoration(variable.result, DecorationBuiltIn)) return;
  const unsigned space = address_space(variable[0]);
  require(space != 0 && variable[0] != StorageClassGeneric,
          "a variable outside the functions is not in global, constant or local memory");
  Type* type = reader.pointee(variable.result);
  require(type->isSized() && !type->isTargetExtTy(),
          "a variable outside the functions is an image, sampler or event, or has no size");
  const bool is_local = variable[0] == StorageClassWorkgroup;
  llvm::Constant* initial = is_local ? llvm::UndefValue::get(type) : llvm::Constant::getNullValue(type);
  if (variable.operands.size() > 1 && !is_local) initial = reader.constant(variable[1]);
  require(initial->getType() == type, "a variable's initial value has another type");
  const bool is_constant =
      variable[0] == StorageClassUniformConstant || source.decoration(variable.result, DecorationConstant);
  auto* global =
      new llvm::GlobalVariable(reader.target, type, is_constant, llvm::GlobalValue::InternalLinkage, initial,
                               "variable", nullptr, llvm::GlobalValue::NotThreadLocal, space);
  global->setAlignment(variable_alignment(reader, variable));
  link_as_decorated(reader, variable.result, *global);
  const std::string name = source.name_of(variable.result);
  reader.debug.describe(*global, name.empty() ? "%" + std::to_string(variable.result) : name);
  reader.define(variable, global);
}

}  // namespace

llvm::Align variable_alignment(const Reader& reader, const Instruction& variable) {
  constexpr std::uint32_t page = 4096;
  std::uint64_t wanted = 1;
  if (const Instruction* literal = reader.source.decoration(variable.result, DecorationAlignment))
    wanted = (*literal)[2];
  if (const Instruction* constant = reader.source.decoration(variable.result, DecorationAlignmentId))
    wanted = reader.number((*constant)[2]);
  require(llvm::isPowerOf2_64(wanted) && wanted <= page, "an alignment is no power of two up to 4,096");
  return std::max(llvm::Align(wanted),
                  reader.target.getDataLayout().getABITypeAlign(reader.pointee(variable.result)));
}

void link_as_decorated(const Reader& reader, Id id, llvm::GlobalValue& global) {
  const Instruction* linkage = reader.source.decoration(id, DecorationLinkageAttributes);
  if (!linkage) return;
  const std::string name = linkage->text(2);
  require(!name.starts_with("llvm.") && !name.starts_with("kl."), "a linked name is reserved");
  global.setName(name);
  const std::uint32_t kind = linkage->operands.back();
  global.setLinkage(kind == LinkageTypeLinkOnceODR ? llvm::GlobalValue::WeakODRLinkage
                                                   : llvm::GlobalValue::ExternalLinkage);
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global); variable && kind == LinkageTypeImport)
    variable->setInitializer(nullptr);
}

void declare(Reader& reader, const Instruction& instruction, const Constants& constants) {
  if (instruction.op == OpTypeForwardPointer)
    reader.types[instruction[0]] = reader.b.getPtrTy(address_space(instruction[1]));
  else if (instruction.op == OpVariable)
    add_variable(reader, instruction);
  else if (Type* type = make_type(reader, instruction))
    reader.types[instruction.result] = type;
  else if (Value* constant = make_constant(reader, instruction, constants))
    reader.define(instruction, folded(constant, reader.target.getDataLayout()));
}

}  // namespace kl::cpu::spirv
