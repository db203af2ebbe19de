#pragma once

#include <llvm/IR/Module.h>

#include <memory>

namespace kl::cpu {

/// The functions written in OpenCL C, opened for one program. Only the bodies that it needs are ever read.
class Library {
public:
  explicit Library(llvm::Module& program);

  /// Whether some overload has this plain name.
  static bool has_family(llvm::StringRef name);

  bool defines(llvm::StringRef symbol) const;

  /// Declares one of the library's functions in the program. Null if there is none of that name.
  llvm::Function* declare(llvm::StringRef symbol);

  /// Gives internal definitions to all that was declared.
  void link() &&;

private:
  llvm::Module& program_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace kl::cpu
