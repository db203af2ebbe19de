#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <memory>
#include "core/protocol/frame.h"
#include "core/protocol/messages.h"
#include "core/support/process.h"
#include "core/support/stopwatch.h"

namespace kl::worker {

/// One server as the agent sees it. Its process starts with the first request, and again after a fault.
class Child {
public:
  /// An empty library is the server of native baselines. `folder` is the server's own.
  Child(std::string library, const std::map<std::string, std::string>& environment,
        const std::filesystem::path& folder);

  /// Another server of the same driver.
  std::unique_ptr<Child> sibling(const std::filesystem::path& folder) const;

  /// `launch_seconds`, unless it is 0, replaces the request's time-out for launches.
  void send(const protocol::Frame& request, double launch_seconds = 0);
  /// What becomes readable when await() has something to do.
  int descriptor() const { return channel_.get(); }
  /// Waits a little for the answer to the last request, and passes the server's notes to `note`. It returns
  /// early when `other` has something to read. A death, a time-out and rubbish all become failures.
  std::optional<protocol::Frame> await(int other, const std::function<void(const protocol::Frame&)>& note,
                                       int wait_ms = 100);
  /// Ends the process and answers the request in flight.
  protocol::Frame abandon(Status status, const std::string& why);
  void stop();
  /// Switches the drivers' disk caches off or on again, which takes a new process.
  void set_cold(bool cold);

private:
  /// stdout or stderr.
  struct Output {
    Descriptor descriptor;
    std::string text;  ///< Since the request, bounded.

    Descriptor open();
    void drain();
  };

  void start();
  std::optional<protocol::Frame> take_answer(const std::function<void(const protocol::Frame&)>& note);
  std::string subject() const;

  std::string library_;
  std::map<std::string, std::string> environment_;
  std::filesystem::path folder_;
  ProcessOptions options_;
  bool is_native_;
  bool cold_ = false;
  std::optional<Process> process_;
  std::string start_error_;
  Descriptor channel_;
  protocol::FrameReader reader_;
  Output printed_;
  Output chatter_;
  Stage stage_ = Stage::start;
  Stopwatch since_stage_;
  double timeout_seconds_ = 0;
  double launch_seconds_ = 0;
};

}  // namespace kl::worker
