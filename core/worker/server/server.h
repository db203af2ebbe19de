#pragma once

#include <map>
#include <memory>

#include "core/protocol/frame.h"
#include "core/worker/server/live_cell.h"

namespace kl::worker {

/// Answers requests with one driver, or with the native compilers.
class Server {
public:
  explicit Server(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

  /// Returns when the agent has gone.
  void serve();

private:
  protocol::Frame answer(const protocol::Frame& request);
  LiveCell& cell(std::uint64_t number);
  protocol::BuildReply rehearse(protocol::Rehearsal rehearsal);

  std::unique_ptr<Backend> backend_;
  Inputs inputs_;
  std::map<std::uint64_t, LiveCell> cells_;
};

}  // namespace kl::worker
