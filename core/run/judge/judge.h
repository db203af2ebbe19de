#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/run/judge/vote.h"

namespace kl {

/// Decides whether the outputs of one problem's cells are right: against expected data where a buffer has it,
/// else against the reference baseline, else by a vote. Cells are known by their index in the results.
class Judge {
public:
  Judge(const Session& session, ProblemData& data) : session_(session), data_(data), yardsticks_(data) {}

  /// Runs the reference baseline if some buffer needs it. Returns a warning for the run, or "".
  std::string find_reference();
  bool holds_vote() const { return !reference_ && reference_failure_.empty(); }

  /// Takes the outputs of a trial that has just been launched. It may fault meanwhile. Unless it `votes`, it
  /// is only held against those that do.
  void hear(std::size_t index, Trial& trial, bool votes = true);
  /// A cell of an earlier run that gave the same bytes as one that has been heard.
  void hear_as(std::size_t index, const Cell& cell, const Route& route, std::size_t heard);
  bool has_heard(std::size_t index) const { return heard_.contains(index); }

  /// Whether the last count found an answer to hold others against.
  bool has_leader() const { return !sides_.empty(); }
  /// Counts the votes so far. True if the verdicts that were pronounced before may have changed.
  bool recount();
  /// Sets a heard cell's check, status and message.
  void pronounce(std::size_t index, Cell& cell);

private:
  void report(const Findings& findings, const std::string& reference, Cell& cell) const;
  /// Returns what stands behind the buffers that need a witness: `none` for nothing, `expected` if there are
  /// none.
  Reference pronounce_vote(Answer& answer, Cell& cell) const;
  void find_gap(const Answer& answer, Cell& cell) const;

  const Session& session_;
  ProblemData& data_;
  Yardsticks yardsticks_;
  std::unique_ptr<Answer> reference_;
  std::string reference_failure_;
  std::map<std::string, Answer> answers_;  ///< By identity.
  std::map<std::size_t, Answer*> heard_;
  Vote vote_;
  std::vector<Vote::Side> sides_;
};

}  // namespace kl
