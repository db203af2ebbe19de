#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/model/cell.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// One cell on its way from a build to its samples. A fault becomes the cell's status and ends the trial;
/// only Cancelled and, for bad data, Error are thrown.
class Trial {
public:
  /// `recipe` stands in for the experiment's variant of the cell's name.
  Trial(const Session& session, const Route& route, ProblemData& data, Cell planned,
        const Variant* recipe = nullptr);

  Cell cell;  ///< `ok` from its first good launch, until it is judged.

  /// It has outputs and can be sampled.
  bool running() const { return running_; }
  const Route& route() const { return worker_.route(); }
  const Printed& printed() const { return worker_.printed(); }
  const Job& job() const { return worker_.job(); }
  void limit_launches(double seconds) { worker_.limit_launches(seconds); }
  bool fast_math() const;
  /// Once it is built: whether a kernel that it launches calls native_* or half_* functions.
  bool approximates() const { return approximates_; }

  /// Builds it, launches it between guard zones and then on plain buffers, and takes a provisional sample.
  void start();
  /// Builds it and launches it once on plain buffers. `adjust` may change the job first.
  void launch_only(const std::function<void(Job&)>& adjust = {});

  /// Builds it and runs it watched; see watch_cell().
  Watched watch(const WatchRequest& request);

  /// By buffer, as the start left them.
  const std::vector<protocol::Output>& outputs() const { return outputs_; }
  /// Fetches on the first call, which must come before its worker launches anything else. Null after a fault.
  std::shared_ptr<const BufferData> output(std::size_t buffer);
  void forget_outputs() { fetched_.clear(); }
  /// Launches it on nudged inputs, and returns those `buffers`. The inputs are not the user's, so a fault is
  /// not the cell's: nothing is returned then.
  std::vector<BufferData> nudge(std::uint64_t seed, std::uint64_t steps,
                                const std::vector<std::size_t>& buffers);

  /// Adds one turn's samples. The first replaces the provisional sample.
  void take_turn(double seconds);
  double sampled_seconds() const { return sampled_seconds_; }
  void measure_launch_costs();
  /// Frees what it holds in the worker. A later turn builds it again.
  void release();
  /// Cross-checks the clocks, once sampling is over.
  void settle();

private:
  void attempt(const std::function<void()>& action);
  void fail(const protocol::Failure& failure);
  void build_and_load(const std::function<void(Job&)>& adjust = {});
  Job bind(const Variant& variant, std::vector<KernelSignature> kernels);
  void revive();
  void record_code();

  const Session& session_;
  ProblemData& data_;
  const Variant* variant_;
  const Baseline* baseline_;
  Values scope_;
  WorkerCell worker_;

  bool running_ = false;
  bool revived_ = false;
  std::string likely_misfit_;
  protocol::BuildRequest request_;
  std::optional<protocol::BuildReply>
      explained_;  ///< By the built-in driver, where the device says too little.
  bool approximates_ = false;
  std::vector<protocol::Output> outputs_;
  std::map<std::size_t, std::shared_ptr<const BufferData>> fetched_;
  std::vector<double> kernel_ns_;
  std::vector<double> wall_ns_;
  double sampled_seconds_ = 0;
};

/// The request that builds a variant's source with these flags and the values' macros.
protocol::BuildRequest build_request(const Experiment& experiment, const Variant& variant,
                                     const std::string& flags, const Values& scope);

/// The first error of a failed build, with its place.
std::string build_failure_message(const protocol::BuildReply& reply);

}  // namespace kl
