#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-backend/compiler/frontend/frontend.h"

namespace clang {
class FrontendAction;
}

namespace llvm {
class LLVMContext;
class Module;
namespace vfs {
class FileSystem;
}
}  // namespace llvm

namespace kl::cpu {

/// The command line of Clang's compiler proper (`clang -cc1`) for `options`.
std::vector<std::string> clang_arguments(const BuildOptions& options);

/// Gives `source` to `action`, and appends the diagnostics to `log`. Includes other than `headers` are read
/// from `files`. False after an error.
bool run_action(clang::FrontendAction& action, std::string_view source, std::span<const Header> headers,
                const BuildOptions& options, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                std::string& log);

/// The same with the action that makes `spir64` IR and runs no pass. Throws `BuildError`.
std::unique_ptr<llvm::Module> run_clang(std::string_view source, std::span<const Header> headers,
                                        const BuildOptions& options,
                                        llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                                        llvm::LLVMContext& context, std::string& log);

}  // namespace kl::cpu
