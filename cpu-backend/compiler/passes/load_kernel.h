#pragma once

namespace kl::cpu {

struct Compilation;

/// Sets `module` to the kernel, what it calls and the built-ins that they use, as IR for the target.
void load_kernel(Compilation& compilation);

}  // namespace kl::cpu
