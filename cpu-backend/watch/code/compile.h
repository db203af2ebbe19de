#pragma once

#include <memory>

#include "cpu-backend/compiler/jit/variable_storage.h"
#include "cpu-backend/compiler/program_ir.h"
#include "cpu-backend/watch/port.h"
#include "cpu-backend/watch/request.h"
#include "cpu-backend/watch/tables.h"

namespace kl::cpu::watch {

/// A kernel that reports what it does. It serves every launch.
struct WatchedCode {
  Tables tables;
  Step step = nullptr;
  unsigned sub_group_size = 0;
  std::shared_ptr<const void> mapping;
};

/// Throws `CompileError`.
WatchedCode compile_watched(const ProgramIr& program, const KernelInfo& kernel, Use use,
                            VariableStorage& variables);

}  // namespace kl::cpu::watch
