#pragma once

#include <string>
#include <vector>

#include "cpu-backend/compiler/ir/context.h"

namespace llvm {
class Module;
}

namespace kl::cpu {

/// Generates a kernel's code, a large one's on several threads, each of which makes an object file of some of
/// its functions. This changes the module.
std::vector<std::string> emit_objects(llvm::Module& module, const Tools& tools);

/// The name of a function in the object file of this number, by which to find where it was loaded.
std::string anchor_name(std::size_t object);

}  // namespace kl::cpu
