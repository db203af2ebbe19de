#include "core/worker/agent/child.h"

#include <fcntl.h>
#include <poll.h>

#include <array>

#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/paths.h"
#include "core/support/text.h"
#include "core/support/units.h"
#include "core/worker/backend/backend.h"

namespace kl::worker {
namespace {

using protocol::Frame;
using protocol::Kind;

/// Loading a driver is neither a build nor a launch, so a short time-out does not apply to it.
constexpr double least_start_seconds = 10;

std::string last_words(std::string_view chatter) {
  constexpr std::size_t longest = 600;
  const std::string_view tail = trim(chatter.substr(chatter.size() - std::min(chatter.size(), longest)));
  return tail.empty() ? "" : "\nIt last printed: " + valid_utf8(tail);
}

}  // namespace

Descriptor Child::Output::open() {
  std::array<int, 2> ends{-1, -1};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: too many files are open");
  descriptor = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

void Child::Output::drain() {
  if (descriptor && !read_available(descriptor.get(), text)) descriptor.close();
  if (text.size() <= limits::printf_bytes) return;
  // The end is kept as well, since that is where a dying driver says why.
  constexpr std::size_t tail = 2000;
  text.replace(limits::printf_bytes - 2 * tail, text.size() - limits::printf_bytes + tail,
               "\n[cut here: the limit is " + format_bytes(limits::printf_bytes) + "]\n");
}

Child::Child(std::string library, const std::map<std::string, std::string>& environment,
             const std::filesystem::path& folder)
    : library_(library),
      environment_(environment),
      folder_(folder),
      options_{.arguments = {program_path("kernel-lab-worker").string(), "--server"}, .own_group = true},
      is_native_(library.empty()) {
  make_folder(folder / "vendors");
  // This gives the server exactly one driver under both Debian's loader and that of Khronos.
  write_file_atomically(folder / "vendors" / "driver.icd", library + "\n");
  options_.environment = {{"OCL_ICD_VENDORS", (folder / "vendors").string() + "/"},
                          {"OCL_ICD_FILENAMES", std::nullopt},
                          {"TMPDIR", folder.string()}};
  for (const auto& [name, value] : environment) options_.environment[name] = value;
  if (!is_native_) options_.arguments.push_back(std::move(library));
}

std::unique_ptr<Child> Child::sibling(const std::filesystem::path& folder) const {
  return std::make_unique<Child>(library_, environment_, folder);
}

void Child::start() {
  StreamPair channel;
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor out = printed_.open();
  const Descriptor err = chatter_.open();
  options_.descriptors = {
      {0, nothing.get()}, {1, out.get()}, {2, err.get()}, {server_channel, channel.theirs.get()}};
  ProcessOptions options = options_;
  if (cold_) {
    // Mesa, AMD and the built-in driver key their caches on code that no option of a cold build changes.
    // Without any cache llvmpipe compiles again in every launch, so Mesa gets an empty one.
    const std::filesystem::path cache = folder_ / "cold-mesa-cache";
    std::error_code ignored;
    std::filesystem::remove_all(cache, ignored);
    options.environment["MESA_SHADER_CACHE_DIR"] = cache.string();
    options.environment["AMD_COMGR_CACHE"] = "0";
    options.environment["KERNEL_LAB_CPU_CACHE"] = "off";
    options.environment["CUDA_CACHE_DISABLE"] = "1";
    options.environment["NEO_CACHE_PERSISTENT"] = "0";
  }
  process_.emplace(options);
  channel_ = std::move(channel.ours);
  reader_ = {};
}

void Child::send(const Frame& request, double launch_seconds) {
  printed_.text.clear();
  chatter_.text.clear();
  start_error_.clear();
  stage_ = Stage::start;
  timeout_seconds_ = request.timeout_ms * 1e-3;
  launch_seconds_ = launch_seconds > 0 ? launch_seconds : timeout_seconds_;
  since_stage_.restart();
  try {
    if (!process_) start();
  } catch (const Error& error) {
    start_error_ = error.what();
    return;
  }
  // A failure shows in await(), as the end of the stream or as a time-out.
  protocol::send_frame(channel_.get(), request, [&] { return since_stage_.seconds() < least_start_seconds; });
}

std::optional<Frame> Child::take_answer(const std::function<void(const Frame&)>& note) {
  while (std::optional<Frame> frame = reader_.next()) {
    if (frame->kind == Kind::reply || frame->kind == Kind::failure) return frame;
    if (frame->kind != Kind::stage) throw protocol::Garbled("it sent an unexpected message");
    const Stage stage = protocol::stage_in(*frame);
    if (std::exchange(stage_, stage) != stage) note(*frame);
    since_stage_.restart();
  }
  return std::nullopt;
}

std::optional<Frame> Child::await(int other, const std::function<void(const Frame&)>& note, int wait_ms) {
  if (!process_) return abandon(Status::crashed, start_error_);
  std::array<pollfd, 4> watched{{{channel_.get(), POLLIN, 0},
                                 {printed_.descriptor.get(), POLLIN, 0},
                                 {chatter_.descriptor.get(), POLLIN, 0},
                                 {other, POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), wait_ms);
  const bool open = read_available(channel_.get(), reader_.buffer());
  printed_.drain();
  chatter_.drain();
  std::optional<Frame> answer;
  try {
    answer = take_answer(note);
  } catch (const protocol::Garbled& error) {
    answer = abandon(Status::crashed, subject() + " was stopped because " + error.what());
  }
  const double limit = stage_ == Stage::start    ? std::max(timeout_seconds_, least_start_seconds)
                       : stage_ == Stage::launch ? launch_seconds_
                                                 : timeout_seconds_;
  if (!answer && !open) {
    process_->ends_within(1);
    answer = abandon(Status::crashed, subject() + " " + describe_exit(process_->finish()) + " at the " +
                                          std::string(to_string(stage_)) + " stage");
  } else if (!answer && since_stage_.seconds() > limit) {
    answer = abandon(Status::timeout, "the " + std::string(to_string(stage_)) + " stage did not end within " +
                                          format_exact(limit) + " s, so " + subject() + " was stopped");
  }
  if (answer && !printed_.text.empty()) note({Kind::printed, printed_.text});
  if (answer && !chatter_.text.empty()) note({Kind::chatter, chatter_.text});
  return answer;
}

Frame Child::abandon(Status status, const std::string& why) {
  stop();
  const std::string message = why + (status == Status::crashed ? last_words(chatter_.text) : "");
  return {Kind::failure, protocol::encode(protocol::Failure{status, message, "", stage_, true})};
}

void Child::stop() {
  process_.reset();
  channel_.close();
}

void Child::set_cold(bool cold) {
  if (std::exchange(cold_, cold) != cold) stop();
}

std::string Child::subject() const {
  return is_native_ ? "the baseline's process" : "the driver's process";
}

}  // namespace kl::worker
