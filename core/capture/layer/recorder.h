#pragma once

#include <filesystem>
#include <mutex>
#include <span>

#include "core/capture/journal/journal.h"
#include "core/capture/layer/per_process.h"
#include "core/support/descriptor.h"

namespace kl::layer {

/// Both are set once, before any call is intercepted.
inline std::filesystem::path& capture_folder = *new std::filesystem::path;
inline journal::Instructions& instructions = *new journal::Instructions;

/// A file of records that are written in memory, and so survive a crash.
class MappedLog {
public:
  MappedLog(std::filesystem::path path, std::size_t record_bytes)
      : path_(std::move(path)), record_bytes_(record_bytes) {}
  /// A new record of zeros. When the disk is full it is one that reaches no file.
  void* add();

private:
  std::filesystem::path path_;
  std::size_t record_bytes_;
  std::size_t chunks_ = 0;
  std::span<char> free_;
};

/// This process's part of the journal. Any thread may call it, and no call fails: the program must go on.
class Recorder {
public:
  Recorder();

  const std::filesystem::path& folder() const { return folder_; }
  std::uint32_t introduce(const journal::Subject& subject);
  void note(const journal::Note& note);
  journal::Counter& add_counter(std::uint32_t subject);
  /// Thins the spans out as they grow many.
  void add_span(journal::Span span);
  /// Time that the calling thread has spent on a build or on capturing.
  void add_host_time(Activity activity, std::int64_t start_ns, std::int64_t end_ns);

private:
  /// No descriptor stays open: the program may close it, and give its number to a file of its own.
  Descriptor open_notes() const;

  std::filesystem::path folder_;
  std::recursive_mutex mutex_;
  MappedLog counters_{folder_ / journal::counters_file, sizeof(journal::Counter)};
  MappedLog spans_{folder_ / journal::spans_file, sizeof(journal::Span)};
  std::uint32_t subjects_ = 0;
  std::size_t spans_kept_ = 0;
  std::uint64_t spans_offered_ = 0;
  std::map<Activity, journal::Counter*> host_counters_;
};

inline Recorder& recorder() {
  return per_process<Recorder>();
}

/// Runs the layer's own bookkeeping, whose failure must not reach the program.
template <class Action>
void quietly(const Action& action) {
  try {
    action();
  } catch (const std::exception& error) {
    recorder().note({.obstacle = error.what()});
  }
}

/// Whether a file may grow to this size. Past the process's limit, the program would be sent SIGXFSZ.
bool may_write(std::uint64_t file_bytes);

}  // namespace kl::layer
