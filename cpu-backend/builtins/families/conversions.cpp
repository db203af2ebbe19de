// convert_TYPE[N][_sat][_ROUNDING]

#include <cmath>

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

Type* bits_type(Type* type) {
  return type->getWithNewType(IntegerType::get(type->getContext(), type->getScalarSizeInBits()));
}

/// Whether a directed rounding of an inexact number makes its magnitude greater.
Value* rounds_away(IRBuilder<>& ir, Value* negative, Rounding rounding) {
  if (rounding == Rounding::zero) return Constant::getNullValue(negative->getType());
  return rounding == Rounding::down ? negative : ir.CreateNot(negative);
}

/// Moves a number away from zero by `steps` representable values.
Value* step_away(IRBuilder<>& ir, Value* value, Value* steps) {
  return ir.CreateBitCast(ir.CreateAdd(ir.CreateBitCast(value, steps->getType()), steps), value->getType());
}

Value* integer_to_integer(IRBuilder<>& ir, Value* value, bool from_signed, Type* type, bool to_signed,
                          bool saturate) {
  Type* source = value->getType();
  const unsigned from_bits = source->getScalarSizeInBits(), to_bits = type->getScalarSizeInBits();
  if (saturate && from_signed && (!to_signed || to_bits < from_bits)) {
    const APInt least = to_signed ? APInt::getSignedMinValue(to_bits).sext(from_bits) : APInt(from_bits, 0);
    value = ir.CreateBinaryIntrinsic(Intrinsic::smax, value, ConstantInt::get(source, least));
  }
  if (saturate && to_bits - to_signed < from_bits - from_signed) {
    Value* greatest = ConstantInt::get(source, APInt::getLowBitsSet(from_bits, to_bits - to_signed));
    value = ir.CreateBinaryIntrinsic(from_signed ? Intrinsic::smin : Intrinsic::umin, value, greatest);
  }
  return ir.CreateIntCast(value, type, from_signed);
}

Value* float_to_integer(IRBuilder<>& ir, Value* value, Type* type, bool is_signed, bool saturate,
                        Rounding rounding) {
  // A half cannot hold the integer types' limits.
  if (value->getType()->getScalarType()->isHalfTy())
    value = ir.CreateFPExt(value, type->getWithNewType(ir.getFloatTy()));
  if (rounding == Rounding::nearest) value = ir.CreateUnaryIntrinsic(Intrinsic::rint, value);
  if (rounding == Rounding::up) value = ir.CreateUnaryIntrinsic(Intrinsic::ceil, value);
  if (rounding == Rounding::down) value = ir.CreateUnaryIntrinsic(Intrinsic::floor, value);

  const unsigned bits = type->getScalarSizeInBits();
  const double end = std::ldexp(1.0, bits - is_signed);
  const auto number = [&](double x) { return ConstantFP::get(value->getType(), x); };
  if (saturate) {
    if (is_signed) value = ir.CreateSelect(ir.CreateFCmpUNO(value, value), number(0), value);
    Value* least = number(is_signed ? -end : 0);
    value = ir.CreateSelect(ir.CreateFCmpOGT(value, least), value, least);
  }
  // An out-of-range result is the implementation's to define, so it may not be poison.
  if (bits < 32) {
    if (saturate) value = ir.CreateSelect(ir.CreateFCmpOLT(value, number(end - 1)), value, number(end - 1));
    Value* wide = ir.CreateFPToSI(value, type->getWithNewBitWidth(32));
    return ir.CreateTrunc(saturate ? wide : ir.CreateFreeze(wide), type);
  }
  Value* result = is_signed ? ir.CreateFPToSI(value, type) : ir.CreateFPToUI(value, type);
  if (!saturate) return ir.CreateFreeze(result);
  Value* greatest = ConstantInt::get(type, APInt::getLowBitsSet(bits, bits - is_signed));
  return ir.CreateSelect(ir.CreateFCmpOLT(value, number(end)), result, greatest);
}

Value* integer_to_float(IRBuilder<>& ir, Value* value, bool is_signed, Type* type, Rounding rounding) {
  if (type->getScalarType()->isHalfTy()) {
    Value* wide = integer_to_float(ir, value, is_signed, type->getWithNewType(ir.getFloatTy()), rounding);
    return narrow_float(ir, wide, type, rounding);
  }
  Type* source = value->getType();
  const unsigned precision = type->getFPMantissaWidth();
  if (rounding == Rounding::nearest || source->getScalarSizeInBits() <= precision)
    return is_signed ? ir.CreateSIToFP(value, type) : ir.CreateUIToFP(value, type);

  // Clearing the bits that do not fit makes the conversion exact.
  Value* negative = is_signed ? ir.CreateIsNeg(value) : ConstantInt::getFalse(source->getWithNewBitWidth(1));
  Value* magnitude = ir.CreateSelect(negative, ir.CreateNeg(value), value);
  Value* zeros = ir.CreateBinaryIntrinsic(Intrinsic::ctlz, ir.CreateOr(magnitude, 1), ir.getTrue());
  Value* lost = ir.CreateAnd(
      magnitude, ir.CreateLShr(ir.CreateLShr(Constant::getAllOnesValue(source), precision), zeros));
  Value* away = ir.CreateAnd(ir.CreateIsNotNull(lost), rounds_away(ir, negative, rounding));
  Value* result = step_away(ir, ir.CreateUIToFP(ir.CreateXor(magnitude, lost), type),
                            ir.CreateZExt(away, bits_type(type)));
  return ir.CreateSelect(negative, ir.CreateFNeg(result), result);
}

Value* emit_conversion(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* value = overload.arg(0);
  Type* type = overload.result_type();
  const bool from_signed = !overload.is_unsigned(), to_signed = !overload.name.starts_with("convert_u");
  const bool saturate = overload.name.contains("_sat");
  const Rounding rounding =
      rounding_of(overload.name, type->isFPOrFPVectorTy() ? Rounding::nearest : Rounding::zero);
  if (value->getType()->isIntOrIntVectorTy()) {
    return type->isIntOrIntVectorTy() ? integer_to_integer(ir, value, from_signed, type, to_signed, saturate)
                                      : integer_to_float(ir, value, from_signed, type, rounding);
  }
  if (type->isIntOrIntVectorTy()) return float_to_integer(ir, value, type, to_signed, saturate, rounding);
  if (type->getScalarSizeInBits() < value->getType()->getScalarSizeInBits())
    return narrow_float(ir, value, type, rounding);
  return ir.CreateFPExt(value, type);
}

}  // namespace

Rounding rounding_of(StringRef name, Rounding otherwise) {
  return StringSwitch<Rounding>(name)
      .EndsWith("_rte", Rounding::nearest)
      .EndsWith("_rtz", Rounding::zero)
      .EndsWith("_rtp", Rounding::up)
      .EndsWith("_rtn", Rounding::down)
      .Default(otherwise);
}

Value* narrow_float(IRBuilder<>& ir, Value* value, Type* type, Rounding rounding) {
  Value* nearest = ir.CreateFPTrunc(value, type);
  if (rounding == Rounding::nearest) return nearest;

  Value* exact = ir.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  Value* rounded = ir.CreateUnaryIntrinsic(Intrinsic::fabs, ir.CreateFPExt(nearest, value->getType()));
  Value* away = rounds_away(ir, ir.CreateFCmpOLT(value, Constant::getNullValue(value->getType())), rounding);
  Value* steps = ir.CreateSelect(away, ir.CreateZExt(ir.CreateFCmpOLT(rounded, exact), bits_type(type)),
                                 ir.CreateSExt(ir.CreateFCmpOGT(rounded, exact), bits_type(type)));
  return step_away(ir, nearest, steps);
}

Emitter find_conversion(StringRef name) {
  return name.starts_with("convert_") ? emit_conversion : nullptr;
}

}  // namespace kl::cpu
