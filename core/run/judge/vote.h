#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/run/judge/answer.h"

namespace kl {

/// Less is plainer: flags that keep the arithmetic exact, then fewer of them.
std::pair<bool, std::size_t> plainness(const Cell& cell);

/// Finds the answer that most of a problem's variants and drivers give. Each variant has one vote on each
/// driver, which its cells with the plainest flags share.
class Vote {
public:
  /// The answers that agree with the first of them, their head.
  struct Side {
    Answer* head = nullptr;
    std::size_t voters = 0;
    std::string description;  ///< "builtin, pocl".

    bool operator==(const Side&) const = default;
  };

  /// Compares a new answer with the heads. Only a head keeps its contents. The answer outlives the vote.
  void admit(Answer& answer);
  void cast(const Cell& cell, const Route& route, const Answer& answer);
  /// The largest side, or those that tie. Empty while no real answer has a vote.
  std::vector<Side> count() const;

  bool supports(const Answer& answer, const Answer& head) const;
  /// How an answer differs from a head or, if its contents are gone, how its own head does. Null if that is
  /// unknown.
  const Findings* findings(Answer& answer, Answer& head) const;

private:
  struct Voter {
    std::string variant;
    std::string device;
    std::pair<bool, std::size_t> plainness;
    std::map<const Answer*, int> ballots;
  };

  void make_room();

  std::set<std::string> variants_;
  std::vector<Answer*> heads_;
  std::map<const Answer*, std::set<std::string>> tunings_;  ///< Of the cells that gave each answer.
  std::map<const Answer*, std::vector<Answer*>> supported_;
  std::map<std::tuple<std::string, std::string, std::uint32_t>, Voter>
      voters_;  ///< By variant, machine and driver.
};

}  // namespace kl
