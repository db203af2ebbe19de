#pragma once

#include <memory>
#include <string_view>

#include "cpu-backend/compiler/launch.h"

namespace kl::cpu {

struct LoadedCode {
  PreparedLaunch::Entry entry = nullptr;
  std::shared_ptr<const void> mapping;  ///< the code is unmapped when the last copy goes
};

/// Links a kernel's object file into this process, with the addresses of its program's variables. Throws
/// `CompileError` for a function that nothing defines.
LoadedCode load_object(std::string_view object, void* const* variables = nullptr);

/// Links the object file of a program's variables, and gives their addresses. They last while a copy does.
std::shared_ptr<void* const> load_variables(std::string_view object);

}  // namespace kl::cpu
