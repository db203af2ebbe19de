#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cpu-backend/compiler/jit/kernel_code.h"

namespace kl::cpu::watch {

/// The code from `address` to the next row's. Line 0 follows the end of a function.
struct LineRow {
  std::uint64_t address = 0;
  std::string file;
  unsigned line = 0;
};

/// The source lines of the ordinary code that the kernel's latest launch ran; none before a launch. Throws
/// `CompileError`.
std::vector<LineRow> line_table(KernelCode& code);

}  // namespace kl::cpu::watch
