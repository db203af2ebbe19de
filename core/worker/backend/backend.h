#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <functional>
#include "core/model/watch.h"
#include "core/protocol/messages.h"

/// What differs between an OpenCL driver and a native compiler. All else, such as inputs, guard zones,
/// restoring and sampling, is the server's and the same for both. Failures throw protocol::Failed.
namespace kl::worker {

/// The descriptor on which a server talks to its agent. Kernels and drivers keep stdout and stderr to
/// themselves.
inline constexpr int server_channel = 3;

/// Tells the agent what comes next, which restarts the time-out and names the place of any fault.
void enter_stage(Stage stage);

/// A job's buffers on a device. Offsets count from a buffer's first byte, so a guard zone's are negative or
/// past its end. An image is read and written whole.
class Storage {
public:
  virtual ~Storage() = default;
  /// The bytes on each side of the buffer that belong to no buffer.
  virtual std::uint64_t guard_bytes(std::size_t buffer) const = 0;
  virtual void write(std::size_t buffer, std::int64_t offset, std::string_view bytes) = 0;
  virtual void read(std::size_t buffer, std::int64_t offset, std::span<char> bytes) = 0;
  /// As writing the whole input, which is always the same bytes.
  virtual void restore(std::size_t buffer, std::string_view input) { write(buffer, 0, input); }
};

struct Timing {
  double kernel_ns = 0;
  double wall_ns = 0;
};

/// A job bound to its program and storage, which outlive it.
class Launcher {
public:
  virtual ~Launcher() = default;
  /// Runs the whole sequence and waits for it.
  virtual Timing launch() = 0;
  /// Its turn is over: nothing of it should run until the next launch.
  virtual void rest() {}
  virtual LaunchCosts costs() { return {}; }
  /// `restore` gives the buffers their inputs again.
  virtual Watched watch(const WatchRequest& /*request*/, const std::function<void()>& /*restore*/) {
    return {};
  }
};

class Program {
public:
  virtual ~Program() = default;
  /// The log and the signatures, with all that has become known since the build.
  virtual protocol::BuildReply report() = 0;
  /// Programs with equal domains can share storage.
  virtual std::string domain() const = 0;
  /// `guard_bytes` is a wish, and 0 for plain buffers.
  virtual std::unique_ptr<Storage> allocate(const std::vector<BufferSpec>& buffers,
                                            std::uint64_t guard_bytes) = 0;
  virtual std::unique_ptr<Launcher> bind(const Job& job, Storage& storage) = 0;
  /// The time that launches have spent compiling, where the driver tells.
  virtual double compile_ns() { return 0; }
  /// Whether the driver is trying several kinds of code on the launches, whose times then stand for none.
  virtual bool is_choosing_code() { return false; }
  /// Counts such time as part of the build.
  virtual void add_build_time(double /*ns*/) {}
  /// The name of the OpenCL error that releasing gave, or "".
  virtual std::string release() { return ""; }
};

class Backend {
public:
  virtual ~Backend() = default;
  virtual std::vector<Device> describe() = 0;
  /// The headers that a source names, if the driver can tell.
  virtual Outline includes(const std::string& /*source*/) { return {}; }
  /// A source that does not compile gives a program whose report says so.
  virtual std::unique_ptr<Program> build(const protocol::BuildRequest& request) = 0;
};

}  // namespace kl::worker
