#include "core/capture/recording.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/capture/journal/journal.h"
#include "core/support/descriptor.h"
#include "core/support/error.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

/// A device that idles for longer between two commands is waiting for the program's own work.
constexpr double longest_launch_gap_ns = 200'000;
/// Later lanes are drawn as one.
constexpr std::size_t most_lanes = 12;
constexpr std::size_t longest_folder_name = 100;

std::string contents_of(const fs::path& file) {
  std::error_code absent;
  return fs::exists(file, absent) ? read_file(file) : "";
}

template <class Record>
std::vector<Record> records_in(const fs::path& file) {
  const std::string bytes = contents_of(file);
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

/// The time in which one process's devices were idle for a moment between commands. Commands that were not
/// timed lie in those gaps too, and `untimed_ns` is their estimate.
double launch_overhead(const std::vector<journal::Span>& spans, double untimed_ns) {
  double gaps_ns = 0;
  std::optional<std::int64_t> latest_end;
  std::uint32_t sequence = 0;
  for (const journal::Span& span : spans) {
    if (span.queue != 0) {
      const auto commands =
          std::max(1, static_cast<std::int32_t>(span.sequence - std::exchange(sequence, span.sequence)));
      const auto gap = static_cast<double>(span.start_ns - latest_end.value_or(span.start_ns));
      if (gap > 0 && gap / commands < longest_launch_gap_ns) gaps_ns += gap;
    }
    latest_end = std::max(latest_end.value_or(0), span.start_ns + static_cast<std::int64_t>(span.time_ns));
  }
  return std::max(0.0, gaps_ns - untimed_ns);
}

/// Among processes that captured the same kernel.
auto merit(const RecordedLaunch& launch) {
  return std::tuple(
      launch.finished, std::ranges::any_of(launch.memories, &RecordedMemory::changed),
      std::accumulate(launch.global.begin(), launch.global.end(), std::uint64_t{1}, std::multiplies()));
}

class JournalReader {
public:
  JournalReader(Capture run, std::int64_t start_ns) : capture_(std::move(run)), start_ns_(start_ns) {}

  void read_process(const fs::path& folder) {
    const std::map<std::uint64_t, Subject> subjects = read_notes(folder);
    double untimed_ns = 0;
    for (const auto& counter : records_in<journal::Counter>(folder / journal::counters_file)) {
      const auto subject = subjects.find(counter.subject);
      if (subject == subjects.end()) continue;
      CapturedWork& work = capture_.work[subject->second.work];
      const double ns = counter.covered > 0
                            ? static_cast<double>(counter.covered_ns) / static_cast<double>(counter.covered) *
                                  static_cast<double>(counter.count)
                            : 0;
      work.count += counter.count;
      work.bytes += counter.bytes;
      work.time_ns += ns;
      work.estimated |= counter.timed < counter.covered;
      if (subject->second.edited) work.edited_count += counter.count;
      untimed_ns += ns;
    }
    std::vector<journal::Span> spans = records_in<journal::Span>(folder / journal::spans_file);
    std::erase_if(spans, [&](const journal::Span& span) { return !subjects.contains(span.subject); });
    std::ranges::sort(spans, {}, &journal::Span::start_ns);
    processes_ += !spans.empty();
    for (const journal::Span& span : spans) {
      untimed_ns -= static_cast<double>(span.time_ns);
      const auto lane = lanes_.try_emplace({processes_, span.queue}, lanes_.size()).first;
      capture_.spans.push_back({static_cast<std::uint32_t>(subjects.at(span.subject).work), lane->second,
                                std::max(0.0, static_cast<double>(span.start_ns - start_ns_)),
                                static_cast<double>(span.time_ns), span.weight});
    }
    capture_.launch_overhead_ns += launch_overhead(spans, untimed_ns);
  }

  Recording finish() && {
    name_lanes();
    std::ranges::sort(capture_.spans, {}, &CapturedSpan::start_ns);
    for (const CapturedSpan& span : capture_.spans)
      capture_.wall_ns = std::max(capture_.wall_ns, span.start_ns + span.time_ns);

    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < capture_.work.size(); ++i) {
      // A launch that ends the program may do so before it is counted.
      if (launches_.contains(i)) capture_.work[i].count = std::max<std::uint64_t>(1, capture_.work[i].count);
      if (capture_.work[i].count > 0) order.push_back(i);
    }
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
      return std::pair(capture_.work[i].activity, -capture_.work[i].time_ns);
    });
    Recording recording{std::move(capture_)};
    std::vector<CapturedWork> unsorted = std::exchange(recording.capture.work, {});
    std::map<std::size_t, std::uint32_t> places;
    std::map<std::pair<Activity, std::string>, int> namesakes;
    for (const std::size_t i : order) {
      places[i] = recording.capture.work.size();
      CapturedWork& work = recording.capture.work.emplace_back(std::move(unsorted[i]));
      work.name = work.activity == Activity::kernel ? folder_name(work.kernel)
                                                    : std::string(to_string(work.activity));
      if (const int number = ++namesakes[{work.activity, work.name}]; number > 1)
        work.name += fmt::format("-{}", number);
      if (!launches_.contains(i)) continue;
      recording.launches[places[i]] = std::move(launches_[i]);
      work.obstacle.clear();
    }
    std::erase_if(recording.capture.spans,
                  [&](const CapturedSpan& span) { return !places.contains(span.work); });
    for (CapturedSpan& span : recording.capture.spans) span.work = places[span.work];
    return recording;
  }

private:
  struct Subject {
    std::size_t work = 0;
    bool edited = false;
    std::optional<RecordedLaunch> launch;
  };

  static std::string folder_name(std::string kernel) {
    std::ranges::replace_if(kernel, [](char c) { return !is_word_character(c); }, '_');
    return kernel.empty() ? "kernel" : kernel.substr(0, longest_folder_name);
  }

  std::size_t work_of(const journal::Subject& subject) {
    const auto [entry, is_new] = indices_.try_emplace(
        {subject.activity, subject.kernel, subject.program, subject.device}, capture_.work.size());
    if (is_new) {
      capture_.work.push_back({.activity = subject.activity,
                               .kernel = subject.kernel,
                               .program = subject.program,
                               .device = subject.device});
    }
    CapturedWork& work = capture_.work[entry->second];
    work.build_ns = std::max(work.build_ns, subject.build_ns);
    return entry->second;
  }

  std::map<std::uint64_t, Subject> read_notes(const fs::path& folder) {
    std::map<std::uint64_t, Subject> subjects;
    for (const std::string& line : split(contents_of(folder / journal::notes_file), '\n')) {
      journal::Note note;
      try {
        if (!line.empty()) journal::decode(line, note);
      } catch (const Error&) {
        note = {.obstacle = "a part of the recording was cut short, as by a full disk"};
      }
      if (note.subject) subjects[note.about] = {work_of(*note.subject), note.subject->edited};
      const auto subject = subjects.find(note.about);
      if (subject == subjects.end()) {
        if (!note.obstacle.empty() && !has(capture_.warnings, note.obstacle))
          capture_.warnings.push_back(note.obstacle);
        continue;
      }
      if (note.launch || note.forgets_launch) subject->second.launch = std::move(note.launch);
      if (!note.obstacle.empty()) capture_.work[subject->second.work].obstacle = note.obstacle;
    }
    for (auto& [number, subject] : subjects) {
      if (subject.launch) offer(subject.work, std::move(*subject.launch), folder);
    }
    return subjects;
  }

  void offer(std::size_t work, RecordedLaunch launch, const fs::path& folder) {
    for (RecordedMemory& memory : launch.memories) {
      for (std::string* file : {&memory.before, &memory.after}) {
        if (!file->empty()) *file = folder / *file;
      }
    }
    if (!launches_.contains(work) || merit(launch) > merit(launches_[work]))
      launches_[work] = std::move(launch);
  }

  void name_lanes() {
    std::vector<std::uint32_t> places(lanes_.size());
    for (const auto& [key, lane] : lanes_) {
      const auto [process, queue] = key;
      if (capture_.lanes.size() < most_lanes) {
        capture_.lanes.push_back((queue == 0 ? "Builds" : fmt::format("Queue {}", queue)) +
                                 (processes_ > 1 ? fmt::format(", process {}", process) : ""));
      } else {
        capture_.lanes.back() = "Others";
      }
      places[lane] = capture_.lanes.size() - 1;
    }
    for (CapturedSpan& span : capture_.spans) span.lane = places[span.lane];
  }

  Capture capture_;
  std::int64_t start_ns_;
  std::map<std::tuple<Activity, std::string, std::string, std::string>, std::size_t> indices_;
  std::map<std::size_t, RecordedLaunch> launches_;
  std::map<std::pair<int, std::uint32_t>, std::uint32_t> lanes_;  ///< By process and queue.
  int processes_ = 0;
};

}  // namespace

std::vector<fs::path> process_folders(const fs::path& journal) {
  std::vector<fs::path> folders;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(journal, error)) {
    if (fs::exists(entry.path() / journal::notes_file, error)) folders.push_back(entry.path());
  }
  // Names start with the process's number.
  std::ranges::sort(folders, {},
                    [](const fs::path& folder) { return std::pair(folder.native().size(), folder); });
  return folders;
}

bool is_still_recording(const fs::path& journal) {
  return std::ranges::any_of(process_folders(journal), [](const fs::path& folder) {
    const Descriptor notes(::open((folder / journal::notes_file).c_str(), O_RDWR | O_CLOEXEC));
    return notes && ::flock(notes.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  });
}

Recording read_recording(const fs::path& journal, Capture run) {
  journal::Instructions instructions;
  journal::decode(read_file(journal / journal::instructions_file), instructions);
  JournalReader reader(std::move(run), static_cast<std::int64_t>(instructions.start_ns));
  for (const fs::path& folder : process_folders(journal)) reader.read_process(folder);
  return std::move(reader).finish();
}

}  // namespace kl
