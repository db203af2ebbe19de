// The forms of the library's functions that it does not hold itself: vectors, vectors mixed with scalars,
// halves, and results stored through a pointer to any address space.

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

std::string type_code(const Type* type, bool is_unsigned) {
  const std::string integers = is_unsigned ? "htjm" : "csil";
  if (type->isIntegerTy()) return integers.substr(Log2_32(type->getIntegerBitWidth() / 8), 1);
  return type->isDoubleTy() ? "d" : type->isFloatTy() ? "f" : "Dh";
}

/// Mangles a function whose vector parameters have one type, and whose last points to `stored` if there is
/// one.
std::string mangle(const Overload& overload, ArrayRef<Type*> parameters, const Type* stored) {
  std::string symbol = "_Z" + std::to_string(overload.name.size()) + overload.name.str();
  bool vector_seen = false;
  for (const Type* type : parameters) {
    if (type->isVectorTy() && std::exchange(vector_seen, true)) {
      symbol += "S_";
      continue;
    }
    if (type->isVectorTy()) symbol += "Dv" + std::to_string(lane_count(type)) + "_";
    symbol += type_code(type->getScalarType(), overload.is_unsigned());
  }
  if (stored) symbol += "P" + type_code(stored, false);
  return parameters.empty() ? symbol + 'v' : symbol;
}

Type* half_to_float(Type* type) {
  return type && type->getScalarType()->isHalfTy()
             ? type->getWithNewType(Type::getFloatTy(type->getContext()))
             : type;
}

/// The library's function for some arguments, and what it stores through its last parameter.
struct Form {
  Function* function = nullptr;
  Type* stored = nullptr;
};

Form find_form(const Overload& overload, SmallVector<Type*> parameters, Type* stored) {
  if (Function* exact = overload.library.declare(mangle(overload, parameters, stored)))
    return {exact, stored};
  for (Type*& type : parameters) type = half_to_float(type);
  return {overload.library.declare(mangle(overload, parameters, half_to_float(stored))),
          half_to_float(stored)};
}

Value* cast_float(IRBuilder<>& ir, Value* value, Type* type) {
  return value->getType() == type ? value : ir.CreateFPCast(value, type);
}

Value* call_form(const Overload& overload, Function* function, SmallVector<Value*> args, Type* result) {
  for (auto [value, parameter] : zip(args, function->args()))
    value = cast_float(overload.ir, value, parameter.getType());
  return cast_float(overload.ir, overload.call(function, args), result);
}

Value* emit(const Overload& overload) {
  if (Value* whole = emit_on_whole_vectors(overload)) return whole;
  IRBuilder<>& ir = overload.ir;
  Type* result_type = overload.result_type();
  SmallVector<Value*> args(make_pointer_range(overload.function.args()));
  SmallVector<Type*> parameters(overload.function.getFunctionType()->params());
  Value* destination = nullptr;
  Type* stored = nullptr;
  if (!args.empty() && parameters.back()->isPointerTy()) {
    destination = args.pop_back_val();
    parameters.pop_back();
    const bool stores_int = is_contained({"frexp", "remquo", "lgamma_r"}, overload.name);
    stored = stores_int ? ir.getInt32Ty() : result_type->getScalarType();
  } else if (Function* exact = find_form(overload, parameters, nullptr).function) {
    return call_form(overload, exact, args, result_type);
  }

  for (Type*& type : parameters) type = type->getScalarType();
  const Form scalar = find_form(overload, parameters, stored);
  if (!scalar.function) overload.unsupported();
  Value* temporary = stored ? ir.CreateAlloca(scalar.stored) : nullptr;
  Value* result = PoisonValue::get(result_type);
  for (unsigned lane = 0; lane < lane_count(result_type); ++lane) {
    SmallVector<Value*> scalars;
    for (Value* arg : args)
      scalars.push_back(arg->getType()->isVectorTy() ? ir.CreateExtractElement(arg, lane) : arg);
    if (stored) scalars.push_back(temporary);
    Value* value = call_form(overload, scalar.function, scalars, result_type->getScalarType());
    result = result_type->isVectorTy() ? ir.CreateInsertElement(result, value, lane) : value;
    if (stored) {
      Value* second = cast_float(ir, ir.CreateLoad(scalar.stored, temporary), stored);
      ir.CreateStore(second, ir.CreateConstInBoundsGEP1_32(stored, destination, lane));
    }
  }
  return result;
}

}  // namespace

Emitter find_library_function(StringRef name) {
  return Library::has_family(name) ? emit : nullptr;
}

}  // namespace kl::cpu
