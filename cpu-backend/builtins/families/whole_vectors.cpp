// The library's functions that take an instruction or two on a whole vector. Its scalar forms give the same
// results, but code that keeps its vectors would spend most of its time taking them apart.

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

/// An argument, spread over the result's components if it is a scalar.
Value* spread(const Overload& overload, unsigned index) {
  Value* value = overload.arg(index);
  return value->getType()->isVectorTy()
             ? value
             : overload.ir.CreateVectorSplat(lane_count(overload.result_type()), value);
}

Value* intrinsic(const Overload& overload, Intrinsic::ID id) {
  SmallVector<Value*, 3> args;
  for (unsigned index = 0; index < overload.function.arg_size(); ++index)
    args.push_back(spread(overload, index));
  return overload.ir.CreateIntrinsic(overload.result_type(), id, args);
}

Value* clamped(const Overload& overload, Intrinsic::ID least, Intrinsic::ID greatest) {
  Value* raised = overload.ir.CreateBinaryIntrinsic(greatest, overload.arg(0), spread(overload, 1));
  return overload.ir.CreateBinaryIntrinsic(least, raised, spread(overload, 2));
}

Value* of_floats(const Overload& overload) {
  if (overload.name == "clamp") return clamped(overload, Intrinsic::minnum, Intrinsic::maxnum);
  if (overload.name == "mix") {
    Value* difference = overload.ir.CreateFSub(overload.arg(1), overload.arg(0));
    return overload.ir.CreateIntrinsic(overload.result_type(), Intrinsic::fmuladd,
                                       {difference, spread(overload, 2), overload.arg(0)});
  }
  const Intrinsic::ID id = StringSwitch<Intrinsic::ID>(overload.name)
                               .Case("fmin", Intrinsic::minnum)
                               .Case("fmax", Intrinsic::maxnum)
                               .Case("fabs", Intrinsic::fabs)
                               .Case("floor", Intrinsic::floor)
                               .Case("ceil", Intrinsic::ceil)
                               .Case("trunc", Intrinsic::trunc)
                               .Case("sqrt", Intrinsic::sqrt)
                               .Case("copysign", Intrinsic::copysign)
                               .Case("fma", Intrinsic::fma)
                               .Case("mad", Intrinsic::fmuladd)
                               .Default(Intrinsic::not_intrinsic);
  return id == Intrinsic::not_intrinsic ? nullptr : intrinsic(overload, id);
}

Value* high_half_of_product(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Type* type = overload.result_type();
  const unsigned bits = type->getScalarSizeInBits();
  const auto widened = [&](unsigned index) {
    return ir.CreateIntCast(overload.arg(index), type->getWithNewBitWidth(2 * bits), !overload.is_unsigned());
  };
  return ir.CreateTrunc(ir.CreateLShr(ir.CreateMul(widened(0), widened(1)), bits), type);
}

Value* of_integers(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  const StringRef name = overload.name;
  const bool is_signed = !overload.is_unsigned();
  const Intrinsic::ID least = is_signed ? Intrinsic::smin : Intrinsic::umin;
  const Intrinsic::ID greatest = is_signed ? Intrinsic::smax : Intrinsic::umax;
  if (name == "min") return intrinsic(overload, least);
  if (name == "max") return intrinsic(overload, greatest);
  if (name == "clamp") return clamped(overload, least, greatest);
  if (name == "add_sat") return intrinsic(overload, is_signed ? Intrinsic::sadd_sat : Intrinsic::uadd_sat);
  if (name == "sub_sat") return intrinsic(overload, is_signed ? Intrinsic::ssub_sat : Intrinsic::usub_sat);
  if (name == "popcount") return intrinsic(overload, Intrinsic::ctpop);
  if (name == "mul24") return ir.CreateMul(overload.arg(0), overload.arg(1));
  if (name == "mad24") return ir.CreateAdd(ir.CreateMul(overload.arg(0), overload.arg(1)), overload.arg(2));
  if (name == "mul_hi" && overload.result_type()->getScalarSizeInBits() < 64)
    return high_half_of_product(overload);
  if (name == "abs")
    return is_signed ? ir.CreateBinaryIntrinsic(Intrinsic::abs, overload.arg(0), ir.getFalse())
                     : overload.arg(0);
  if (name == "abs_diff") {
    Value* larger = intrinsic(overload, greatest);
    return ir.CreateSub(larger, intrinsic(overload, least));
  }
  if (name == "rotate")
    return ir.CreateIntrinsic(overload.result_type(), Intrinsic::fshl,
                              {overload.arg(0), overload.arg(0), overload.arg(1)});
  if (name != "hadd" && name != "rhadd") return nullptr;
  Value* differing = ir.CreateXor(overload.arg(0), overload.arg(1));
  Value* half = is_signed ? ir.CreateAShr(differing, 1) : ir.CreateLShr(differing, 1);
  return name == "hadd" ? ir.CreateAdd(ir.CreateAnd(overload.arg(0), overload.arg(1)), half)
                        : ir.CreateSub(ir.CreateOr(overload.arg(0), overload.arg(1)), half);
}

}  // namespace

Value* emit_on_whole_vectors(const Overload& overload) {
  const Type* type = overload.result_type();
  if (!type->isVectorTy() || type->getScalarType()->isHalfTy()) return nullptr;
  return type->isFPOrFPVectorTy() ? of_floats(overload) : of_integers(overload);
}

}  // namespace kl::cpu
