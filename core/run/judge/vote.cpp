#include "core/run/judge/vote.h"

#include <algorithm>

#include "core/formats/flag_catalogue.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// A kernel with a race may give a new answer in every cell.
constexpr std::size_t most_held_heads = 16;
constexpr std::size_t fewest_held_heads = 3;
constexpr std::uint64_t most_held_bytes = std::uint64_t{1} << 30;
/// Shares of a vote are fractions, whose sums are rounded.
constexpr double tie_slack = 1e-9;

bool can_lead(const Answer& answer) {
  return answer.emptiness() == Gap::none && !answer.is_only_infinite() &&
         !any_mismatch(answer.against_expected());
}

std::string describe(const std::set<std::string>& variants, const std::set<std::string>& devices,
                     bool name_variants) {
  const std::string on = join({devices.begin(), devices.end()}, ", ");
  return name_variants ? "'" + join({variants.begin(), variants.end()}, "', '") + "' on " + on : on;
}

}  // namespace

std::pair<bool, std::size_t> plainness(const Cell& cell) {
  return {flag_traits(cell.flags, cell.is_baseline()).fast_maths, split_words(cell.flags).size()};
}

void Vote::admit(Answer& answer) {
  std::vector<Answer*>& supported = supported_[&answer];
  for (Answer* head : heads_) {
    const Findings* findings = answer.against(*head);
    if (findings != nullptr && !any_mismatch(*findings)) supported.push_back(head);
  }
  if (supported.empty() && can_lead(answer)) {
    make_room();
    answer.against(answer);
    heads_.push_back(&answer);
    supported.push_back(&answer);
  } else if (answer.emptiness() == Gap::none && !answer.is_only_infinite()) {
    answer.forget_contents();
  }
}

void Vote::make_room() {
  std::map<const Answer*, int> ballots;
  for (const auto& [key, voter] : voters_) {
    for (const auto& [answer, count] : voter.ballots) {
      for (const Answer* head : supported_.at(answer)) ballots[head] += count;
    }
  }
  std::size_t held = 0;
  std::uint64_t bytes = 0;
  Answer* weakest = nullptr;
  for (Answer* head : heads_) {
    if (!head->holds_contents()) continue;
    ++held;
    bytes += head->held_bytes();
    if (weakest == nullptr || ballots[head] <= ballots[weakest]) weakest = head;
  }
  if (weakest != nullptr &&
      (held >= most_held_heads || (held >= fewest_held_heads && bytes > most_held_bytes)))
    weakest->forget_contents();
}

void Vote::cast(const Cell& cell, const Route& route, const Answer& answer) {
  variants_.insert(cell.variant);
  if (!can_lead(answer)) return;
  if (!cell.tuning.empty()) tunings_[&answer].insert(to_string(cell.tuning));
  const Voter fresh{cell.variant, cell.device, plainness(cell), {}};
  Voter& voter = voters_.try_emplace({cell.variant, route.device.machine, route.server}, fresh).first->second;
  if (fresh.plainness < voter.plainness) voter = fresh;
  if (fresh.plainness == voter.plainness) ++voter.ballots[&answer];
}

std::vector<Vote::Side> Vote::count() const {
  struct Tally {
    double votes = 0;
    std::set<const Voter*> voters;
    std::set<std::string> variants;
    std::set<std::string> devices;
    std::set<std::string> tunings;
  };
  std::set<std::string> all_tunings;
  std::map<const Answer*, Tally> tallies;
  double most = 0;
  for (const auto& [key, voter] : voters_) {
    double cast = 0;
    for (const auto& [answer, count] : voter.ballots) cast += count;
    for (const auto& [answer, count] : voter.ballots) {
      for (const Answer* head : supported_.at(answer)) {
        Tally& tally = tallies[head];
        most = std::max(most, tally.votes += count / cast);
        tally.voters.insert(&voter);
        tally.variants.insert(voter.variant);
        tally.devices.insert(voter.device);
        if (const auto found = tunings_.find(answer); found != tunings_.end()) {
          tally.tunings.insert(found->second.begin(), found->second.end());
          all_tunings.insert(found->second.begin(), found->second.end());
        }
      }
    }
  }
  std::vector<Side> sides;
  for (Answer* head : heads_) {
    const Tally& tally = tallies[head];
    if (most == 0 || tally.votes <= most - tie_slack) continue;
    sides.push_back(
        {head, tally.voters.size(), describe(tally.variants, tally.devices, variants_.size() > 1)});
  }
  for (Side& side : sides) {
    const std::set<std::string>& tunings = tallies[side.head].tunings;
    if (sides.size() > 1 && !tunings.empty() && tunings != all_tunings)
      side.description += " with " + *tunings.begin() + (tunings.size() > 1 ? " and others" : "");
  }
  return sides;
}

bool Vote::supports(const Answer& answer, const Answer& head) const {
  return has(supported_.at(&answer), &head);
}

const Findings* Vote::findings(Answer& answer, Answer& head) const {
  if (const Findings* own = answer.against(head)) return own;
  const std::vector<Answer*>& supported = supported_.at(&answer);
  return supported.empty() ? nullptr : supported.front()->against(head);
}

}  // namespace kl
