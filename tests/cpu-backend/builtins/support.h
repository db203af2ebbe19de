#pragma once

#include <string>

#include "tests/cpu-backend/direct/driver.h"

namespace kl::test {

/// Builds with every extension enabled and no disk cache.
Program build(const std::string& source, const std::string& options = "");

/// Runs the kernel named `test`.
void run(const Program& program, const Range& range, const std::vector<Argument>& arguments);

/// The built-in driver.
const Driver& driver();

/// The build options for scalar code, vectorised code, and that of an older processor.
inline const std::string code_forms[] = {
    "-kl-vector-width=1", "", __builtin_cpu_supports("avx512f") ? "-kl-isa=avx2" : "-kl-isa=sse4.2"};

/// A binary floating-point format.
struct Format {
  const char* name;
  int precision;
  int greatest_exponent;

  int least_exponent() const { return 1 - greatest_exponent; }
  long double greatest() const;
  /// The exponent of the spacing of numbers around a finite x.
  int spacing(long double x) const;
  /// Rounds to nearest (e), toward zero (z), up (p) or down (n).
  long double round(long double x, char mode = 'e') const;
};

inline constexpr Format half_format{"half", 11, 15}, float_format{"float", 24, 127},
    double_format{"double", 53, 1023};
inline constexpr Format formats[] = {float_format, double_format, half_format};

/// Rounds to an integer, with the modes of `Format::round`.
long double round_to_integer(long double x, char mode);

struct IntegerType {
  const char* name;
  int bits;
  bool is_signed;

  __int128 least() const { return is_signed ? -(__int128{1} << (bits - 1)) : 0; }
  __int128 greatest() const { return (__int128{1} << (bits - is_signed)) - 1; }
  __int128 wrap(__int128 x) const { return ((x - least()) & ((__int128{1} << bits) - 1)) + least(); }
  __int128 saturate(__int128 x) const { return x < least() ? least() : x > greatest() ? greatest() : x; }
};

inline constexpr IntegerType integer_types[] = {
    {"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
    {"int", 32, true}, {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false},
};

/// Seeded 64-bit patterns, rich in runs of ones and zeros and so in the limits of every type.
std::vector<std::uint64_t> integer_samples(std::size_t count);

/// Names a parameterised test after its parameter.
inline constexpr auto by_name = [](const auto& test) { return std::string(test.param.name); };

}  // namespace kl::test
