#include "cpu-backend/compiler/spirv/reader.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace kl::cpu::spirv {

using llvm::Type;
using llvm::Value;

void require(bool condition, const char* cause) {
  if (!condition) throw ModuleError(cause);
}

Type* Reader::type(Id id) const {
  const auto found = types.find(id);
  require(found != types.end(), "an id that should be a type is none");
  return found->second;
}

Type* Reader::pointee(Id pointer_value) const {
  const Instruction& pointer = source.type_of(pointer_value);
  require(pointer.op == spv::OpTypePointer, "a value that should be a pointer is none");
  return type(pointer[1]);
}

Value* Reader::value(Id id) {
  if (const auto found = values.find(id); found != values.end()) return found->second;
  // These are made anew for each use, since they are calls.
  const Instruction& definition = source[id];

  if (definition.op == spv::OpConstantSampler) {
    require(type(definition.type)->isTargetExtTy(), "a sampler has another type");
    // As `CLK_*` has them: normalised coordinates, then the addressing mode, then a bit for each filter.
    const unsigned bits = (definition[1] & 1) | definition[0] << 1 |
                          (definition[2] == spv::SamplerFilterModeLinear ? 0x20 : 0x10);
    return b.CreateCall(
        target.getOrInsertFunction("__translate_sampler_initializer", type(definition.type), b.getInt32Ty()),
        {b.getInt32(bits)});
  }
  const Instruction* built_in = source.decoration(id, spv::DecorationBuiltIn);
  require(built_in && definition.op == spv::OpVariable, "a value is used where it is not defined");
  return read_built_in_variable(*this, definition, (*built_in)[2]);
}

llvm::SmallVector<Value*> Reader::values_of(std::span<const Id> ids) {
  return llvm::map_to_vector(ids, [&](Id id) { return value(id); });
}

llvm::Constant* Reader::constant(Id id) const {
  const auto found = values.find(id);
  require(found != values.end() && llvm::isa<llvm::Constant>(found->second),
          "a value that should be a constant is none");
  return llvm::cast<llvm::Constant>(found->second);
}

llvm::Function* Reader::function(Id id) const {
  auto* function = llvm::dyn_cast<llvm::Function>(constant(id));
  require(function, "a value that should be a function is none");
  return function;
}

std::uint64_t Reader::number(Id id) const {
  const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(constant(id));
  require(integer, "a constant that should be an integer is none");
  return integer->getZExtValue();
}

void Reader::define(const Instruction& instruction, Value* value) {
  if (value->getType() != type(instruction.type))
    throw ModuleError("the type of %" + std::to_string(instruction.result) + " does not suit its operands");
  if (!value->getType()->isVoidTy()) values[instruction.result] = value;
}

Value* Reader::call(const llvm::Twine& name, Type* result, llvm::ArrayRef<Value*> args, std::string first) {
  if (first.empty()) first = args.empty() ? "v" : mangled(args.front()->getType(), false);
  require(result->isVoidTy() || result->isSized(), "a result has no size");
  const std::string plain = name.str();
  std::string symbol = "_Z" + std::to_string(plain.size()) + plain + first;
  auto* signature = llvm::FunctionType::get(
      result, llvm::map_to_vector(args, [](const Value* v) { return v->getType(); }), false);
  if (const llvm::Function* other = target.getFunction(symbol);
      other && other->getFunctionType() != signature)
    llvm::raw_string_ostream(symbol) << '.' << *signature;
  return b.CreateCall(target.getOrInsertFunction(symbol, signature), args);
}

bool is_numeric(const Type* type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

std::string mangled(const Type* type, bool is_unsigned) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return "Dv" + std::to_string(vector->getNumElements()) + "_" +
           mangled(vector->getElementType(), is_unsigned);
  if (type->isFloatingPointTy()) return type->isHalfTy() ? "Dh" : type->isFloatTy() ? "f" : "d";
  if (!type->isIntegerTy() || type->isIntegerTy(1)) return "b";
  return std::string(is_unsigned ? "htjm" : "csil").substr(llvm::Log2_32(type->getIntegerBitWidth() / 8), 1);
}

std::string image_name(const Instruction& type) {
  require(type.op == spv::OpTypeImage, "a value that should be an image is none");
  if (type[1] == spv::DimBuffer) return "image1d_buffer";
  return "image" + std::to_string(type[1] + 1) + (type[3] != 0 ? "d_array" : "d");
}

Value* translate_operation(Reader& reader, const Instruction& instruction) {
  for (const auto translate : {translate_arithmetic, translate_memory, translate_composite,
                               translate_extended, translate_image, translate_group})
    if (Value* value = translate(reader, instruction)) return value;
  throw ModuleError("the device has no instruction with opcode " + std::to_string(instruction.op));
}

}  // namespace kl::cpu::spirv
