#include "core/run/guess/tuning.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/experiment/expression.h"
#include "core/plan/sweep.h"
#include "core/run/guess/probe.h"
#include "core/run/guess/repair.h"
#include "core/support/names.h"

namespace kl {
namespace {

Guess at_largest_tuning(Guess guess) {
  const Values scope = full_scope(guess.experiment, problem_at(guess, 0), {});
  for (Parameter& parameter : guess.experiment.tuning) {
    parameter.values = {std::ranges::max(parameter.values, {},
                                         [&](const Expression& value) { return evaluate(value, scope); })};
  }
  return guess;
}

bool has_choices(const Guess& guess) {
  return std::ranges::any_of(guess.experiment.tuning,
                             [](const Parameter& each) { return each.values.size() > 1; });
}

}  // namespace

void fit_largest_tuning(const Session& session, Guess& guess) {
  if (!has_choices(guess)) return;
  Guess largest = at_largest_tuning(guess);
  largest.size_is_given = largest.local_is_given = largest.values_are_given = true;
  if (!repair(session, largest)) {
    guess.findings.emplace_back(
        "With the largest tuning values, no launch that was tried stays in bounds and does work.");
    return;
  }
  largest.experiment.tuning = guess.experiment.tuning;
  guess.experiment = std::move(largest.experiment);
  guess.reasons = std::move(largest.reasons);
}

void drop_idle_items(const Session& session, Guess& guess) {
  if (guess.global_is_given || !guess.launch().offset.empty()) return;
  Guess fewer = guess;
  Step& launch = fewer.launch();
  for (std::size_t d = 0; d < guess.dimensions; ++d) {
    const Factor each = elements_in_bound(guess.kernel, d);
    const bool is_tuned = find_named(guess.experiment.tuning, each.macro) != nullptr;
    if (each.value <= 1 && !is_tuned) continue;
    std::string& extent = launch.global[d].text;
    extent = fmt::format("ceil_div({}, {})", extent, is_tuned ? each.macro : std::to_string(each.value));
    if (launch.local.empty()) continue;
    // A local size that the user gave may be 0, which leaves it to the driver.
    const std::string& local = launch.local[d].text;
    extent = guess.local_is_given ? fmt::format("round_up({}, max({}, 1))", extent, local)
                                  : fmt::format("round_up({}, {})", extent, local);
  }
  if (product(launch.global) == product(guess.launch().global)) return;
  const std::uint64_t side = scales(guess) ? 2 * smallest_side(guess) : 0;
  const Outputs expected = outputs_of(session, at_largest_tuning(guess), side);
  if (!are_alike(outputs_of(session, at_largest_tuning(fewer), side), expected)) return;
  guess.busy_items[guess.kernel.name] = launch.global;
}

}  // namespace kl
