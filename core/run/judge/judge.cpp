#include "core/run/judge/judge.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/run/launch/setup.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

std::string spell(double value, Scalar scalar) {
  return scalar == Scalar::f32 || scalar == Scalar::f16 ? fmt::format("{}", static_cast<float>(value))
                                                        : format_exact(value);
}

std::string describe_mismatch(const Difference& difference, const ElementType& type,
                              const std::string& reference) {
  const Component& part = type.components[difference.worst_component];
  const std::string actual = spell(difference.worst_actual, part.scalar);
  const std::string expected = spell(difference.worst_expected, part.scalar);
  // A double does not hold every 64-bit integer.
  const bool is_wide = !is_float(part.scalar) &&
                       std::max(std::abs(difference.worst_actual), std::abs(difference.worst_expected)) >=
                           largest_safe_integer;
  return fmt::format("{} of {} numbers in '{}' differ from {}; the worst is {}[{}]{}{}{}",
                     difference.mismatches, difference.compared, difference.buffer, reference,
                     difference.buffer, difference.worst_element, part.name.empty() ? "" : ".", part.name,
                     is_wide ? ", and none is off by more than " + format_exact(difference.max_absolute)
                             : " = " + actual + " against " + expected);
}

void note_instability(Trial& trial, const Experiment& experiment) {
  std::vector<std::string>& unstable = trial.cell.check.unstable;
  for (std::size_t i = 0; i < experiment.buffers.size(); ++i) {
    const Buffer& buffer = experiment.buffers[i];
    if (trial.outputs()[i].unstable && !buffer.scratch && !buffer.any_order) unstable.push_back(buffer.name);
  }
  if (unstable.empty()) return;
  trial.cell.warnings.push_back("'" + join(unstable, "', '") +
                                "' changed between identical launches. Atomics in another order can do that; "
                                "so can a race, or a read of "
                                "memory that is out of bounds or uninitialised, which a check looks for.");
}

/// Why a comparison that found no mismatch proves nothing, or "".
std::string find_coarseness(const Answer& answer, const Check& check) {
  if (!answer.useless_buffer().empty())
    return fmt::format("no finite number was written to '{}'", answer.useless_buffer());
  for (const Difference& difference : check.buffers) {
    if (difference.too_coarse) {
      return fmt::format(
          "what the kernel changes in '{}' is no larger than the tolerance, so a wrong answer would pass "
          "too; "
          "take a larger step, or set a smaller rtol and atol",
          difference.buffer);
    }
    if (difference.unresolved > 0) {
      return fmt::format(
          "{} of {} numbers in '{}' are outside the tolerance, where rounding alone could put them; "
          "set atol to say how much is acceptable",
          difference.unresolved, difference.compared, difference.buffer);
    }
  }
  return "";
}

}  // namespace

std::string Judge::find_reference() {
  const Experiment& experiment = data_.experiment();
  if (std::ranges::none_of(experiment.buffers, needs_witness)) return "";
  const std::unique_ptr<Trial> baseline = launch_reference(session_, data_);
  if (!baseline) return "";
  if (baseline->running()) reference_ = std::make_unique<Answer>(session_, yardsticks_, *baseline);
  const Cell outcome = baseline->cell;
  if (baseline->running()) {
    reference_->part_from_trial();
  } else {
    reference_.reset();
  }
  baseline->release();
  if (outcome.status == Status::skipped) {
    return fmt::format("{} has only a vote for a check, since its reference '{}' cannot run here: {}",
                       experiment.name, outcome.variant, outcome.message);
  }
  if (reference_ && reference_->emptiness() != Gap::none) {
    reference_failure_ = fmt::format("'{}' wrote {}", outcome.variant,
                                     reference_->emptiness() == Gap::no_output ? "nothing" : "only NaN");
    reference_.reset();
  } else if (!reference_)
    reference_failure_ = fmt::format("'{}' on {} gave {}: {}", outcome.variant, outcome.device,
                                     to_string(outcome.status), outcome.message);
  return "";
}

void Judge::hear(std::size_t index, Trial& trial, bool votes) {
  if (!trial.running()) return;
  note_instability(trial, data_.experiment());
  const auto [entry, is_new] =
      answers_.try_emplace(Answer::identity(trial, data_.experiment()), session_, yardsticks_, trial);
  trial.forget_outputs();
  if (!trial.running()) {
    answers_.erase(entry);
    return;
  }
  Answer& answer = entry->second;
  if (is_new && holds_vote()) {
    vote_.admit(answer);
  } else if (is_new) {
    if (reference_) answer.against(*reference_);
    answer.forget_contents();
  }
  answer.part_from_trial();
  heard_[index] = &answer;
  if (holds_vote() && votes) vote_.cast(trial.cell, trial.route(), answer);
}

void Judge::hear_as(std::size_t index, const Cell& cell, const Route& route, std::size_t heard) {
  vote_.cast(cell, route, *(heard_[index] = heard_.at(heard)));
}

bool Judge::recount() {
  const std::vector<Vote::Side> before = std::exchange(sides_, vote_.count());
  return sides_ != before;
}

void Judge::report(const Findings& findings, const std::string& reference, Cell& cell) const {
  for (const auto& [buffer, difference] : findings) {
    cell.check.buffers.push_back(difference);
    if (difference.mismatches == 0 || cell.status != Status::ok) continue;
    cell.status = Status::wrong;
    cell.message = describe_mismatch(difference, data_.buffers()[buffer].type, reference);
  }
  if (!findings.empty()) cell.check.reference += (cell.check.reference.empty() ? "" : ", and ") + reference;
}

Reference Judge::pronounce_vote(Answer& answer, Cell& cell) const {
  if (sides_.empty()) return answer.writes_what_needs_witness() ? Reference::none : Reference::expected;
  // In a tie a cell is shown against a side that it is not on.
  const auto opposed = std::ranges::find_if(
      sides_, [&](const Vote::Side& side) { return !vote_.supports(answer, *side.head); });
  const Vote::Side& side = opposed != sides_.end() ? *opposed : sides_.front();
  const bool was_right = cell.status == Status::ok;
  const Findings* findings = vote_.findings(answer, *side.head);
  if (findings != nullptr) report(*findings, side.description, cell);
  if (findings != nullptr && findings->empty()) return Reference::expected;
  if (opposed != sides_.end() && cell.status == Status::ok && answer.emptiness() == Gap::none) {
    cell.status = Status::wrong;
    cell.message = "its output differs from that of " + side.description;
  }
  if (was_right && cell.status == Status::wrong && sides_.size() > 1 && answer.emptiness() == Gap::none) {
    cell.status = Status::disputed;
    cell.message = fmt::format("the vote is tied, {} against {}, and only a reference can decide: {}",
                               sides_[0].description, sides_[1].description, cell.message);
  }
  return side.voters > 1 || cell.status != Status::ok ? Reference::vote : Reference::none;
}

void Judge::find_gap(const Answer& answer, Cell& cell) const {
  Check& check = cell.check;
  if (!reference_failure_.empty()) {
    check.gap = Gap::reference_failed;
    check.detail = reference_failure_;
  } else if (answer.emptiness() != Gap::none) {
    check.gap = answer.emptiness();
  } else if (check.against == Reference::none || check.buffers.empty()) {
    check.gap = Gap::alone;
  } else {
    check.detail = find_coarseness(answer, check);
    if (!check.detail.empty()) check.gap = Gap::too_coarse;
  }
  if (check.gap == Gap::none) return;
  check.against = Reference::none;
  check.reference.clear();
  check.is_reference = false;
}

void Judge::pronounce(std::size_t index, Cell& cell) {
  Answer& answer = *heard_.at(index);
  cell.status = Status::ok;
  cell.message.clear();
  cell.check = {.unstable = std::move(cell.check.unstable), .outputs = answer.records()};
  report(answer.against_expected(), "the expected data", cell);
  cell.check.against = Reference::expected;
  if (reference_) {
    const Cell& source = reference_->source();
    const Findings& findings = *answer.against(*reference_);
    report(findings, fmt::format("the baseline '{}' built by {}", source.variant, source.device), cell);
    if (!findings.empty() && answer.against_expected().empty()) cell.check.against = Reference::baseline;
    cell.check.is_reference =
        !findings.empty() && cell.variant == source.variant && cell.status == Status::ok;
  } else if (holds_vote() && cell.status == Status::ok) {
    cell.check.against = pronounce_vote(answer, cell);
  }
  if (cell.status == Status::ok) {
    find_gap(answer, cell);
  } else if (answer.emptiness() != Gap::none) {
    cell.message = (answer.emptiness() == Gap::no_output ? "it writes nothing: " : "it writes only NaN: ") +
                   cell.message;
  }
}

}  // namespace kl
