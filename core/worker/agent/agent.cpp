#include "core/worker/agent/agent.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <deque>

#include "core/support/files.h"
#include "core/support/paths.h"
#include "core/worker/agent/child.h"
#include "core/worker/agent/helpers.h"
#include "core/worker/agent/survey.h"

namespace kl::worker {
namespace {

using protocol::Frame;
using protocol::Kind;

/// The lab has gone.
struct Orphaned {};

/// A shared lock that every agent on a machine holds while it measures, so that each can see the others.
class Presence {
public:
  /// Returns whether another is measuring.
  bool set(bool measuring) {
    if (!file_) {
      const std::filesystem::path path = std::filesystem::temp_directory_path() / "kernel-lab.measuring";
      // In a sticky folder another user's file cannot be opened with O_CREAT.
      constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
      file_ = Descriptor(::open(path.c_str(), flags));
      if (!file_) file_ = Descriptor(::open(path.c_str(), flags | O_CREAT, 0444));
    }
    flock lock{.l_type = static_cast<short>(measuring ? F_RDLCK : F_UNLCK)};
    ::fcntl(file_.get(), F_OFD_SETLK, &lock);
    flock other{.l_type = F_WRLCK};
    return ::fcntl(file_.get(), F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
  }

private:
  Descriptor file_;
};

class Agent {
public:
  void serve() {
    send({Kind::greeting, protocol::greeting_text()});
    while (const std::optional<Frame> request = lab_.receive(STDIN_FILENO)) {
      // A cancel that crossed with its request's answer.
      if (request->kind == Kind::cancel) continue;
      since_sent_.restart();
      try {
        send(answer(*request));
      } catch (const Error& error) {
        send({Kind::failure,
              protocol::encode(protocol::Failure{Status::crashed, error.what(), "", Stage::start})});
      }
    }
  }

private:
  void send(const Frame& frame) {
    if (!protocol::send_frame(STDOUT_FILENO, frame)) throw Orphaned{};
    since_sent_.restart();
  }

  static Frame number(std::uint64_t value) {
    return {Kind::reply, protocol::encode(protocol::Number{value})};
  }

  Frame answer(const Frame& request) {
    switch (request.kind) {
      case Kind::survey:
        return {Kind::reply, protocol::encode(survey(request))};
      case Kind::add_server: {
        const auto driver = protocol::decode<DriverSetting>(request.text);
        add_child(driver.path, driver.environment);
        return number(children_.size() - 1);
      }
      case Kind::presence:
        return number(presence_.set(protocol::decode<protocol::Number>(request.text).value != 0));
      case Kind::cold:
        children_.at(request.server).set_cold(protocol::decode<protocol::Number>(request.text).value != 0);
        return {};
      case Kind::rehearse_all:
        return rehearse(request);
      case Kind::stop_server:
        children_.at(request.server).stop();
        return {};
      default:
        children_.at(request.server).send(request);
        return await(children_[request.server], true);
    }
  }

  /// Between waits for a server.
  void attend_to_lab() {
    constexpr double heartbeat_seconds = 2;
    if (!read_available(STDIN_FILENO, lab_.buffer())) throw Orphaned{};
    if (since_sent_.seconds() > heartbeat_seconds) send({Kind::heartbeat});
  }

  Frame await(Child& child, bool pass_notes) {
    while (true) {
      if (lab_.next()) return child.abandon(Status::cancelled, "cancelled");
      std::optional<Frame> answer = child.await(STDIN_FILENO, [&](const Frame& note) {
        if (pass_notes) send(note);
      });
      if (answer) return std::move(*answer);
      attend_to_lab();
    }
  }

  Frame rehearse(const Frame& request) {
    Helpers& helpers = helpers_
                           .try_emplace(request.server, children_.at(request.server),
                                        folder_.path() / ("helpers-" + std::to_string(request.server)))
                           .first->second;
    const auto done = helpers.rehearse(protocol::decode<protocol::Rehearsals>(request.text),
                                       request.timeout_ms, STDIN_FILENO, [&] {
                                         attend_to_lab();
                                         return !lab_.next();
                                       });
    if (!done) return {Kind::failure, protocol::encode(protocol::Failure{Status::cancelled, "cancelled"})};
    return {Kind::reply, protocol::encode(*done)};
  }

  Child& add_child(const std::string& library, const std::map<std::string, std::string>& environment) {
    return children_.emplace_back(library, environment, folder_.path() / std::to_string(children_.size()));
  }

  protocol::Survey survey(const Frame& request) {
    const auto wanted = protocol::decode<protocol::SurveyRequest>(request.text);
    protocol::Survey found{describe_machine(), {}, {}, home_folder()};
    helpers_.clear();
    children_.clear();
    // Every driver loads at once, and the compilers are asked meanwhile.
    const std::vector<FoundDriver> drivers = find_drivers(wanted.drivers);
    for (const FoundDriver& driver : drivers) {
      Child& child = add_child(driver.report.library, driver.environment);
      if (driver.report.problem.empty())
        child.send({.kind = Kind::describe, .timeout_ms = request.timeout_ms});
      found.drivers.push_back(driver.report);
    }
    add_child("", {});
    found.compilers = find_compilers(wanted.compilers, found.machine);
    for (std::size_t i = 0; i < found.drivers.size(); ++i) {
      protocol::DriverReport& report = found.drivers[i];
      if (!report.problem.empty()) continue;
      const Frame answer = await(children_[i], false);
      if (answer.kind == Kind::reply) {
        report.devices = protocol::decode<protocol::DriverReport>(answer.text).devices;
      } else {
        report.problem = protocol::decode<protocol::Failure>(answer.text).message;
        children_[i].stop();
      }
      // A name and a path can turn out to be one library. The user's own variables still make it another
      // driver.
      const auto is_same = [&](const protocol::DriverReport& earlier) {
        std::error_code error;
        return !earlier.devices.empty() &&
               std::filesystem::equivalent(earlier.devices[0].driver, report.devices[0].driver, error);
      };
      if (!report.devices.empty() && drivers[i].environment.empty() &&
          std::any_of(found.drivers.data(), &report, is_same)) {
        report.devices.clear();
        children_[i].stop();
      }
    }
    return found;
  }

  TemporaryFolder folder_;
  std::deque<Child> children_;
  std::map<std::uint32_t, Helpers> helpers_;  ///< By server.
  protocol::FrameReader lab_;
  Presence presence_;
  Stopwatch since_sent_;
};

/// Ends the agent by the same path as a lab that goes away.
void close_input(int /*signal*/) {
  const int nothing = ::open("/dev/null", O_RDONLY);
  ::dup2(nothing, STDIN_FILENO);
  ::close(nothing);
}

}  // namespace

int run_agent() {
  std::signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGTERM, SIGHUP, SIGINT}) std::signal(number, close_input);
  // What a killed server had started, such as a compiler, is reaped here even where init reaps nothing.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  int status = 0;
  try {
    Agent().serve();
  } catch (const Orphaned&) {
    status = 1;
  }
  while (::waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  return status;
}

}  // namespace kl::worker
