// vloadN, vstoreN, and their forms for halves.

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

/// The type in memory of a value that the overload loads or stores.
Type* memory_type(const Overload& overload, Type* value_type) {
  return overload.name.contains("_half") ? value_type->getWithNewType(overload.ir.getHalfTy()) : value_type;
}

Value* address(const Overload& overload, Type* type, Value* offset, Value* base) {
  const unsigned lanes = lane_count(type);
  const unsigned stride = lanes == 3 && overload.name.contains("a_half") ? 4 : lanes;
  return overload.ir.CreateInBoundsGEP(ArrayType::get(type->getScalarType(), stride), base, offset);
}

Align element_alignment(const Type* type) {
  return Align(type->getScalarSizeInBits() / 8);
}

Value* emit_load(const Overload& overload) {
  Type* type = memory_type(overload, overload.result_type());
  Value* from = address(overload, type, overload.arg(0), overload.arg(1));
  Value* value = overload.ir.CreateAlignedLoad(type, from, element_alignment(type));
  return type == overload.result_type() ? value : overload.ir.CreateFPExt(value, overload.result_type());
}

Value* emit_store(const Overload& overload) {
  Value* value = overload.arg(0);
  Type* type = memory_type(overload, value->getType());
  if (type != value->getType())
    value = narrow_float(overload.ir, value, type, rounding_of(overload.name, Rounding::nearest));
  Value* to = address(overload, type, overload.arg(1), overload.arg(2));
  return overload.ir.CreateAlignedStore(value, to, element_alignment(type));
}

}  // namespace

Emitter find_vector_access(StringRef name) {
  return StringSwitch<Emitter>(name)
      .StartsWith("vload", emit_load)
      .StartsWith("vstore", emit_store)
      .Default(nullptr);
}

}  // namespace kl::cpu
