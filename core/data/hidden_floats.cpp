#include "core/data/hidden_floats.h"

#include <array>
#include <cmath>
#include <cstring>

namespace kl {
namespace {

/// A random word is a float of such a size one time in four, and a double one time in thirty.
constexpr double smallest_usual = 1e-10;
constexpr double largest_usual = 1e10;
constexpr double least_share = 0.95;

template <class Float>
bool is_usual(const char* at) {
  Float value = 0;
  std::memcpy(&value, at, sizeof value);
  return std::abs(value) >= smallest_usual && std::abs(value) <= largest_usual;
}

/// A dark photograph's bytes make usual floats too, but they do so from any starting byte.
template <class Float>
bool looks_like(std::string_view bytes, std::string_view ignored, std::size_t wrong_start) {
  constexpr std::string_view zeros("\0\0\0\0\0\0\0\0", sizeof(Float));
  double words = 0;
  double usual = 0;
  double usual_anyhow = 0;
  for (std::size_t at = 0; at + sizeof(Float) <= bytes.size(); at += sizeof(Float)) {
    const std::string_view word = bytes.substr(at, sizeof(Float));
    if (word == zeros || (ignored.size() == bytes.size() && word == ignored.substr(at, sizeof(Float))))
      continue;
    std::array<char, 2 * sizeof(Float)> twice{};
    word.copy(twice.data(), sizeof(Float));
    word.copy(twice.data() + sizeof(Float), sizeof(Float));
    ++words;
    usual += is_usual<Float>(twice.data());
    usual_anyhow += is_usual<Float>(twice.data() + wrong_start);
  }
  return words > 0 && usual >= least_share * words && usual_anyhow < least_share / 2 * words;
}

}  // namespace

std::optional<Scalar> hidden_floats(std::string_view bytes, std::string_view ignored) {
  // Two floats near 1 make a usual double, and so they do when swapped.
  if (bytes.size() % sizeof(double) == 0 && looks_like<double>(bytes, ignored, sizeof(float)) &&
      !looks_like<float>(bytes, ignored, 1))
    return Scalar::f64;
  if (bytes.size() % sizeof(float) == 0 && looks_like<float>(bytes, ignored, 1)) return Scalar::f32;
  return std::nullopt;
}

}  // namespace kl
