#pragma once

#include <memory>
#include <mutex>
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {

/// The memory of a program's variables, made and initialised when a kernel first needs it. Safe to use from
/// several threads.
class VariableStorage {
public:
  explicit VariableStorage(std::shared_ptr<const ProgramIr> program) : program_(std::move(program)) {}

  /// For `load_object`; null if the program has no variable. Throws `CompileError`.
  void* const* addresses();

private:
  std::shared_ptr<const ProgramIr> program_;
  std::mutex mutex_;
  std::shared_ptr<void* const> addresses_;
};

}  // namespace kl::cpu
