#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "core/model/settings.h"
#include "core/protocol/frame.h"
#include "core/protocol/messages.h"
#include "core/support/process.h"

namespace kl {

/// Hears what a connection waits for, and whether that is a queue, which may take hours.
using WaitListener = std::function<void(const std::string& activity, bool is_queued)>;

/// What a server wrote while it handled a request.
struct Printed {
  std::string out;
  std::string err;
};

/// The connection to one machine's agent. One thread uses it at a time.
class Link {
public:
  /// Without a host, this machine.
  explicit Link(std::optional<HostSetting> host) : host_(std::move(host)) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  const std::optional<HostSetting>& host() const { return host_; }
  bool connected() const { return process_.has_value(); }

  /// Starts the agent, and calls `waiting` now and then while it sits in a queue. Throws as call() does.
  void connect(const std::stop_token& stop, const WaitListener& waiting);

  /// Sends a request and returns its reply. Throws protocol::Failed, or Cancelled.
  protocol::Frame call(const protocol::Frame& request, const std::stop_token& stop,
                       Printed* printed = nullptr);

  /// What the lab knows of a server's memory.
  struct ServerState {
    std::uint64_t generation = 0;  ///< Changes whenever the server has lost its cells.
    std::set<std::string> blobs;
    bool used = false;
    std::optional<bool> cold;  ///< What the agent was last told.

    void forget() { *this = {.generation = generation + 1}; }
  };
  ServerState& server(std::uint32_t index) { return servers_[index]; }
  /// Ends a server that may be damaged. Its next request starts a new one.
  void replace_server(std::uint32_t index);
  /// Says whether this lab is measuring on the machine, and returns whether another is.
  bool announce(bool measuring);
  /// Has every server drop its cells and inputs.
  void reset_servers();

private:
  /// Waits one tick for input. Throws when the agent has gone.
  void pump();
  protocol::Frame await_answer(const std::stop_token& stop, Printed* printed, Stage& stage);
  void disconnect();
  [[noreturn]] void lose(const std::string& why);

  std::optional<HostSetting> host_;
  std::optional<Process> process_;
  Descriptor requests_;
  Descriptor answers_;
  Descriptor errors_;
  std::string error_text_;
  std::string lost_because_;
  protocol::FrameReader reader_;
  std::map<std::uint32_t, ServerState> servers_;
};

/// The warning for when announce() finds another lab.
std::string describe_company(const Link& link);

/// The command line that starts a machine's agent.
std::vector<std::string> agent_command(const std::optional<HostSetting>& host);

}  // namespace kl
