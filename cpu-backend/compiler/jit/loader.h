#pragma once

#include <memory>
#include <string_view>

#include "cpu-backend/compiler/launch.h"

namespace kl::cpu {

struct LoadedCode {
  PreparedLaunch::Entry entry = nullptr;
  std::shared_ptr<const void> mapping;  ///< the code is unmapped when the last copy goes
};

/// Links an object file into this process. Throws `CompileError` for a function that nothing defines.
LoadedCode load_object(std::string_view object);

}  // namespace kl::cpu
