#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/capture.h"
#include "core/model/recorded_launch.h"

/// How the lab and its layer talk: through the files of one folder, so that a crash loses nothing that was
/// written. Nothing here outlasts a capture, so it has no version.
namespace kl::journal {

/// Names the folder.
inline constexpr const char* variable = "KERNEL_LAB_CAPTURE";

inline constexpr const char* instructions_file = "instructions.json";
/// One 64-bit counter, mapped by every process: the bytes of data that they have stored.
inline constexpr const char* stored_bytes_file = "stored";
// Each process has a folder with these, and with its data.
inline constexpr const char* notes_file = "notes";  ///< A line of JSON for each Note. Locked while it runs.
inline constexpr const char* counters_file = "counters";
inline constexpr const char* spans_file = "spans";

/// The same clock in every process.
inline std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A kernel to launch in place of one of the program's.
struct Replacement {
  std::string program;
  std::string kernel;
  std::vector<RecordedSource> sources;
  std::string edited_kernel;
  LaunchShape captured;
  LaunchShape edited;
};

struct Instructions {
  std::vector<std::string> kernels;     ///< Those to capture; empty is all.
  std::uint64_t launch = 0;             ///< The one to capture; 0 leaves it to the layer.
  std::uint64_t max_bytes = 0;          ///< 0 captures nothing.
  std::optional<std::uint32_t> device;  ///< The only one to show, counted over all platforms.
  std::string sources_folder;           ///< Remembers the source of each binary that a program has asked for.
  std::vector<Replacement> replacements;
  std::uint64_t start_ns = 0;  ///< When the program was started.
};

/// What counters, spans and snapshots are about. A process numbers its own from 1.
struct Subject {
  Activity activity = Activity::kernel;
  std::string kernel;
  std::string program;
  std::string device;
  double build_ns = 0;
  bool edited = false;
};

struct Note {
  std::uint32_t about = 0;  ///< A subject, or 0 for the process.
  std::optional<Subject> subject;
  std::optional<RecordedLaunch> launch;  ///< Replaces any earlier one. Its files lie beside the notes.
  bool forgets_launch = false;
  std::string obstacle;
};

/// A subject's commands of about one size. One that is not in use yet is all zeros, like an unused span.
struct Counter {
  std::uint64_t subject;
  std::uint64_t count;
  std::uint64_t bytes;
  std::uint64_t timed;
  std::uint64_t covered;     ///< The commands that the timed ones stand for,
  std::uint64_t covered_ns;  ///< and their time.
};

struct Span {
  std::uint32_t subject;
  std::uint32_t queue;  ///< From 1; 0 is the host.
  std::int64_t start_ns;
  std::uint64_t time_ns;
  std::uint32_t weight;
  std::uint32_t sequence;  ///< How many commands the process had enqueued.
};

/// Counters and spans are mapped this many at a time, which is whole pages of either.
inline constexpr std::size_t records_a_chunk = 1024;

std::string encode(const Instructions& instructions);
std::string encode(const Note& note);
std::string encode(const std::vector<RecordedSource>& sources);
/// These throw Error.
void decode(std::string_view text, Instructions& instructions);
void decode(std::string_view text, Note& note);
void decode(std::string_view text, std::vector<RecordedSource>& sources);

}  // namespace kl::journal
