#include "core/devices/link.h"

#include <poll.h>

#include <array>
#include <csignal>

#include <algorithm>
#include <cstdlib>
#include "core/support/paths.h"
#include "core/support/stopwatch.h"
#include "core/support/text.h"

namespace kl {
namespace {

using protocol::Frame;
using protocol::Kind;

/// Waits are counted in ticks rather than by the clock, so that a suspended lab does not blame its agents.
constexpr int tick_ms = 50;
constexpr int silent_ticks = 45'000 / tick_ms;
/// A request that is nearly done may finish, which keeps its server warm.
constexpr double grace_seconds = 0.2;
constexpr double cancel_seconds = 0.6;

/// ssh hands its command to the remote user's shell.
std::string shell_word(const std::string& path) {
  return path.starts_with("~/") ? "~/" + quote_for_shell(path.substr(2)) : quote_for_shell(path);
}

/// Unless asked, srun gives a task one CPU, and the node's CPU devices would be measured on that.
std::string cpu_request(const std::vector<std::string>& options) {
  const auto has_option = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(options, [&](const std::string& option) {
      return std::ranges::any_of(names, [&](std::string_view name) { return option.starts_with(name); });
    });
  };
  // A step inside a job gets all that the job has on the node.
  if (has_option({"-c", "--cpus-per-", "--exclusive", "--oversubscribe", "--jobid"}) ||
      std::getenv("SLURM_JOB_ID") != nullptr || std::getenv("SRUN_CPUS_PER_TASK") != nullptr)
    return "";
  // Whoever asks for one GPU does not want to hold all of a node's.
  return has_option({"--gres", "--gpus", "-G"}) ? "--cpus-per-task=4" : "--exclusive";
}

}  // namespace

std::vector<std::string> agent_command(const std::optional<HostSetting>& host) {
  const std::string worker = program_path("kernel-lab-worker").string();
  if (!host) return {worker, "--agent"};
  std::vector<std::string> command{worker, "--launch", host->launcher == Launcher::ssh ? "ssh" : "srun"};
  command.insert(command.end(), host->options.begin(), host->options.end());
  if (host->launcher == Launcher::ssh) {
    // After the user's options, since ssh takes the first value that it sees. A host's entry may be meant for
    // logins: with a RemoteCommand ssh refuses ours, and a forwarded port may be taken by an open session.
    command.insert(command.end(),
                   {"-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=20", "-o", "RemoteCommand=none", "-o",
                    "ClearAllForwardings=yes", "--", host->name, shell_word(host->worker) + " --agent"});
  } else {
    if (const std::string request = cpu_request(host->options); !request.empty()) command.push_back(request);
    // Without --unbuffered, srun holds output back until a line ends.
    // A cluster's nodes share their files, so the worker beside the lab is the one to expect there.
    command.insert(command.end(), {"--unbuffered", "--nodes=1", "--ntasks=1", "--job-name=kernel-lab",
                                   host->worker == HostSetting{}.worker ? worker : host->worker, "--agent"});
  }
  return command;
}

std::string describe_company(const Link& link) {
  return "Another Kernel Lab was running on " + (link.host() ? link.host()->name : "this machine") +
         " at the same time, and the two disturb each other's timings.";
}

Link::~Link() {
  disconnect();
}

void Link::disconnect() {
  for (auto& [index, state] : servers_) state.forget();
  // The agent ends its servers and removes its files when its input closes.
  requests_.close();
  answers_.close();
  if (process_ && !process_->ends_within(host_ ? 0.35 : 2)) {
    process_->signal(SIGTERM);
    process_->ends_within(2);
  }
  process_.reset();
  errors_.close();
}

void Link::lose(const std::string& why) {
  if (errors_) read_available(errors_.get(), error_text_);
  disconnect();
  const std::string said = valid_utf8(trim(error_text_));
  lost_because_ = (host_ ? "the connection to " + host_->name : "the worker") + " " + why +
                  (said.empty() ? "" : ": " + said);
  if (host_ && (contains(said, "not found") || contains(said, "No such file"))) {
    lost_because_ +=
        "; unpack Kernel Lab's headless archive there and give the path of its bin/kernel-lab-worker";
  }
  throw protocol::Failed(
      {.status = Status::crashed, .message = lost_because_, .stage = Stage::connect, .server_lost = true});
}

void Link::pump() {
  std::array<pollfd, 2> watched{{{answers_.get(), POLLIN, 0}, {errors_.get(), POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), tick_ms);
  if (errors_ && !read_available(errors_.get(), error_text_)) errors_.close();
  constexpr std::size_t kept = 2000;
  error_text_.erase(0, error_text_.size() - std::min(error_text_.size(), kept));
  if (!read_available(answers_.get(), reader_.buffer())) lose(host_ ? "ended" : "ended unexpectedly");
}

void Link::connect(const std::stop_token& stop, const WaitListener& waiting) {
  reader_ = {};
  error_text_.clear();
  try {
    StreamPair in;
    StreamPair out;
    StreamPair err;
    process_.emplace(
        ProcessOptions{.arguments = agent_command(host_),
                       .descriptors = {{0, in.theirs.get()}, {1, out.theirs.get()}, {2, err.theirs.get()}},
                       .own_group = true});
    requests_ = std::move(in.ours);
    answers_ = std::move(out.ours);
    errors_ = std::move(err.ours);
  } catch (const Error& error) {
    lose(std::string("failed: ") + error.what());
  }
  const bool queues = host_ && host_->launcher == Launcher::slurm;
  std::optional<Frame> greeting;
  try {
    for (int tick = 0; !reader_.skip_to_frame() || !(greeting = reader_.next()); ++tick) {
      if (stop.stop_requested()) {
        disconnect();
        throw Cancelled();
      }
      if (tick > silent_ticks && !queues) lose("gave no answer");
      if (host_ && tick % 20 == 0)
        waiting(queues ? "Waiting in Slurm's queue for " + host_->name : "Connecting to " + host_->name,
                queues);
      pump();
    }
  } catch (const protocol::Garbled& error) {
    lose(std::string("failed, since ") + error.what());
  }
  error_text_.clear();
  if (greeting->kind != Kind::greeting || greeting->text != protocol::greeting_text()) {
    lose("was closed because it runs version " + valid_utf8(greeting->text.substr(0, 80)) + " and this is " +
         protocol::greeting_text() + "; install the same version on both");
  }
}

Frame Link::await_answer(const std::stop_token& stop, Printed* printed, Stage& stage) {
  std::optional<Stopwatch> since_stop;
  bool cancel_sent = false;
  for (int quiet = 0; quiet < silent_ticks;) {
    while (std::optional<Frame> frame = reader_.next()) {
      if (frame->kind == Kind::reply || frame->kind == Kind::failure) return std::move(*frame);
      if (frame->kind == Kind::stage) stage = protocol::stage_in(*frame);
      if (printed != nullptr && frame->kind == Kind::printed) printed->out = valid_utf8(frame->text);
      if (printed != nullptr && frame->kind == Kind::chatter) printed->err = valid_utf8(frame->text);
    }
    if (stop.stop_requested() && !since_stop) since_stop.emplace();
    if (since_stop && since_stop->seconds() > grace_seconds && !std::exchange(cancel_sent, true)) {
      protocol::send_frame(requests_.get(), {Kind::cancel}, [] { return false; });
    }
    if (since_stop && since_stop->seconds() > cancel_seconds) {
      disconnect();
      throw Cancelled();
    }
    const std::size_t before = reader_.buffer().size();
    pump();
    quiet = reader_.buffer().size() == before ? quiet + 1 : 0;
  }
  lose("went silent");
}

Frame Link::call(const Frame& request, const std::stop_token& stop, Printed* printed) {
  if (stop.stop_requested()) throw Cancelled();
  if (!connected())
    throw protocol::Failed(
        {.status = Status::crashed, .message = lost_because_, .stage = Stage::connect, .server_lost = true});
  int ticks = 0;
  const Stopwatch sending;
  if (!protocol::send_frame(requests_.get(), request, [&] {
        return !(stop.stop_requested() && sending.seconds() > grace_seconds) && ++ticks < 10 * silent_ticks;
      })) {
    if (!stop.stop_requested()) lose("ended");
    disconnect();
    throw Cancelled();
  }
  protocol::Failure failure;
  try {
    Stage stage = Stage::start;
    Frame answer = await_answer(stop, printed, stage);
    if (answer.kind == Kind::reply) return answer;
    failure = protocol::decode<protocol::Failure>(answer.text);
    if (failure.stage == Stage::none) failure.stage = stage;
  } catch (const protocol::Garbled& error) {
    lose(std::string("failed, since ") + error.what());
  }
  if (failure.server_lost) server(request.server).forget();
  if (failure.status == Status::cancelled) throw Cancelled();
  throw protocol::Failed(failure);
}

void Link::replace_server(std::uint32_t index) {
  server(index).forget();
  try {
    call({.kind = Kind::stop_server, .server = index}, {});
  } catch (const protocol::Failed&) {
    // The whole link is lost, which the next request will report.
    return;
  }
}

bool Link::announce(bool measuring) {
  try {
    return protocol::decode<protocol::Number>(
               call({Kind::presence, protocol::encode(protocol::Number{measuring})}, {}).text)
               .value != 0;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void Link::reset_servers() {
  constexpr std::uint32_t timeout_ms = 400;
  for (auto& [index, state] : servers_) {
    if (!state.used) continue;
    state.forget();
    try {
      call({.kind = Kind::reset, .server = index, .timeout_ms = timeout_ms}, {});
    } catch (const protocol::Failed&) {
      replace_server(index);
    }
  }
}

}  // namespace kl
