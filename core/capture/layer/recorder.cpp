#include "core/capture/layer/recorder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>

namespace kl::layer {
namespace {

/// After each this many spans, only half as many are kept as before.
constexpr std::size_t spans_between_halvings = 20'000;

std::filesystem::path make_own_folder() {
  std::string name = capture_folder / (std::to_string(::getpid()) + "-XXXXXX");
  return ::mkdtemp(name.data()) != nullptr ? name : "/nonexistent";
}

}  // namespace

bool may_write(std::uint64_t file_bytes) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || file_bytes <= limit.rlim_cur;
}

void* MappedLog::add() {
  if (free_.empty()) {
    const std::size_t bytes = journal::records_a_chunk * record_bytes_;
    const auto offset = static_cast<off_t>(chunks_ * bytes);
    const Descriptor file(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    // Without blocks of its own, a page would raise SIGBUS on a full disk.
    const bool has_room = may_write(offset + bytes) && ::posix_fallocate(file.get(), offset, bytes) == 0;
    void* chunk = has_room ? ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), offset)
                           : MAP_FAILED;
    chunks_ += chunk != MAP_FAILED;
    free_ = {chunk != MAP_FAILED ? static_cast<char*>(chunk) : new char[bytes](), bytes};
  }
  return std::exchange(free_, free_.subspan(record_bytes_)).data();
}

Descriptor Recorder::open_notes() const {
  return Descriptor(
      ::open((folder_ / journal::notes_file).c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
}

Recorder::Recorder() : folder_(make_own_folder()) {
  // The lock tells the lab that this process lives. A mapping holds it, which no child inherits.
  const Descriptor notes = open_notes();
  ::flock(notes.get(), LOCK_EX);
  ::madvise(::mmap(nullptr, 1, PROT_NONE, MAP_SHARED, notes.get(), 0), 1, MADV_DONTFORK);
}

std::uint32_t Recorder::introduce(const journal::Subject& subject) {
  const std::lock_guard lock(mutex_);
  note({.about = ++subjects_, .subject = subject});
  return subjects_;
}

void Recorder::note(const journal::Note& note) {
  // A line that a full disk cut short does not spoil the next.
  const std::string line = "\n" + journal::encode(note);
  const std::lock_guard lock(mutex_);
  const Descriptor notes = open_notes();
  if (may_write(::lseek(notes.get(), 0, SEEK_END) + line.size()))
    std::ignore = ::write(notes.get(), line.data(), line.size());
}

journal::Counter& Recorder::add_counter(std::uint32_t subject) {
  const std::lock_guard lock(mutex_);
  return *new (counters_.add()) journal::Counter{.subject = subject};
}

void Recorder::add_span(journal::Span span) {
  const std::lock_guard lock(mutex_);
  if (span.queue != 0) {
    const std::size_t halvings = std::min<std::size_t>(spans_kept_ / spans_between_halvings, 20);
    // By a hash, so that no cycle of kernels is always met at the same one.
    ++spans_offered_;
    if ((spans_offered_ * 0x9E3779B97F4A7C15 >> 44) >> (20 - halvings) != 0) return;
    span.weight <<= halvings;
    ++spans_kept_;
  }
  new (spans_.add()) journal::Span(span);
}

void Recorder::add_host_time(Activity activity, std::int64_t start_ns, std::int64_t end_ns) {
  const std::lock_guard lock(mutex_);
  journal::Counter*& counter = host_counters_[activity];
  if (counter == nullptr) counter = &add_counter(introduce({.activity = activity}));
  counter->count = counter->timed = counter->covered = counter->count + 1;
  const std::uint64_t ns = end_ns - start_ns;
  counter->covered_ns += ns;
  add_span({.subject = static_cast<std::uint32_t>(counter->subject),
            .start_ns = start_ns,
            .time_ns = ns,
            .weight = 1});
}

}  // namespace kl::layer
