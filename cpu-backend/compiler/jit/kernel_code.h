#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/compiler/jit/variable_storage.h"
#include "cpu-backend/compiler/launch.h"
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {

/// The machine code of one kernel: versions compiled on demand, each specialised on a kind of launch.
/// Cheap to construct, and safe to use from several threads.
class KernelCode {
public:
  /// Without `variables`, the kernel has a copy of the program's variables to itself.
  KernelCode(std::shared_ptr<const ProgramIr> program, std::size_t kernel_index,
             std::shared_ptr<VariableStorage> variables = nullptr);
  ~KernelCode();

  /// A good local size for a launch that names none. `range.local` is ignored.
  Extent choose_local_size(const NdRange& range, unsigned threads) const;

  /// Finds or compiles the version for `request`. Allocates nothing when it exists. Throws `CompileError`.
  PreparedLaunch prepare(const LaunchRequest& request, unsigned threads);

  /// Compiles the latest launch's version again, keeping its text; a general version before any launch.
  Explanation explain();

  /// Where the latest launch's code is, as `LoadedCode::anchors`, and that version compiled again with its
  /// line tables.
  std::pair<std::vector<std::uintptr_t>, std::vector<std::string>> latest_with_lines();

  /// The remarks of the versions that are kept, each once.
  std::vector<Remark> remarks() const;

  /// The time that launches have spent compiling and loading versions.
  std::uint64_t compile_ns() const;
  /// Whether every version so far came from the disk cache. The rivals of a contest do not count.
  bool is_cached() const;
  /// Whether the latest launch's version is holding a contest.
  bool is_contested() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kl::cpu
