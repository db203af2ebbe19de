// Prints library/polynomials.h: minimax polynomials found by Remez's exchange on a grid.

#include <boost/multiprecision/mpfr.hpp>
#include <cstdio>
#include <functional>
#include <vector>

namespace {

using Real = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<80>,
                                           boost::multiprecision::et_off>;
using Function = std::function<Real(const Real&)>;

/// Asks for the polynomial P that minimises the greatest |weight * (P - target)| on [low, high].
struct Problem {
  const char* name;
  const char* use;
  int float_terms;  ///< 0 where the type has no use for it
  int double_terms;
  double low;
  double high;
  Function target;
  Function weight;
};

struct Sample {
  Real x, target, weight;
};

std::vector<Real> solve(std::vector<std::vector<Real>> rows) {
  const std::size_t n = rows.size();
  for (std::size_t i = 0; i < n; ++i) {
    std::swap(rows[i], *std::max_element(rows.begin() + i, rows.end(),
                                         [&](auto& a, auto& b) { return abs(a[i]) < abs(b[i]); }));
    for (std::size_t j = 0; j < n; ++j) {
      if (j == i) continue;
      const Real factor = rows[j][i] / rows[i][i];
      for (std::size_t k = i; k <= n; ++k) rows[j][k] -= factor * rows[i][k];
    }
  }
  std::vector<Real> solution(n);
  for (std::size_t i = 0; i < n; ++i) solution[i] = rows[i][n] / rows[i][i];
  return solution;
}

Real error_at(const Sample& sample, const std::vector<Real>& coefficients) {
  Real value = 0;
  for (std::size_t k = coefficients.size(); k > 0; --k) value = value * sample.x + coefficients[k - 1];
  return (value - sample.target) * sample.weight;
}

/// The samples of greatest error in each run of one sign, at most `count` of them.
std::vector<std::size_t> extrema(const std::vector<Real>& errors, std::size_t count) {
  std::vector<std::size_t> peaks{0};
  for (std::size_t i = 1; i < errors.size(); ++i) {
    if ((errors[i] < 0) != (errors[peaks.back()] < 0)) {
      peaks.push_back(i);
    } else if (abs(errors[i]) > abs(errors[peaks.back()])) {
      peaks.back() = i;
    }
  }
  while (peaks.size() > count)
    peaks.erase(abs(errors[peaks.front()]) < abs(errors[peaks.back()]) ? peaks.begin() : peaks.end() - 1);
  return peaks;
}

/// Fits the coefficients from `first` on, keeping those before it.
void refit(const std::vector<Sample>& samples, std::vector<Real>& coefficients, std::size_t first) {
  const std::size_t unknowns = coefficients.size() - first + 1;
  const std::vector<Real> kept(coefficients.begin(), coefficients.begin() + first);
  // The free part is x^first times a polynomial, so its error alternates once that factor's sign is removed.
  const auto orientation = [&](const Sample& sample) { return sample.x < 0 && first % 2 ? -1 : 1; };
  std::vector<std::size_t> nodes(unknowns);
  for (std::size_t i = 0; i < unknowns; ++i) nodes[i] = (3 * i + 1) * samples.size() / (3 * unknowns);
  for (int round = 0; round < 12 && nodes.size() == unknowns; ++round) {
    std::vector<std::vector<Real>> rows(unknowns);
    for (std::size_t i = 0; i < unknowns; ++i) {
      const Sample& sample = samples[nodes[i]];
      for (std::size_t k = first; k < coefficients.size(); ++k)
        rows[i].push_back(sample.weight * pow(sample.x, k));
      rows[i].emplace_back((i % 2 ? 1 : -1) * orientation(sample));
      rows[i].push_back(-error_at(sample, kept));
    }
    std::copy_n(solve(rows).begin(), unknowns - 1, coefficients.begin() + first);
    std::vector<Real> errors;
    errors.reserve(samples.size());
    for (const Sample& sample : samples)
      errors.push_back(error_at(sample, coefficients) * orientation(sample));
    nodes = extrema(errors, unknowns);
  }
}

/// Rounds one coefficient at a time to `T`, and lets the later ones make up for it.
template <class T>
void print_fit(const Problem& problem, int terms, const char* type, const char* suffix) {
  if (terms == 0) return;
  constexpr int grid = 600;
  std::vector<Sample> samples;
  for (int i = 0; i < grid; ++i) {
    const Real x =
        problem.low + (problem.high - problem.low) * (1 - cos(acos(Real(-1)) * (i + 0.5) / grid)) / 2;
    samples.push_back({x, problem.target(x), abs(problem.weight(x))});
  }
  const auto worst_error = [&](const std::vector<Real>& coefficients) {
    Real worst = 0;
    for (const Sample& sample : samples) worst = std::max(worst, abs(error_at(sample, coefficients)));
    return worst;
  };
  const auto rounded = [](std::vector<Real> coefficients) {
    for (Real& c : coefficients) c = static_cast<T>(c);
    return coefficients;
  };
  std::vector<Real> coefficients(terms), best(terms);
  for (int i = 0; i < terms; ++i) {
    refit(samples, coefficients, i);
    if (worst_error(rounded(coefficients)) < worst_error(best)) best = rounded(coefficients);
    coefficients[i] = static_cast<T>(coefficients[i]);
  }

  std::printf("\n// %s on [%g, %g], to %.1e.\nHELPER %s %s_polynomial(%s x) {\n  const %s c[] = {",
              problem.use, problem.low, problem.high, static_cast<double>(worst_error(best)), type,
              problem.name, type, type);
  for (int i = 0; i < terms; ++i) std::printf("%s%a%s", i ? ", " : "", static_cast<double>(best[i]), suffix);
  std::printf("};\n  return horner(x, c, %d);\n}\n", terms);
}

std::vector<Problem> problems() {
  using X = const Real&;
  const Real turn = 2 * acos(Real(-1));
  const auto exp2 = [](X x) { return pow(Real(2), x); };
  const auto scaled_erfc = [](X u) {
    const Real x = 3 * (1 + u) / (1 - u);
    return erfc(x) * exp(x * x) * (1 + 2 * x);
  };
  // Those in z take z = x^2.
  return {
      {"exp", "exp(x) = 1 + x P(x)", 5, 11, -0.3467, 0.3467, [](X x) { return (exp(x) - 1) / x; },
       [](X x) { return x / exp(x); }},
      {"exp2", "2^x = 1 + x P(x)", 6, 11, -0.5001, 0.5001, [=](X x) { return (exp2(x) - 1) / x; },
       [=](X x) { return x / exp2(x); }},
      {"native_exp2", "2^x = 1 + x P(x)", 5, 0, 0, 1, [=](X x) { return (exp2(x) - 1) / x; },
       [=](X x) { return x / exp2(x); }},
      {"expm1", "exp(x) - 1 = x + x^2 P(x)", 5, 11, -0.3467, 0.3467,
       [](X x) { return (exp(x) - 1 - x) / (x * x); }, [](X x) { return x * x / (exp(x) - 1); }},
      {"sinh", "sinh(x) = x + x z P(z)", 3, 7, 0, 1, [](X z) { return (sinh(sqrt(z)) / sqrt(z) - 1) / z; },
       [](X z) { return z; }},
      {"log1p", "log(1 + x) = x + x^2 P(x)", 8, 0, -0.2929, 0.4143,
       [](X x) { return (log(1 + x) - x) / (x * x); }, [](X x) { return x * x / log(1 + x); }},
      {"atanh", "2 atanh(x) = 2 x + x z P(z)", 0, 7, 0, 0.02944,
       [](X z) { return 2 * (atanh(sqrt(z)) / sqrt(z) - 1) / z; }, [](X z) { return z / 2; }},
      {"pow", "2 atanh(x) / log(2) = 2 x / log(2) + x z P(z)", 3, 8, 0, 0.02944,
       [](X z) { return 2 * (atanh(sqrt(z)) / sqrt(z) - 1) / z / log(Real(2)); },
       [](X z) { return z * log(Real(2)) / 2; }},
      {"sin", "sin(x) = x + x z P(z)", 3, 6, 0, 0.65, [](X z) { return (sin(sqrt(z)) / sqrt(z) - 1) / z; },
       [](X z) { return z * sqrt(z) / sin(sqrt(z)); }},
      {"cos", "cos(x) = 1 + z P(z)", 3, 7, 0, 0.65, [](X z) { return (cos(sqrt(z)) - 1) / z; },
       [](X z) { return z / cos(sqrt(z)); }},
      {"native_sin", "sin(2 pi x) = x P(z)", 6, 0, 0, 0.25,
       [=](X z) { return sin(turn * sqrt(z)) / sqrt(z); }, [](X z) { return sqrt(z); }},
      {"native_cos", "cos(2 pi x) = 1 + z P(z)", 6, 0, 0, 0.25,
       [=](X z) { return (cos(turn * sqrt(z)) - 1) / z; }, [](X z) { return z; }},
      {"atan", "atan(x) = x + x z P(z)", 8, 19, 0, 1, [](X z) { return (atan(sqrt(z)) / sqrt(z) - 1) / z; },
       [](X z) { return z * sqrt(z) / atan(sqrt(z)); }},
      {"asin", "asin(x) = x + x z P(z)", 5, 12, 0, 0.25,
       [](X z) { return (asin(sqrt(z)) / sqrt(z) - 1) / z; }, [](X z) { return z; }},
      {"erf", "erf(x) = 1 - exp(-x P(x))", 9, 0, 0, 4, [](X x) { return -log(erfc(x)) / x; },
       [](X x) { return x * erfc(x) / erf(x); }},
      {"erf", "erf(x) = x P(z)", 0, 12, 0, 1, [](X z) { return erf(sqrt(z)) / sqrt(z); },
       [](X z) { return sqrt(z) / erf(sqrt(z)); }},
      {"erfc", "erfc(x) = P((x - 3) / (x + 3)) exp(-z) / (1 + 2 x)", 10, 22, -1, 0.81, scaled_erfc,
       [=](X u) { return 1 / scaled_erfc(u); }},
  };
}

}  // namespace

int main() try {
  std::puts(
      "// Printed by tools/fit_polynomials.cpp. z stands for x^2, and each range is that of P's argument.\n"
      "#pragma once\n\n#include \"prelude.h\"");
  for (const Problem& problem : problems()) {
    print_fit<float>(problem, problem.float_terms, "float", "f");
    print_fit<double>(problem, problem.double_terms, "double", "");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
