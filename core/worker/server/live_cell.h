#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/worker/server/inputs.h"

namespace kl::worker {

/// A cell in its server, from its build to its release. The calls come in this order; verify may be left out.
class LiveCell {
public:
  explicit LiveCell(std::unique_ptr<Program> program) : program_(std::move(program)) {}

  Program& program() { return *program_; }
  void load(Job job, Inputs& inputs);
  protocol::VerifyReply verify();
  protocol::WarmReply warm(Inputs& inputs);
  void nudge(const protocol::NudgeRequest& request);
  std::string get(std::size_t name, std::uint64_t offset);
  protocol::Samples sample(const protocol::SampleRequest& request);
  LaunchCosts costs();
  /// Needs only `load`.
  Watched watch(const WatchRequest& request);
  std::string release();

private:
  void require_warm() const;
  /// Restores the inputs, then launches.
  Timing launch();
  /// Reads a buffer into `held_`.
  Transfer download(Storage& storage, std::size_t buffer);

  std::unique_ptr<Program> program_;
  Job job_;
  std::vector<Input> inputs_;
  std::vector<std::string> first_hashes_;
  std::vector<bool> written_;
  std::shared_ptr<SharedStorage> shared_;
  std::unique_ptr<Launcher> launcher_;
  std::string held_;
  double choosing_seconds_ = 0;  ///< of launches that were discarded while the driver chose its code
};

}  // namespace kl::worker
