// Bit fields, bit reversal and the dot products of bytes.

#include <llvm/ADT/StringSwitch.h>
#include <array>
#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

/// A shift by the type's width, which an empty or a whole field needs, moves every bit out.
Value* shift(IRBuilder<>& ir, Instruction::BinaryOps direction, Value* value, Value* distance) {
  Type* type = value->getType();
  Value* narrow = ir.CreateZExtOrTrunc(distance, type->getScalarType());
  if (type->isVectorTy()) narrow = ir.CreateVectorSplat(lane_count(type), narrow);
  Value* fits = ir.CreateICmpULT(distance, ir.getInt32(type->getScalarSizeInBits()));
  return ir.CreateSelect(fits, ir.CreateBinOp(direction, value, narrow), Constant::getNullValue(type));
}

Value* emit_insert(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* base = overload.arg(0);
  Value* offset = overload.arg(2);
  Value* low_bits =
      ir.CreateNot(shift(ir, Instruction::Shl, Constant::getAllOnesValue(base->getType()), overload.arg(3)));
  Value* field = shift(ir, Instruction::Shl, low_bits, offset);
  Value* inserted = shift(ir, Instruction::Shl, overload.arg(1), offset);
  return ir.CreateOr(ir.CreateAnd(base, ir.CreateNot(field)), ir.CreateAnd(inserted, field));
}

template <Instruction::BinaryOps extension>
Value* emit_extract(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* unused = ir.CreateSub(ir.getInt32(overload.result_type()->getScalarSizeInBits()), overload.arg(2));
  Value* at_top = shift(ir, Instruction::Shl, overload.arg(0), ir.CreateSub(unused, overload.arg(1)));
  return shift(ir, extension, at_top, unused);
}

Value* emit_reverse(const Overload& overload) {
  return overload.ir.CreateUnaryIntrinsic(Intrinsic::bitreverse, overload.arg(0));
}

Value* emit_byte_product(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  const StringRef name = overload.name;
  std::array is_signed{!overload.is_unsigned(), overload.rest.starts_with("S")
                                                    ? !overload.is_unsigned()
                                                    : overload.rest.starts_with("Dv4_c")};
  if (const StringRef signs = name.split("packed_").second; !signs.empty())
    is_signed = {signs[0] == 's', signs[1] == 's'};
  const auto byte = [&](unsigned operand, unsigned index) {
    Value* bytes = overload.arg(operand);
    Value* chosen = bytes->getType()->isVectorTy()
                        ? ir.CreateExtractElement(bytes, index)
                        : ir.CreateTrunc(ir.CreateLShr(bytes, 8ULL * index), ir.getInt8Ty());
    return ir.CreateIntCast(chosen, ir.getInt32Ty(), is_signed.at(operand));
  };
  Value* sum = ir.getInt32(0);
  for (unsigned index = 0; index < 4; ++index)
    sum = ir.CreateAdd(sum, ir.CreateMul(byte(0, index), byte(1, index)));
  if (!name.contains("acc_sat")) return sum;
  return ir.CreateBinaryIntrinsic(is_signed[0] || is_signed[1] ? Intrinsic::sadd_sat : Intrinsic::uadd_sat,
                                  sum, overload.arg(2));
}

Value* emit_dot(const Overload& overload) {
  return overload.result_type()->isIntegerTy() ? emit_byte_product(overload)
                                               : find_library_function(overload.name)(overload);
}

}  // namespace

Emitter find_bit_function(StringRef name) {
  return StringSwitch<Emitter>(name)
      .Case("bitfield_insert", emit_insert)
      .Case("bitfield_extract_signed", emit_extract<Instruction::AShr>)
      .Case("bitfield_extract_unsigned", emit_extract<Instruction::LShr>)
      .Case("bit_reverse", emit_reverse)
      .Case("dot", emit_dot)
      .Case("dot_acc_sat", emit_byte_product)
      .StartsWith("dot_4x8packed_", emit_byte_product)
      .StartsWith("dot_acc_sat_4x8packed_", emit_byte_product)
      .Default(nullptr);
}

}  // namespace kl::cpu
