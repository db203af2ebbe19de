#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/worker/agent/child.h"

namespace kl::worker {

/// Further servers of one driver, which rehearse builds side by side. They stay for the next batch.
class Helpers {
public:
  /// `folder` is theirs alone.
  Helpers(const Child& model, std::filesystem::path folder) : model_(model), folder_(std::move(folder)) {}

  /// Returns when all are idle again. `goes_on` is asked several times a second, and at once when `other` has
  /// something to read; if it says no, the helpers are ended and nothing is returned.
  std::optional<protocol::Rehearsed> rehearse(const protocol::Rehearsals& rehearsals,
                                              std::uint32_t timeout_ms, int other,
                                              const std::function<bool()>& goes_on);

private:
  const Child& model_;
  std::filesystem::path folder_;
  std::vector<std::unique_ptr<Child>> children_;
};

}  // namespace kl::worker
