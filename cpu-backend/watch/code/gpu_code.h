#pragma once

#include <string>

#include "cpu-backend/compiler/launch.h"
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu::watch {

/// A kernel as LLVM compiles it for a GPU, with our built-in functions in place of the vendor's. It is for
/// reading, and for counting registers: it would not run.
struct GpuCode {
  std::string text;  ///< AMD's assembly, or PTX
  // PTX has no registers yet, so these are for AMD alone.
  std::uint64_t registers = 0;
  std::uint64_t scalar_registers = 0;
  std::uint64_t spill_bytes = 0;
};

/// `processor` is such as `gfx942` or `sm_90`. Throws `CompileError`.
GpuCode compile_for_gpu(const ProgramIr& program, const KernelInfo& kernel, const std::string& processor,
                        const Extent& local);

}  // namespace kl::cpu::watch
