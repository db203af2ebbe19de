#pragma once

#include <cstdint>

namespace kl::cpu {

/// OpenCL C's `printf`. Each scalar argument and each lane of a vector is one of `words`, and the matching
/// letter of `kinds` says what it is: an integer (i), a double (f) or a pointer (p). A call's text is written
/// whole. Returns 0, or -1 with nothing written if the format is invalid or does not match the arguments.
int print_formatted(const char* format, const char* kinds, const std::uint64_t* words) noexcept;

/// Pushes what kernels have printed out of the process's `stdout` buffer. Call it before a launch is marked
/// complete. It costs one load when nothing was printed.
void flush_printf();

}  // namespace kl::cpu
