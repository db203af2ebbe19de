#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/run/launch/trial.h"

namespace kl {

/// Decides whether the outputs of one problem's cells are right: against expected data where a buffer has it,
/// else against the reference baseline, else against the drivers' vote.
class Judge {
public:
  explicit Judge(ProblemData& data) : data_(data) {}

  /// Keeps a trial's outputs, so that they outlast its launch. False if it faulted meanwhile.
  static bool hold_outputs(Trial& trial, const Experiment& experiment);

  /// The trials' outputs are held, and they outlive the judge's use.
  void trust_baseline(Trial& baseline);
  void count_votes(const std::vector<Trial*>& voters);

  /// Sets the cell's check and, if it is not right, its status and message.
  void judge(Trial& trial);

private:
  /// Held outputs that cells are compared with.
  struct Witness {
    std::string key;
    std::string label;
    std::string device;
    bool fast_math = false;
    std::vector<protocol::Output> outputs;
    std::map<std::size_t, std::shared_ptr<const BufferData>> changed;
  };

  Witness witness(Trial& trial) const;
  bool needs_witness(std::size_t buffer) const;
  std::shared_ptr<const BufferData> contents(const Witness& witness, std::size_t buffer);
  /// Without a witness, against the expected data. Empty if the trial faults.
  std::optional<Difference> compare(Trial& trial, const Witness* witness, std::size_t buffer);
  bool agrees(Trial& trial, const Witness& witness);
  void note_instability(Trial& trial) const;

  ProblemData& data_;
  Reference kind_ = Reference::none;
  std::vector<Witness> sides_;  ///< The reference; after a tie, one from each side.
  std::string description_;
  std::size_t supporters_ = 0;
  std::map<std::size_t, std::shared_ptr<const BufferData>> expected_;
  /// Most cells give bytes that another gave before, and then nothing needs fetching.
  std::map<std::tuple<std::size_t, std::string, std::string, bool>, Difference> known_;
};

}  // namespace kl
