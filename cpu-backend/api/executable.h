#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-backend/api/watch.h"
#include "cpu-backend/compiler/jit/kernel_code.h"
#include "cpu-backend/runtime/kernel_run.h"
#include "cpu-backend/runtime/ref.h"

namespace kl::cpu {

/// One kernel of a built program, shared by every `cl_kernel` of its name.
class KernelFunction {
public:
  KernelFunction(const std::shared_ptr<const ProgramIr>& program, std::size_t index,
                 std::shared_ptr<VariableStorage> variables);

  /// The local size that a launch gets if it names none.
  Extent local_size_for(const NdRange& range, unsigned device_threads) const;

  /// The code for a launch, with its local size chosen if `request` has none (a first extent of 0). Throws
  /// `std::runtime_error`, and keeps its message for the build log.
  PreparedLaunch prepare(LaunchRequest request, unsigned device_threads);

  /// How the latest launch was compiled. Kept, since each query of it comes twice: for size and for text.
  std::shared_ptr<const Explanation> explanation();

  /// What launches have added to the build log.
  std::string log();

  KernelCode& code() { return code_; }
  std::uint64_t compile_ns() const { return code_.compile_ns(); }

  RunProfile profile;
  const KernelInfo& info;
  const CodeOptions& options;
  WatchedVersions watched;

private:
  unsigned threads_of(unsigned device_threads) const;

  KernelCode code_;
  std::atomic<PreparedLaunch::Entry> latest_{nullptr};
  std::mutex mutex_;
  std::string failure_;
  PreparedLaunch::Entry explained_ = nullptr;
  std::shared_ptr<const Explanation> explanation_;
};

/// The kernels of a built program.
class Executable final : public RefCounted {
public:
  explicit Executable(ProgramIr program);

  KernelFunction* find(std::string_view name);

  const std::size_t variable_bytes;
  const bool has_constructors;
  std::deque<KernelFunction> functions;
};

}  // namespace kl::cpu
