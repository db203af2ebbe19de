#include "core/run/guess/growth.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "core/support/text.h"

namespace kl {
namespace {

/// Newton's interpolation. Nothing unless the last point only confirms the others.
std::optional<Growth> exact_growth(const std::vector<std::uint64_t>& sides,
                                   const std::vector<std::uint64_t>& sizes) {
  constexpr long double negligible = 1e-12L;
  std::vector<long double> differences(sizes.begin(), sizes.end());
  for (std::size_t order = 1; order < sizes.size(); ++order) {
    for (std::size_t i = sizes.size() - 1; i >= order; --i)
      differences[i] =
          (differences[i] - differences[i - 1]) / static_cast<long double>(sides[i] - sides[i - order]);
  }
  if (std::abs(differences.back()) > negligible * negligible) return std::nullopt;
  std::vector<long double> terms;
  for (std::size_t i = sizes.size(); i > 0; --i) {
    terms.insert(terms.begin(), differences[i - 1]);
    for (std::size_t power = 0; power + 1 < terms.size(); ++power)
      terms[power] -= sides[i - 1] * terms[power + 1];
  }
  Growth growth;
  growth.reserve(terms.size());
  for (const long double term : terms)
    growth.push_back(term > negligible ? static_cast<std::uint64_t>(std::ceil(term - 1e-6L)) : 0);
  while (growth.size() > 1 && growth.back() == 0) growth.pop_back();
  return growth;
}

}  // namespace

Growth fit_growth(const std::vector<std::uint64_t>& sides, const std::vector<std::uint64_t>& sizes) {
  if (const std::optional<Growth> exact = exact_growth(sides, sizes)) return *exact;
  const auto ratio = [](const std::vector<std::uint64_t>& values) {
    return std::log(static_cast<double>(std::max<std::uint64_t>(values.back(), 1)) /
                    static_cast<double>(std::max<std::uint64_t>(values.front(), 1)));
  };
  const int power = std::clamp(static_cast<int>(std::lround(ratio(sizes) / ratio(sides))), 0, 3);
  double factor = 1;
  for (std::size_t i = 0; i < sides.size(); ++i)
    factor = std::max(factor, static_cast<double>(sizes[i]) / std::pow(static_cast<double>(sides[i]), power));
  // Random data reaches a little further in a larger launch.
  constexpr double spare = 1.05;
  Growth growth(power + 1);
  growth.back() = static_cast<std::uint64_t>(std::ceil(factor * spare));
  if (power == 0) growth.back() = std::bit_ceil(growth.back());
  return growth;
}

std::string spell_growth(const Growth& growth, const std::vector<Expression>& extents) {
  std::vector<std::string> terms;
  for (std::size_t power = 0; power < growth.size(); ++power) {
    if (growth[power] == 0) continue;
    std::vector<std::string> factors;
    if (growth[power] > 1 || power == 0) factors.push_back(std::to_string(growth[power]));
    for (std::size_t d = 0; d < power; ++d) factors.push_back(extents[d % extents.size()].text);
    terms.insert(terms.begin(), join(factors, " * "));
  }
  return terms.empty() ? "1" : join(terms, " + ");
}

}  // namespace kl
