#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/support/descriptor.h"

namespace kl {

/// Changes to the inherited environment. A variable without a value is removed.
using Environment = std::map<std::string, std::optional<std::string>>;

struct ProcessOptions {
  std::vector<std::string> arguments;  ///< The first is looked up in PATH. No shell is involved.
  Environment environment;
  std::string folder;              ///< Empty is this process's.
  std::map<int, int> descriptors;  ///< The child's number, and ours. Others but 0, 1 and 2 are closed.
  bool own_group = false;          ///< Keeps Ctrl-C from it, and lets kill() reach all that it starts.
};

/// A child process, killed and reaped on destruction.
class Process {
public:
  /// Throws Error when the program cannot be started.
  explicit Process(const ProcessOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  bool ends_within(double seconds) const;
  /// Kills what is still running and returns the status, as from waitpid.
  int finish();

private:
  pid_t id_ = 0;
  bool own_group_;
  std::optional<int> status_;
};

/// "was killed by SIGSEGV (Segmentation fault)", "exited with status 3".
std::string describe_exit(int status);

/// The two ends of a stream, for talking to a child. Ours never raises SIGPIPE through send_frame.
struct StreamPair {
  StreamPair();
  Descriptor ours;
  Descriptor theirs;
};

/// Appends what can be read without waiting, up to a megabyte. False at the end of the stream.
bool read_available(int descriptor, std::string& bytes);

struct ProcessResult {
  bool succeeded = false;
  int status = 0;      ///< As from waitpid.
  std::string output;  ///< stdout and stderr, cut at the limit on logs.
};

/// Runs a program to its end. A stop sends it SIGTERM.
ProcessResult run_process(ProcessOptions options, const std::stop_token& stop = {});

/// The full path of a program in PATH, or "".
std::string find_program(const std::string& name);

}  // namespace kl
