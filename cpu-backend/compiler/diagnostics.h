#pragma once

#include <stdexcept>
#include <string>
#include <vector>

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
  std::string kind;  ///< the name of a `RemarkKind`
  std::string text;

  bool operator==(const Remark&) const = default;
};

/// How a version of a kernel was compiled.
struct Explanation {
  std::string ir;        ///< optimised LLVM IR, with debug locations
  std::string assembly;  ///< with `.loc` directives
  std::vector<Remark> remarks;
  std::vector<std::string> specialised;  ///< such as "n = 1024"
};

}  // namespace kl::cpu
