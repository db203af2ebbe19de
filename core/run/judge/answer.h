#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/data/compare.h"
#include "core/run/launch/trial.h"

namespace kl {

/// How one buffer of an answer differs from another answer's, or from its expected data.
struct BufferVerdict {
  std::size_t buffer = 0;
  Difference difference;
};
using Findings = std::vector<BufferVerdict>;
bool any_mismatch(const Findings& findings);

/// Whether only another launch's outputs can say what the buffer should hold.
bool needs_witness(const Buffer& buffer);

/// What a problem's buffers held before the launch, and what they should hold after it. Each is made once.
class Yardsticks {
public:
  explicit Yardsticks(ProblemData& data) : data_(data) {}

  ProblemData& data() const { return data_; }
  const BufferData& input(std::size_t buffer);
  const BufferData& expected(std::size_t buffer);

private:
  ProblemData& data_;
  std::map<std::size_t, BufferData> inputs_;
  std::map<std::size_t, BufferData> expected_;
};

/// The outputs of a launch. All the cells of a problem that give the same bytes share one.
class Answer {
public:
  /// Tells apart the answers that may be judged differently.
  static std::string identity(const Trial& trial, const Experiment& experiment);

  /// Fetches the outputs that the trial has just made, and holds them against the expected data. If the trial
  /// is no longer running afterwards, the answer is of no use.
  Answer(const Session& session, Yardsticks& yardsticks, Trial& trial);
  /// The trial will go. Any further launch takes a new one.
  void part_from_trial() { trial_ = nullptr; }

  const Cell& source() const { return source_; }
  const std::vector<OutputRecord>& records() const { return records_; }
  /// `no_output`, `only_nan` or `none`.
  Gap emptiness() const { return emptiness_; }
  bool is_only_infinite() const { return only_infinite_; }
  /// A written buffer that has no finite number, or "".
  const std::string& useless_buffer() const { return useless_buffer_; }
  const Findings& against_expected() const { return against_expected_; }
  /// For each buffer that needs a witness and that either wrote. Null if one has forgotten its contents
  /// since, and the two were never compared.
  const Findings* against(Answer& witness);
  bool writes_what_needs_witness() const;

  bool holds_contents() const { return holds_contents_; }
  std::uint64_t held_bytes() const;
  void forget_contents();

private:
  const BufferData& contents(std::size_t buffer) const;
  Tolerance tolerance(std::size_t buffer, const Answer& other) const;
  const Noise* noise(std::size_t buffer);
  void measure_noise(Trial& trial);
  void record_outputs();
  void find_emptiness();

  const Session& session_;
  Yardsticks& yardsticks_;
  ProblemData& data_;
  const Route& route_;
  Trial* trial_;
  Cell source_;  ///< The first cell that gave it.
  bool relaxed_;
  std::vector<protocol::Output> outputs_;
  std::map<std::size_t, std::shared_ptr<const BufferData>> written_;
  bool holds_contents_ = true;
  bool nudged_ = false;
  std::map<std::size_t, Noise> noises_;

  std::vector<OutputRecord> records_;
  Gap emptiness_ = Gap::none;
  bool only_infinite_ = false;
  std::string useless_buffer_;
  Findings against_expected_;
  std::map<const Answer*, Findings> against_;
};

}  // namespace kl
