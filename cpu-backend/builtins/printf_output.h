#pragma once

namespace kl::cpu {

/// Pushes what kernels have printed out of the process's `stdout` buffer. Call it before a launch is marked
/// complete. It costs one load when nothing was printed.
void flush_printf();

}  // namespace kl::cpu
