#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "cpu-backend/watch/code/compile.h"

namespace kl::cpu {

/// A kernel's watched code for each use, compiled when it is first wanted.
class WatchedVersions {
public:
  WatchedVersions(const ProgramIr& program, const KernelInfo& kernel,
                  std::shared_ptr<VariableStorage> variables)
      : program(program), kernel_(kernel), variables_(std::move(variables)) {}

  /// Throws `CompileError`.
  const watch::WatchedCode& get(watch::Use use);

  const ProgramIr& program;

private:
  const KernelInfo& kernel_;
  std::shared_ptr<VariableStorage> variables_;
  std::mutex mutex_;
  std::array<std::unique_ptr<watch::WatchedCode>, watch::use_count> versions_;
};

/// The address of a function of `cl_kl_watch`; null for any other name.
void* watch_function(std::string_view name);

}  // namespace kl::cpu
