#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "cpu-backend/compiler/launch.h"
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {

/// A kernel that cannot be turned into machine code. The message is fit for a build log.
class CompileError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// One decision of the compiler, at the source line that it concerns.
struct Remark {
  std::string file;
  unsigned line = 0;
  std::string kind;  ///< `vectorised`, `scalar`, `gather`, `scatter` or `schedule`
  std::string text;

  bool operator==(const Remark&) const = default;
};

/// How a variant was compiled.
struct Explanation {
  std::string ir;        ///< optimised LLVM IR, with debug locations
  std::string assembly;  ///< with `.loc` directives
  std::vector<Remark> remarks;
  std::vector<std::string> specialised;  ///< such as "n = 1024"
};

/// The machine code of one kernel: variants compiled on demand, each specialised on a kind of launch.
/// Cheap to construct, and safe to use from several threads.
class KernelCode {
public:
  KernelCode(std::shared_ptr<const ProgramIr> program, std::size_t kernel_index);
  ~KernelCode();

  /// A good local size for a launch that names none. `range.local` is ignored.
  Extent choose_local_size(const NdRange& range, unsigned threads) const;

  /// Finds or compiles the variant for `request`. Allocates nothing when it exists. Throws `CompileError`.
  PreparedLaunch prepare(const LaunchRequest& request, unsigned threads);

  /// Compiles the latest launch's variant again, keeping its text; a general variant before any launch.
  Explanation explain();

  /// The remarks of the variants compiled so far, each once.
  std::vector<Remark> remarks() const;

  /// The time that launches have spent compiling and loading variants.
  std::uint64_t compile_ns() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kl::cpu
