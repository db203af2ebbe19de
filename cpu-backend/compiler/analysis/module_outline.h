#pragma once

#include <string>

#include "cpu-backend/compiler/frontend/program_binary.h"

namespace kl::cpu {

/// The outline of docs/driver.md for a SPIR-V module, which has no source. It comes from the compiled IR.
std::string outline(const ProgramBinary& binary);

}  // namespace kl::cpu
