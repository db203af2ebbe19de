#pragma once

namespace kl::cpu {

struct Compilation;

/// Makes integer division total: OpenCL leaves the result of dividing by zero, or the least integer by -1,
/// unspecified, but it must neither trap nor let LLVM assume that it does not happen.
void guard_division(Compilation& compilation);

}  // namespace kl::cpu
