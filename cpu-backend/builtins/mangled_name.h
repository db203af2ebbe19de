#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace kl::cpu {

/// What a built-in's mangled name says that its LLVM type does not. It views the mangled text.
struct MangledName {
  llvm::StringRef name;
  /// The first parameter's type with pointers, qualifiers and vectors peeled off: a letter of the Itanium ABI
  /// such as "j", or a name such as "ocl_image2d_ro".
  llvm::StringRef element;
  unsigned lanes = 1;  ///< of the first parameter, or of what it points to

  llvm::StringRef rest;  ///< the other parameters, still mangled

  bool is_unsigned() const { return element.size() == 1 && llvm::StringRef("htjm").contains(element); }
};

/// Nothing for a name that is not mangled. (LLVM's demangler rejects Clang's mangling of atomic types.)
std::optional<MangledName> parse_mangled_name(llvm::StringRef mangled);

}  // namespace kl::cpu
