// The forms of the library's functions that it does not hold itself: vectors, vectors mixed with scalars, and
// results stored through a pointer to any address space.

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

char type_letter(const Type* type, bool is_unsigned) {
  if (type->isIntegerTy()) return (is_unsigned ? "htjm" : "csil")[Log2_32(type->getIntegerBitWidth() / 8)];
  return type->isDoubleTy() ? 'd' : 'f';
}

/// Mangles a function whose vector parameters have one type, and whose pointer is to a private `pointee`.
std::string mangle(const Overload& overload, ArrayRef<Value*> args, const Type* pointee) {
  std::string symbol = "_Z" + std::to_string(overload.name.size()) + overload.name.str();
  bool vector_seen = false;
  for (const Value* arg : args) {
    const Type* type = arg->getType();
    if (type->isVectorTy() && std::exchange(vector_seen, true)) {
      symbol += "S_";
      continue;
    }
    if (type->isVectorTy()) symbol += "Dv" + std::to_string(lane_count(type)) + "_";
    if (type->isPointerTy()) symbol += 'P';
    symbol += type_letter(type->isPointerTy() ? pointee : type->getScalarType(), overload.is_unsigned());
  }
  return args.empty() ? symbol + 'v' : symbol;
}

/// The scalar type of the result that a function stores through its last parameter, if it does.
Type* stored_type(const Overload& overload) {
  if (overload.function.arg_empty() || !overload.function.getFunctionType()->params().back()->isPointerTy())
    return nullptr;
  if (is_contained({"frexp", "remquo", "lgamma_r"}, overload.name)) return overload.ir.getInt32Ty();
  return overload.result_type()->getScalarType();
}

Value* emit(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  const SmallVector<Value*> args(make_pointer_range(overload.function.args()));
  Type* stored = stored_type(overload);
  if (!stored)
    if (Function* whole = overload.library.declare(mangle(overload, args, nullptr)))
      return overload.call(whole, args);

  Value* temporary = stored ? ir.CreateAlloca(stored) : nullptr;
  Value* result = PoisonValue::get(overload.result_type());
  for (unsigned lane = 0; lane < lane_count(result->getType()); ++lane) {
    SmallVector<Value*> scalars;
    for (Value* arg : args)
      scalars.push_back(arg->getType()->isVectorTy() ? ir.CreateExtractElement(arg, lane) : arg);
    if (stored) scalars.back() = temporary;
    Function* scalar = overload.library.declare(mangle(overload, scalars, stored));
    if (!scalar) overload.unsupported();
    Value* value = overload.call(scalar, scalars);
    result = result->getType()->isVectorTy() ? ir.CreateInsertElement(result, value, lane) : value;
    if (stored)
      ir.CreateStore(ir.CreateLoad(stored, temporary),
                     ir.CreateConstInBoundsGEP1_32(stored, args.back(), lane));
  }
  return result;
}

}  // namespace

Emitter find_library_function(StringRef name) {
  return Library::has_family(name) ? emit : nullptr;
}

}  // namespace kl::cpu
