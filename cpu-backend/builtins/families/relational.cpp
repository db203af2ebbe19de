// Comparisons, classification, selection and shuffles.

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

/// True is 1 in a scalar, and all ones in a vector.
Value* truth(const Overload& overload, Value* condition) {
  return overload.ir.CreateIntCast(condition, overload.result_type(), condition->getType()->isVectorTy());
}

Value* as_bits(IRBuilder<>& ir, Value* value) {
  Type* type = value->getType();
  return ir.CreateBitCast(value, type->getWithNewType(ir.getIntNTy(type->getScalarSizeInBits())));
}

template <CmpInst::Predicate predicate>
Value* emit_comparison(const Overload& overload) {
  // `isnan` compares its one argument with itself.
  Value* last = overload.arg(overload.function.arg_size() - 1);
  return truth(overload, overload.ir.CreateFCmp(predicate, overload.arg(0), last));
}

Value* magnitude(const Overload& overload) {
  return overload.ir.CreateUnaryIntrinsic(Intrinsic::fabs, overload.arg(0));
}

template <CmpInst::Predicate predicate>
Value* emit_against_infinity(const Overload& overload) {
  Value* infinity = ConstantFP::getInfinity(overload.arg(0)->getType());
  return truth(overload, overload.ir.CreateFCmp(predicate, magnitude(overload), infinity));
}

Value* emit_isnormal(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Type* type = overload.arg(0)->getType();
  Value* smallest =
      ConstantFP::get(type, APFloat::getSmallestNormalized(type->getScalarType()->getFltSemantics()));
  Value* size = magnitude(overload);
  Value* large_enough = ir.CreateFCmpOGE(size, smallest);
  return truth(overload, ir.CreateAnd(large_enough, ir.CreateFCmpOLT(size, ConstantFP::getInfinity(type))));
}

Value* emit_signbit(const Overload& overload) {
  return truth(overload, overload.ir.CreateIsNeg(as_bits(overload.ir, overload.arg(0))));
}

template <Instruction::BinaryOps combine>
Value* emit_reduction(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* vector = overload.arg(0);
  Value* all = overload.lanes == 1 ? vector : ir.CreateExtractElement(vector, ir.getInt32(0));
  for (unsigned lane = 1; lane < overload.lanes; ++lane)
    all = ir.CreateBinOp(combine, all, ir.CreateExtractElement(vector, lane));
  return truth(overload, ir.CreateIsNeg(all));
}

Value* emit_bitselect(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* a = as_bits(ir, overload.arg(0));
  Value* difference = ir.CreateXor(a, as_bits(ir, overload.arg(1)));
  return ir.CreateBitCast(ir.CreateXor(a, ir.CreateAnd(difference, as_bits(ir, overload.arg(2)))),
                          overload.result_type());
}

Value* emit_select(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* condition =
      overload.lanes == 1 ? ir.CreateIsNotNull(overload.arg(2)) : ir.CreateIsNeg(overload.arg(2));
  return ir.CreateSelect(condition, overload.arg(1), overload.arg(0));
}

Value* emit_shuffle(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  const bool two_sources = overload.function.arg_size() == 3;
  Value* mask = overload.arg(two_sources ? 2 : 1);
  Value* result = PoisonValue::get(overload.result_type());
  for (unsigned lane = 0; lane < lane_count(result->getType()); ++lane) {
    Value* choice = ir.CreateExtractElement(mask, lane);
    Value* index = ir.CreateAnd(choice, overload.lanes - 1);
    Value* value = ir.CreateExtractElement(overload.arg(0), index);
    if (two_sources) {
      Value* second = ir.CreateExtractElement(overload.arg(1), index);
      value = ir.CreateSelect(ir.CreateIsNull(ir.CreateAnd(choice, overload.lanes)), value, second);
    }
    result = ir.CreateInsertElement(result, value, lane);
  }
  return result;
}

}  // namespace

Emitter find_relational(StringRef name) {
  return StringSwitch<Emitter>(name)
      .Case("isequal", emit_comparison<CmpInst::FCMP_OEQ>)
      .Case("isnotequal", emit_comparison<CmpInst::FCMP_UNE>)
      .Case("isgreater", emit_comparison<CmpInst::FCMP_OGT>)
      .Case("isgreaterequal", emit_comparison<CmpInst::FCMP_OGE>)
      .Case("isless", emit_comparison<CmpInst::FCMP_OLT>)
      .Case("islessequal", emit_comparison<CmpInst::FCMP_OLE>)
      .Case("islessgreater", emit_comparison<CmpInst::FCMP_ONE>)
      .Case("isordered", emit_comparison<CmpInst::FCMP_ORD>)
      .Cases({"isunordered", "isnan"}, emit_comparison<CmpInst::FCMP_UNO>)
      .Case("isfinite", emit_against_infinity<CmpInst::FCMP_OLT>)
      .Case("isinf", emit_against_infinity<CmpInst::FCMP_OEQ>)
      .Case("isnormal", emit_isnormal)
      .Case("signbit", emit_signbit)
      .Case("any", emit_reduction<Instruction::Or>)
      .Case("all", emit_reduction<Instruction::And>)
      .Case("bitselect", emit_bitselect)
      .Case("select", emit_select)
      .Cases({"shuffle", "shuffle2"}, emit_shuffle)
      .Default(nullptr);
}

}  // namespace kl::cpu
