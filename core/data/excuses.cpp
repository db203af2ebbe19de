#include "core/data/excuses.h"

#include <algorithm>
#include <limits>

namespace kl {
namespace {

/// An error of this share of the data stands unless the reference itself is as noisy.
constexpr double gross_share = 0.01;
/// How far an error may exceed the largest of its kind that passes.
constexpr double evidence_margin = 4;

struct Case {
  const std::vector<std::uint64_t>& suspects;
  const std::function<Number(std::uint64_t)>& number;
  Scalar scalar;
  const Tolerance& tolerance;
  const Allowance& allowance;
  const Evidence& evidence;
  /// The absolute tolerance that goes with an experiment's own `rtol`: no excuse reaches further.
  double furthest;
  std::vector<Ruling> rulings = std::vector(suspects.size(), Ruling::wrong);
  std::vector<bool> responds = std::vector(suspects.size(), false);

  /// Visits the suspects that are still open and that an excuse could reach.
  template <class Visit>
  void each_open(const Visit& visit) const {
    for (std::size_t i = 0; i < suspects.size(); ++i) {
      if (rulings[i] == Ruling::rounding) continue;
      const Number open = number(suspects[i]);
      if (std::isfinite(open.error) && open.error <= furthest + allowance.rtol * open.size()) visit(i, open);
    }
  }

  void hear_gauges(const std::vector<NoiseGauge>& gauges) {
    // The first gauge alone says which numbers cancel: a poor formula must not vouch for itself.
    const Noise* first = nullptr;
    for (const NoiseGauge& gauge : gauges) {
      bool open = false;
      each_open([&](std::size_t, const Number&) { open = true; });
      const Noise* noise = open ? gauge() : nullptr;
      if (noise == nullptr) continue;
      if (first == nullptr) first = noise;
      bool gross = false;
      each_open([&](std::size_t i, const Number& n) {
        responds[i] = responds[i] || noise->response(n.index) > 0;
        const double scale =
            std::max(evidence.largest_size, first->size_before_cancelling(n.index, evidence.largest_size));
        if (n.error <= noise->explains(n.index, n.updated_input(), scalar, tolerance.relaxed)) {
          rulings[i] =
              n.error <= widest_rounding(allowance.rtol) * scale ? Ruling::rounding : Ruling::unresolved;
        } else {
          gross |= n.error > gross_share * scale;
        }
      });
      if (gross) return;
    }
  }

  /// Where one side has an exact zero, the other may have the rounding error of the numbers around it.
  void excuse_zeros() {
    constexpr double as_good_as_zero = 1e-3;
    constexpr double double_rounding = 1e-12;
    each_open([&](std::size_t i, const Number& n) {
      if (responds[i] || n.is_update()) return;
      // A reference in double precision leaves its own rounding where a float is exactly zero.
      if (scalar != Scalar::f64 && n.actual == 0 && n.error <= double_rounding * evidence.largest_size) {
        rulings[i] = Ruling::rounding;
        return;
      }
      if (n.error > evidence_margin * evidence.largest_error) return;
      if (std::abs(n.actual) <= as_good_as_zero * n.error) rulings[i] = Ruling::unresolved;
      if (n.size() <= as_good_as_zero * n.error) rulings[i] = Ruling::rounding;
    });
  }

  /// Under an absolute error, ever fewer numbers have ever fewer right digits. Many numbers with none, and
  /// few with one, are something else. So is a difference between whole numbers, which shows no rounding.
  void excuse_absolute_error() {
    constexpr double no_digit = 1.0 / 4;
    constexpr double one_digit = 1.0 / 64;
    constexpr std::size_t by_chance = 3;
    constexpr std::size_t no_digit_for_each_with_one = 16;
    constexpr std::size_t loose_for_each_strained = 4;
    const double floor =
        std::min(evidence_margin * evidence.largest_strained_error, allowance.rtol * allowance.typical);
    std::vector<std::size_t> loose;
    std::size_t with_none = 0;
    std::size_t with_one = 0;
    each_open([&](std::size_t i, const Number& n) {
      const bool is_exact = n.actual == std::trunc(n.actual) && n.expected == std::trunc(n.expected);
      if (is_exact || n.error > floor + allowance(n.expected, n.input)) return;
      loose.push_back(i);
      with_none += n.error >= no_digit * n.size();
      with_one += n.error < no_digit * n.size() && n.error >= one_digit * n.size();
    });
    const bool tails_off = loose.size() <= loose_for_each_strained * evidence.strained &&
                           with_none <= by_chance + no_digit_for_each_with_one * with_one;
    if (evidence.strained == 0) return;
    const Ruling ruling = tails_off && !are_misplaced(loose) ? Ruling::rounding : Ruling::unresolved;
    for (const std::size_t i : loose) rulings[i] = ruling;
  }

  /// Whether many of these suspects have just the bits that belong elsewhere. A smooth ramp that is read one
  /// place along has an absolute error too, but rounding does not hit other numbers exactly.
  bool are_misplaced(const std::vector<std::size_t>& chosen) const {
    constexpr std::size_t one_in = 4;
    std::vector<double> wanted(chosen.size());
    std::ranges::transform(chosen, wanted.begin(),
                           [&](std::size_t i) { return number(suspects[i]).expected; });
    std::ranges::sort(wanted);
    const std::size_t hits = std::ranges::count_if(chosen, [&](std::size_t i) {
      const double actual = number(suspects[i]).actual;
      return actual != 0 && std::ranges::binary_search(wanted, actual);
    });
    return hits * one_in > chosen.size();
  }
};

}  // namespace

std::vector<Ruling> rule_on(const std::vector<std::uint64_t>& suspects,
                            const std::function<Number(std::uint64_t)>& number, Scalar scalar,
                            const Tolerance& tolerance, const Allowance& allowance, const Evidence& evidence,
                            const std::vector<NoiseGauge>& gauges) {
  const double furthest =
      tolerance.relative
          ? std::min(allowance.rtol, default_rtol(scalar, tolerance.relaxed)) * allowance.typical
          : std::numeric_limits<double>::infinity();
  Case open{suspects, number, scalar, tolerance, allowance, evidence, furthest};
  // An experiment that gives `atol` has said how much rounding it accepts in small numbers.
  if (is_float(scalar) && !tolerance.absolute) {
    open.hear_gauges(gauges);
    open.excuse_zeros();
    open.excuse_absolute_error();
  }
  return std::move(open.rulings);
}

}  // namespace kl
