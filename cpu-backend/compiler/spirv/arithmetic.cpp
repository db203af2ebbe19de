// Arithmetic, logic, comparisons and conversions.

#include <llvm/IR/MDBuilder.h>
#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::CmpInst;
using llvm::Type;
using llvm::Value;
using Operator = llvm::Instruction;

const std::map<Op, Operator::BinaryOps> binary_operators{{OpIAdd, Operator::Add},
                                                         {OpFAdd, Operator::FAdd},
                                                         {OpISub, Operator::Sub},
                                                         {OpFSub, Operator::FSub},
                                                         {OpIMul, Operator::Mul},
                                                         {OpFMul, Operator::FMul},
                                                         {OpUDiv, Operator::UDiv},
                                                         {OpSDiv, Operator::SDiv},
                                                         {OpFDiv, Operator::FDiv},
                                                         {OpUMod, Operator::URem},
                                                         {OpSRem, Operator::SRem},
                                                         {OpShiftRightLogical, Operator::LShr},
                                                         {OpShiftRightArithmetic, Operator::AShr},
                                                         {OpShiftLeftLogical, Operator::Shl},
                                                         {OpBitwiseOr, Operator::Or},
                                                         {OpBitwiseXor, Operator::Xor},
                                                         {OpBitwiseAnd, Operator::And},
                                                         {OpLogicalOr, Operator::Or},
                                                         {OpLogicalAnd, Operator::And}};

const std::map<Op, CmpInst::Predicate> comparisons{{OpIEqual, CmpInst::ICMP_EQ},
                                                   {OpINotEqual, CmpInst::ICMP_NE},
                                                   {OpLogicalEqual, CmpInst::ICMP_EQ},
                                                   {OpLogicalNotEqual, CmpInst::ICMP_NE},
                                                   {OpPtrEqual, CmpInst::ICMP_EQ},
                                                   {OpPtrNotEqual, CmpInst::ICMP_NE},
                                                   {OpUGreaterThan, CmpInst::ICMP_UGT},
                                                   {OpUGreaterThanEqual, CmpInst::ICMP_UGE},
                                                   {OpULessThan, CmpInst::ICMP_ULT},
                                                   {OpULessThanEqual, CmpInst::ICMP_ULE},
                                                   {OpSGreaterThan, CmpInst::ICMP_SGT},
                                                   {OpSGreaterThanEqual, CmpInst::ICMP_SGE},
                                                   {OpSLessThan, CmpInst::ICMP_SLT},
                                                   {OpSLessThanEqual, CmpInst::ICMP_SLE},
                                                   {OpFOrdEqual, CmpInst::FCMP_OEQ},
                                                   {OpFOrdNotEqual, CmpInst::FCMP_ONE},
                                                   {OpFOrdGreaterThan, CmpInst::FCMP_OGT},
                                                   {OpFOrdGreaterThanEqual, CmpInst::FCMP_OGE},
                                                   {OpFOrdLessThan, CmpInst::FCMP_OLT},
                                                   {OpFOrdLessThanEqual, CmpInst::FCMP_OLE},
                                                   {OpFUnordEqual, CmpInst::FCMP_UEQ},
                                                   {OpFUnordNotEqual, CmpInst::FCMP_UNE},
                                                   {OpFUnordGreaterThan, CmpInst::FCMP_UGT},
                                                   {OpFUnordGreaterThanEqual, CmpInst::FCMP_UGE},
                                                   {OpFUnordLessThan, CmpInst::FCMP_ULT},
                                                   {OpFUnordLessThanEqual, CmpInst::FCMP_ULE},
                                                   {OpLessOrGreater, CmpInst::FCMP_ONE},
                                                   {OpOrdered, CmpInst::FCMP_ORD},
                                                   {OpUnordered, CmpInst::FCMP_UNO}};

/// The instructions that are a built-in function of OpenCL C with the same operands.
const std::map<Op, const char*> functions{{OpIsNan, "isnan"},        {OpIsInf, "isinf"},
                                          {OpIsFinite, "isfinite"},  {OpIsNormal, "isnormal"},
                                          {OpSignBitSet, "signbit"}, {OpBitReverse, "bit_reverse"}};

/// The error that OpenCL allows a division of floats, in units of the last place.
constexpr float division_ulps = 2.5;

class Arithmetic {
public:
  Arithmetic(Reader& reader, const Instruction& it) : reader_(reader), b_(reader.b), it_(it) {}

  Value* translate() {
    if (const auto found = binary_operators.find(it_.op); found != binary_operators.end())
      return binary(found->second, operand(0), operand(1));
    if (const auto found = comparisons.find(it_.op); found != comparisons.end())
      return compare(found->second);
    if (const auto found = functions.find(it_.op); found != functions.end()) return function(found->second);
    switch (it_.op) {
      case OpSNegate:
        return binary(Operator::Sub, llvm::Constant::getNullValue(operand(0)->getType()), operand(0));
      case OpFNegate:
        return b_.CreateFNeg(real(operand(0)));
      case OpNot:
      case OpLogicalNot:
        return b_.CreateNot(integer(operand(0)));
      case OpSMod:
        return with_divisors_sign(binary(Operator::SRem, operand(0), operand(1)));
      case OpFRem:
        return real_remainder();
      case OpFMod:
        return with_divisors_sign(real_remainder());
      case OpVectorTimesScalar:
        require(operand(1)->getType()->isFloatingPointTy(), "a vector's factor is no scalar");
        return binary(Operator::FMul, operand(0), b_.CreateVectorSplat(lanes(operand(0)), operand(1)));
      case OpDot:
        return dot();
      case OpAny:
        return across_lanes(Operator::Or, truths(operand(0)));
      case OpAll:
        return across_lanes(Operator::And, truths(operand(0)));
      case OpSelect:
        require(!llvm::SelectInst::areInvalidOperands(operand(0), operand(1), operand(2)),
                "the operands of a selection do not suit each other");
        return b_.CreateSelect(operand(0), operand(1), operand(2));
      case OpBitCount:
        return resize(b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, integer(operand(0))), type());
      case OpBitFieldInsert:
        return bit_field("bitfield_insert", 2);
      case OpBitFieldSExtract:
        return bit_field("bitfield_extract_signed", 1);
      case OpBitFieldUExtract:
        return bit_field("bitfield_extract_unsigned", 1);
      case OpIAddCarry:
      case OpISubBorrow:
      case OpUMulExtended:
      case OpSMulExtended:
        return with_high_part();
      case OpSDot:
      case OpSDotAccSat:
        return byte_product("ss");
      case OpUDot:
      case OpUDotAccSat:
        return byte_product("uu");
      case OpSUDot:
      case OpSUDotAccSat:
        return byte_product("su");
      case OpCopyObject:
      case OpExpectKHR:
        return operand(0);
      default:
        return conversion();
    }
  }

private:
  Type* type() const { return reader_.type(it_.type); }
  Value* operand(std::size_t index) { return reader_.value(it_[index]); }
  Value* word(std::size_t index) { return resize(operand(index), b_.getInt32Ty()); }
  const Instruction* decoration(Decoration kind) const { return reader_.source.decoration(it_.result, kind); }

  static Value* integer(Value* value) {
    require(value->getType()->isIntOrIntVectorTy(), "an operand should be an integer");
    return value;
  }

  static Value* real(Value* value) {
    require(value->getType()->isFPOrFPVectorTy(), "an operand should be a floating-point number");
    return value;
  }

  static unsigned lanes(const Value* value) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
    return vector ? vector->getNumElements() : 1;
  }

  /// Of operands that all have one type.
  Value* function(const char* name) {
    const auto args = reader_.values_of(it_.operands);
    (it_.op == OpBitReverse ? integer : real)(operand(0));
    require(is_numeric(type()) && operand(0)->getType() == args.back()->getType(),
            "the operands of an operator differ in type");
    return reader_.call(name, type(), args);
  }

  Value* bit_field(const char* name, std::size_t values) {
    llvm::SmallVector<Value*> args;
    for (std::size_t index = 0; index < values + 2; ++index)
      args.push_back(index < values ? integer(operand(index)) : word(index));
    require(operand(0)->getType() == type() && operand(values - 1)->getType() == type(),
            "the operands of a bit field differ in type");
    return reader_.call(name, type(), args);
  }

  Value* resize(Value* value, Type* to) {
    const bool narrows = to->getScalarSizeInBits() < integer(value)->getType()->getScalarSizeInBits();
    return cast(narrows ? Operator::Trunc : Operator::ZExt, value, to);
  }

  Value* binary(Operator::BinaryOps operation, Value* x, Value* y) {
    const bool is_real =
        llvm::is_contained({Operator::FAdd, Operator::FSub, Operator::FMul, Operator::FDiv}, operation);
    const auto checked = is_real ? real : integer;
    if (Operator::isShift(operation)) y = resize(y, x->getType());
    require(checked(x)->getType() == y->getType(), "the operands of an operator differ in type");
    Value* result = b_.CreateBinOp(operation, x, y);
    if (auto* made = llvm::dyn_cast<llvm::BinaryOperator>(result))
      is_real ? allow_liberties(*made) : forbid_wrapping(*made);
    return result;
  }

  void forbid_wrapping(llvm::BinaryOperator& made) const {
    if (!llvm::isa<llvm::OverflowingBinaryOperator>(made)) return;
    made.setHasNoSignedWrap(decoration(DecorationNoSignedWrap) != nullptr);
    made.setHasNoUnsignedWrap(decoration(DecorationNoUnsignedWrap) != nullptr);
  }

  void allow_liberties(llvm::BinaryOperator& made) const {
    const Instruction* mode = decoration(DecorationFPFastMathMode);
    const std::uint32_t bits = mode ? (*mode)[2] : 0;
    made.setFast(reader_.liberties.fast_math || (bits & FPFastMathModeFastMask) != 0);
    if ((bits & FPFastMathModeAllowRecipMask) != 0) made.setHasAllowReciprocal(true);
    if (made.getOpcode() == Operator::FDiv && made.getType()->getScalarType()->isFloatTy() &&
        !reader_.liberties.exact_division)
      made.setMetadata(llvm::LLVMContext::MD_fpmath,
                       llvm::MDBuilder(b_.getContext()).createFPMath(division_ulps));
  }

  Value* compare(CmpInst::Predicate predicate) {
    Value* x = operand(0);
    Value* y = operand(1);
    if (!x->getType()->isPointerTy() || !CmpInst::isIntPredicate(predicate))
      (CmpInst::isIntPredicate(predicate) ? integer : real)(x);
    require(x->getType() == y->getType(), "the operands of a comparison differ in type");
    return b_.CreateCmp(predicate, x, y);
  }

  /// A specialisation constant cannot call a function.
  Value* real_remainder() {
    const bool folds = llvm::isa<llvm::Constant>(real(operand(0))) && llvm::isa<llvm::Constant>(operand(1)) &&
                       operand(0)->getType() == operand(1)->getType();
    return folds ? b_.CreateFRem(operand(0), operand(1)) : function("fmod");
  }

  Value* with_divisors_sign(Value* remainder) {
    Value* divisor = operand(1);

    if (it_.op == OpSMod) {
      Value* is_opposed =
          b_.CreateAnd(b_.CreateIsNeg(b_.CreateXor(remainder, divisor)), b_.CreateIsNotNull(remainder));
      return b_.CreateSelect(is_opposed, b_.CreateAdd(remainder, divisor), remainder);
    }
    require(divisor->getType() == remainder->getType(), "the operands of an operator differ in type");
    Value* signed_alike = b_.CreateCopySign(remainder, divisor);
    return b_.CreateSelect(b_.CreateFCmpONE(remainder, signed_alike), b_.CreateFAdd(remainder, divisor),
                           signed_alike);
  }

  /// Clang passes on the integers that OpenCL C's `any` and `all` were given, of which the signs count.
  Value* truths(Value* value) {
    return integer(value)->getType()->isIntOrIntVectorTy(1) ? value : b_.CreateIsNeg(value);
  }

  Value* across_lanes(Operator::BinaryOps operation, Value* vector) {
    if (!vector->getType()->isVectorTy()) return vector;
    Value* total = b_.CreateExtractElement(vector, std::uint64_t{0});
    for (unsigned lane = 1; lane < lanes(vector); ++lane)
      total = binary(operation, total, b_.CreateExtractElement(vector, lane));
    return total;
  }

  Value* dot() {
    if (lanes(operand(0)) <= 4) {
      require(type()->isFloatingPointTy(), "a dot product is no number");
      return function("dot");
    }
    return across_lanes(Operator::FAdd, binary(Operator::FMul, operand(0), operand(1)));
  }

  Value* byte_product(const std::string& signs) {
    const bool accumulates = llvm::is_contained({OpSDotAccSat, OpUDotAccSat, OpSUDotAccSat}, it_.op);
    llvm::SmallVector<Value*> args = reader_.values_of(
        std::span(it_.operands).first(std::min<std::size_t>(it_.operands.size(), accumulates ? 3 : 2)));
    for (Value*& arg : args) {
      require(integer(arg)->getType()->getPrimitiveSizeInBits() == 32 && type()->isIntegerTy(),
              "the device's dot products take four bytes, and accumulate in 32 bits");
      arg = b_.CreateBitCast(arg, b_.getInt32Ty());
    }
    Value* sum = reader_.call((accumulates ? "dot_acc_sat_4x8packed_" : "dot_4x8packed_") + signs,
                              b_.getInt32Ty(), args);
    return b_.CreateIntCast(sum, type(), signs != "uu");
  }

  Value* with_high_part() {
    Value* x = operand(0);
    Value* y = operand(1);
    Value* low = binary(it_.op == OpIAddCarry    ? Operator::Add
                        : it_.op == OpISubBorrow ? Operator::Sub
                                                 : Operator::Mul,
                        x, y);
    Value* high = nullptr;
    if (it_.op == OpIAddCarry || it_.op == OpISubBorrow)
      high = b_.CreateZExt(it_.op == OpIAddCarry ? b_.CreateICmpULT(low, x) : b_.CreateICmpULT(x, y),
                           x->getType());
    else
      high = reader_.call("mul_hi", x->getType(), {x, y}, mangled(x->getType(), it_.op == OpUMulExtended));
    Value* pair = llvm::PoisonValue::get(llvm::StructType::get(x->getType(), x->getType()));
    return b_.CreateInsertValue(b_.CreateInsertValue(pair, low, 0), high, 1);
  }

  Value* cast(Operator::CastOps operation, Value* value, Type* to) {
    if (value->getType() == to) return value;
    require(llvm::CastInst::castIsValid(operation, value, to), "a conversion does not suit its operand");
    return b_.CreateCast(operation, value, to);
  }

  Value* convert(bool from_signed, bool to_signed) {
    Value* value = operand(0);
    require(is_numeric(value->getType()) && is_numeric(type()) &&
                CmpInst::makeCmpResultType(value->getType()) == CmpInst::makeCmpResultType(type()),
            "a conversion does not suit its operand");
    const bool saturates =
        decoration(DecorationSaturatedConversion) || it_.op == OpSatConvertSToU || it_.op == OpSatConvertUToS;
    const Instruction* rounding = decoration(DecorationFPRoundingMode);
    if (!saturates && !rounding)
      return cast(llvm::CastInst::getCastOpcode(value, from_signed, type(), to_signed), value, type());
    const std::string name = std::string(to_signed ? "convert_type" : "convert_utype") +
                             (saturates ? "_sat" : "") + (rounding ? rounding_suffix((*rounding)[2]) : "");
    return reader_.call(name, type(), {value}, mangled(value->getType(), !from_signed));
  }

  Value* reinterpret() {
    Value* value = operand(0);
    if (value->getType()->isPointerTy() && type()->isPointerTy())
      return cast(Operator::AddrSpaceCast, value, type());
    if (value->getType()->isPointerTy()) value = b_.CreatePtrToInt(value, b_.getInt64Ty());
    require(type()->isSized(), "a result has no size");
    if (!type()->isPointerTy()) return cast(Operator::BitCast, value, type());
    return b_.CreateIntToPtr(cast(Operator::BitCast, value, b_.getInt64Ty()), type());
  }

  Value* conversion() {
    switch (it_.op) {
      case OpConvertFToS:
      case OpConvertSToF:
      case OpSConvert:
      case OpFConvert:
        return convert(true, true);
      case OpConvertFToU:
      case OpSatConvertSToU:
        return convert(true, false);
      case OpConvertUToF:
      case OpSatConvertUToS:
        return convert(false, true);
      case OpUConvert:
        return convert(false, false);
      case OpConvertPtrToU:
        return cast(Operator::PtrToInt, operand(0), type());
      case OpConvertUToPtr:
        return cast(Operator::IntToPtr, operand(0), type());
      case OpPtrCastToGeneric:
      case OpGenericCastToPtr:
        return cast(Operator::AddrSpaceCast, operand(0), type());
      case OpBitcast:
        return reinterpret();
      default:
        return nullptr;
    }
  }

  Reader& reader_;
  llvm::IRBuilder<>& b_;
  const Instruction& it_;
};

}  // namespace

const char* rounding_suffix(std::uint32_t mode) {
  return std::array{"_rte", "_rtz", "_rtp", "_rtn"}.at(mode % 4);
}

Value* translate_arithmetic(Reader& reader, const Instruction& instruction) {
  return Arithmetic(reader, instruction).translate();
}

}  // namespace kl::cpu::spirv
