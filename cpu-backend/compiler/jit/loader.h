#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu-backend/compiler/launch.h"

namespace kl::cpu {

struct LoadedCode {
  PreparedLaunch::Entry entry = nullptr;
  std::shared_ptr<const void> mapping;  ///< the code is unmapped when the last copy goes
  std::vector<std::uintptr_t> anchors;  ///< where each object file's `anchor_name` is
};

/// Links a kernel's object files into this process, with the addresses of its program's variables. Throws
/// `CompileError` for a function that nothing defines.
LoadedCode load_objects(const std::vector<std::string>& objects, void* const* variables = nullptr);

/// Links the object file of a program's variables, and gives their addresses. They last while a copy does.
std::shared_ptr<void* const> load_variables(const std::string& object);

}  // namespace kl::cpu
