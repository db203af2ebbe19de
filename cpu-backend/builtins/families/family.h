#pragma once

#include <llvm/IR/IRBuilder.h>

#include "cpu-backend/builtins/library.h"
#include "cpu-backend/builtins/mangled_name.h"

namespace kl::cpu {

/// One overload of a built-in, whose body is being written.
struct Overload : MangledName {
  llvm::Function& function;
  llvm::IRBuilder<>& ir;
  Library& library;

  llvm::Value* arg(unsigned index) const {
    if (index >= function.arg_size()) unsupported();
    return function.getArg(index);
  }
  llvm::Type* result_type() const { return function.getReturnType(); }

  llvm::Value* call(llvm::Function* callee, llvm::ArrayRef<llvm::Value*> args) const;
  /// Calls a function that the library defines or the compiler implements.
  llvm::Value* call(llvm::StringRef symbol, llvm::Type* result, llvm::ArrayRef<llvm::Value*> args) const;

  /// Writes `condition ? yes() : no()` with branches. Both give null, or values of one type.
  llvm::Value* branch(llvm::Value* condition, llvm::function_ref<llvm::Value*()> yes,
                      llvm::function_ref<llvm::Value*()> no) const;

  /// Throws the error for an overload that the driver does not implement.
  [[noreturn]] void unsupported() const;
};

/// 1 for a scalar.
unsigned lane_count(const llvm::Type* type);

/// Writes an overload's body up to its `ret`, and gives its result. That of a void function is ignored.
using Emitter = llvm::Value* (*)(const Overload&);

// Each family gives the emitter for a plain name of its own, and null for any other.
Emitter find_atomic(llvm::StringRef name);
Emitter find_bit_function(llvm::StringRef name);
Emitter find_block_access(llvm::StringRef name);
Emitter find_collective(llvm::StringRef name);
Emitter find_conversion(llvm::StringRef name);
Emitter find_image_function(llvm::StringRef name);
Emitter find_library_function(llvm::StringRef name);
Emitter find_relational(llvm::StringRef name);
Emitter find_vector_access(llvm::StringRef name);
Emitter find_work_group_function(llvm::StringRef name);

/// A function of the library on vectors, if it need not go by components; otherwise null.
llvm::Value* emit_on_whole_vectors(const Overload& overload);

enum class Rounding { nearest, zero, up, down };

/// What a name's suffix, such as `_rtz`, asks for.
Rounding rounding_of(llvm::StringRef name, Rounding otherwise);

/// Converts to a narrower floating-point type.
llvm::Value* narrow_float(llvm::IRBuilder<>& ir, llvm::Value* value, llvm::Type* type, Rounding rounding);

}  // namespace kl::cpu
