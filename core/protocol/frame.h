#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

/// The lab talks to one agent on each machine, and the agent to one server for each driver. Both are
/// kernel-lab-worker. The agent relays requests, keeps the time-outs, and reports a server's death.
/// One request is in flight at a time; notes may come before its answer.
namespace kl::protocol {

/// Raised whenever a message changes, so that mismatched builds refuse each other.
inline constexpr int version = 4;

enum class Kind : std::uint32_t {
  greeting,  ///< The agent's first frame: greeting_text(). Its number and the frame's layout never change.
  // Answers.
  reply,
  failure,
  // Notes. Their text is plain, not JSON.
  stage,    ///< What the server does now. It restarts the time-out.
  printed,  ///< From the server's stdout.
  chatter,  ///< From the server's stderr.
  heartbeat,
  // Requests to the agent.
  survey,
  add_server,
  presence,
  cold,  ///< Whether servers are to run without their drivers' disk caches.
  stop_server,
  rehearse_all,  ///< Shares rehearsals among helpers: further servers of the same driver.
  cancel,        ///< Sent while a request is in flight, which then fails. It has no answer of its own.
  // Requests to a server.
  describe,
  includes,  ///< Of the source in a BuildRequest. The answer is an Outline.
  build,
  put,
  load,
  verify,
  warm,
  nudge,
  get,
  inspect,
  sample,
  costs,
  watch,  ///< A WatchRequest, after `load`. The answer is a Watched.
  rehearse,
  release,
  reset,
};

struct Frame {
  Kind kind = Kind::reply;
  std::string text;     ///< One of messages.h, as JSON.
  std::string payload;  ///< A piece of a buffer.
  std::uint32_t server = 0;
  std::uint32_t timeout_ms = 0;
};

/// Buffers travel in pieces of this size, which bounds what a garbled length can make a reader allocate.
inline constexpr std::size_t piece_bytes = 8 << 20;

std::string greeting_text();

/// The stream holds something that is not a frame.
class Garbled : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

std::string encode_frame(const Frame& frame);

/// False when the reader has gone, or when `keep_waiting`, asked whenever the stream stays full, says no.
bool send_frame(int descriptor, const Frame& frame, const std::function<bool()>& keep_waiting = {});

class FrameReader {
public:
  /// Where to append what is read.
  std::string& buffer() { return buffer_; }
  /// The next whole frame. Throws Garbled.
  std::optional<Frame> next();
  /// Drops what comes before the first frame, such as a login script's output. True once that frame has
  /// begun.
  bool skip_to_frame();
  /// Waits for the next frame; empty at the end of the stream.
  std::optional<Frame> receive(int descriptor);

private:
  std::string buffer_;
};

}  // namespace kl::protocol
