#pragma once

#include <cstddef>
#include <cstdint>

/// Limits on input, all above real use. docs/experiments.md lists them for users.
namespace kl::limits {

inline constexpr std::size_t source_bytes = 16 << 20;  ///< One file, and a source with its includes.
inline constexpr std::size_t results_bytes = std::size_t{1} << 30;
inline constexpr std::uint64_t data_bytes = std::uint64_t{16} << 30;  ///< One data file.
inline constexpr std::size_t embedded_data_bytes = 4 << 20;           ///< Of one data file in a results file.
inline constexpr int nesting = 64;  ///< Of brackets in an expression, of steps, and of JSON.
inline constexpr std::size_t expression_length = 4000;
inline constexpr std::size_t cells = 100'000;
inline constexpr std::size_t combinations = 1'000'000;  ///< Of parameter values, before constraints.
inline constexpr std::size_t launches = 100'000;        ///< In one sample of a variant.
inline constexpr std::uint64_t buffer_bytes = std::uint64_t{1} << 40;
inline constexpr std::size_t log_bytes = 1 << 20;     ///< Kept of one build log.
inline constexpr std::size_t printf_bytes = 1 << 20;  ///< Kept of one cell's printf output.
inline constexpr std::size_t code_bytes = 16 << 20;   ///< Kept of one listing of generated code.

}  // namespace kl::limits
