#pragma once

#include <llvm/IR/IRBuilder.h>
#include "cpu-backend/compiler/spirv/debug_info.h"
#include "cpu-backend/compiler/spirv/translate.h"

namespace kl::cpu::spirv {

/// Throws `ModuleError` for what LLVM could not even build. Its verifier finds the rest.
void require(bool condition, const char* cause);

/// The state of one translation: what each id has become, and where instructions go.
struct Reader {
  Reader(const Module& source, const Liberties& liberties, llvm::Module& target)
      : source(source), liberties(liberties), target(target), b(target.getContext()), debug(source, target) {}

  llvm::Type* type(Id id) const;
  llvm::Type* pointee(Id pointer_value) const;
  llvm::Value* value(Id id);
  llvm::SmallVector<llvm::Value*> values_of(std::span<const Id> ids);
  llvm::Constant* constant(Id id) const;
  llvm::Function* function(Id id) const;
  /// Of an integer constant.
  std::uint64_t number(Id id) const;
  /// Notes what `instruction` has become, which must have its type.
  void define(const Instruction& instruction, llvm::Value* value);

  /// Calls one of OpenCL C's built-in functions. `first` mangles its first parameter, which is all that the
  /// built-ins read of a name; by default it is that of a signed type.
  llvm::Value* call(const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> args,
                    std::string first = "");

  const Module& source;
  const Liberties& liberties;
  llvm::Module& target;
  llvm::IRBuilder<> b;
  DebugInfo debug;
  std::map<Id, llvm::Type*> types;
  std::map<Id, llvm::Value*> values;
  bool has_packed_structs = false;
};

/// Whether `type` is an integer, a floating-point number or a vector of either.
bool is_numeric(const llvm::Type* type);
/// The Itanium mangling of a scalar or vector type.
std::string mangled(const llvm::Type* type, bool is_unsigned);
/// The end of a built-in's name for an `FPRoundingMode`.
const char* rounding_suffix(std::uint32_t mode);
/// OpenCL C's name for an `OpTypeImage`, such as `image2d_array`.
std::string image_name(const Instruction& type);

/// In declarations.cpp. Takes a type, a constant or a variable outside the functions, and ignores the rest.
void declare(Reader& reader, const Instruction& instruction, const Constants& constants);
/// Gives a function or variable its name and linkage.
void link_as_decorated(const Reader& reader, Id id, llvm::GlobalValue& global);
llvm::Align variable_alignment(const Reader& reader, const Instruction& variable);
/// In kernels.cpp. Adds the kernel for an `OpEntryPoint`.
void add_kernel(Reader& reader, const Instruction& entry_point);
bool has_attribute(const Module& source, Id parameter, spv::FunctionParameterAttribute attribute);
/// In groups.cpp. A variable of the current function that holds the value of a built-in one.
llvm::Value* read_built_in_variable(Reader& reader, const Instruction& variable, std::uint32_t built_in);

/// In images.cpp. Calls a built-in function whose first parameter is an image.
llvm::Value* call_on_image(Reader& reader, const llvm::Twine& name, llvm::Type* result, Id image,
                           llvm::ArrayRef<llvm::Value*> others);

// Each of these translates the instructions of its own file, and gives null for any other. One without a
// result gives what it emitted.
llvm::Value* translate_arithmetic(Reader& reader, const Instruction& instruction);
llvm::Value* translate_composite(Reader& reader, const Instruction& instruction);
llvm::Value* translate_memory(Reader& reader, const Instruction& instruction);
llvm::Value* translate_image(Reader& reader, const Instruction& instruction);
llvm::Value* translate_group(Reader& reader, const Instruction& instruction);
llvm::Value* translate_extended(Reader& reader, const Instruction& instruction);

/// Tries each of those. Throws `ModuleError` for an instruction that none takes.
llvm::Value* translate_operation(Reader& reader, const Instruction& instruction);

}  // namespace kl::cpu::spirv
