#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "cpu-backend/compiler/jit/contest.h"
#include "cpu-backend/compiler/jit/heat.h"
#include "cpu-backend/compiler/jit/loader.h"
#include "cpu-backend/compiler/jit/pipeline.h"
#include "cpu-backend/compiler/specialisation.h"

namespace kl::cpu {

/// A version that was compiled with one tactic, and loaded.
struct Candidate {
  Tactic tactic;
  Version version;  ///< without its objects
  std::size_t object_hash = 0;
  LoadedCode code;
  std::unique_ptr<Heat> heat;  ///< if this stands for all the entrants of a round
  bool was_cached = false;
  std::uint64_t items = 0;  ///< of the launches that count towards `total_ns`
  // Launches add their times to these.
  std::atomic<std::uint64_t> total_ns{0};
  std::atomic<std::uint64_t> trial_ns{0};
};

/// A kernel under one set of facts. Once it has run for several times as long as it took to compile, the
/// tactics that the cost model has doubts about are compiled too, and real launches choose among them.
/// Where lanes or scalar code is a toss-up, both are compiled at once and the first launches choose.
/// One thread may use it at a time.
class MeasuredVersion {
public:
  /// Finds or compiles the code that won last time, or else the model's. Throws `CompileError`.
  MeasuredVersion(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts,
                  void* const* variables);

  struct Turn {
    const std::shared_ptr<Candidate>& candidate;
    std::atomic<std::uint64_t>* clock = nullptr;  ///< as in `PreparedLaunch`
  };

  /// The code for the next launch.
  Turn next(const NdRange& range, unsigned threads);

  const Candidate& best() const { return *entrants_.front(); }
  bool is_contested() const { return contest_.has_value(); }

  /// The time spent compiling and loading since this was last asked.
  std::chrono::nanoseconds take_compile_time() { return std::exchange(compile_time_, {}); }

  const Specialisation facts;

private:
  std::string cache_key(const char* kind, Tactic tactic) const;
  std::shared_ptr<Candidate> find_or_compile(Tactic tactic, const DoubtListener& listener = {}) const;
  void open_for_contests();
  void find_or_compile_openers();
  void admit(std::future<std::shared_ptr<Candidate>>& rival);
  std::vector<Tactic> untried_rivals() const;
  void plan_contest();
  void compile_rivals();
  void start_contest(const NdRange& range, unsigned threads);
  void start_heat();
  void judge_heat();
  void judge_turns();
  void finish_round(std::span<const double> times);

  const ProgramIr& program_;
  const KernelInfo& kernel_;
  void* const* variables_;
  std::vector<std::shared_ptr<Candidate>> entrants_;  ///< the best so far is first
  std::vector<Tactic> tried_;
  std::uint64_t contest_after_ns_ = 0;  ///< of the best's running; 0 for never
  std::optional<Contest> contest_;
  std::optional<LaunchLayout> common_layout_;  ///< if the entrants share launches, rather than take turns
  std::shared_ptr<Candidate> heat_;
  std::vector<std::uint64_t> turn_items_;  ///< of the launches that this round has handed out
  std::chrono::nanoseconds compile_time_{};
};

}  // namespace kl::cpu
