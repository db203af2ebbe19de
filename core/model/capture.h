#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// What one run of a program did with OpenCL. docs/capture.md gives each member's meaning.
namespace kl {

/// `copy` stays on the device and includes fills. `build` and `capture` are the host's time.
enum class Activity { kernel, upload, download, copy, map, build, capture };

inline std::string_view to_string(Activity activity) {
  constexpr std::array names{"kernel", "upload", "download", "copy", "map", "build", "capture"};
  return names.at(static_cast<std::size_t>(activity));
}

/// What replay needs to know of the launch that an experiment was made from.
struct LaunchShape {
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> local;
  std::vector<std::uint64_t> local_bytes;  ///< For each argument; 0 unless it is local memory.

  bool operator==(const LaunchShape&) const = default;
};

/// An argument of a built-in type that the captured launch passed by value.
struct CapturedNumber {
  std::size_t argument = 0;
  std::string type;
  std::vector<std::uint8_t> bytes;
};

/// All launches of one kernel of one source on one device, or all commands of another activity.
struct CapturedWork {
  Activity activity = Activity::kernel;
  std::string name;  ///< Unique: a second kernel of the same name is "NAME-2". Also its experiment's folder.
  std::string kernel;
  std::string program;  ///< A hash of the source and options.
  std::string device;
  std::uint64_t count = 0;
  double time_ns = 0;
  bool estimated = false;  ///< Only a sample of the commands was timed.
  std::uint64_t bytes = 0;
  double build_ns = 0;
  std::uint64_t edited_count = 0;  ///< The launches that a replay replaced.

  std::string obstacle;  ///< Why it has no experiment, or why a replay did not replace it.
  std::map<std::string, std::string>
      files;  ///< Its experiment's text files, with their hashes. Empty if none.
  LaunchShape shape;
  std::vector<CapturedNumber> numbers;

  bool has_experiment() const { return !files.empty(); }
};

/// One timed command, build or pause for capturing.
struct CapturedSpan {
  std::uint32_t work = 0;  ///< Its index in Capture::work.
  std::uint32_t lane = 0;
  double start_ns = 0;  ///< Since the program started.
  double time_ns = 0;
  std::uint32_t weight = 1;  ///< How many commands like it the span stands for.
};

struct Capture {
  std::string lab_version;
  std::vector<std::string> command;
  std::string folder;   ///< The working folder.
  std::string ending;   ///< "exited with status 0".
  bool exited = false;  ///< By itself, with any status.
  double wall_ns = 0;
  double launch_overhead_ns = 0;
  std::vector<CapturedWork> work;   ///< Kernels first, by their time.
  std::vector<std::string> lanes;   ///< A queue each, or a process's host.
  std::vector<CapturedSpan> spans;  ///< By their start.
  std::vector<std::string> warnings;
};

}  // namespace kl
