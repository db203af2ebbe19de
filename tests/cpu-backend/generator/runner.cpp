#include "tests/cpu-backend/generator/runner.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <ctime>
#include <iostream>
#include <iterator>
#include <optional>
#include <sstream>
#include <system_error>

namespace kl::test {
namespace {

constexpr std::size_t longest_message = 1 << 16;
constexpr int cannot_load = 3;  ///< the child's exit status
/// For a driver that waits for ever without using the processor.
constexpr timeval patience{.tv_sec = 240};

void limit_processor_time(rlim_t more_seconds) {
  rlimit limit{};
  getrlimit(RLIMIT_CPU, &limit);
  limit.rlim_cur = std::clock() / CLOCKS_PER_SEC + 1 + more_seconds;
  setrlimit(RLIMIT_CPU, &limit);
}

void send_message(int socket, const std::string& message) {
  send(socket, message.data(), std::min(message.size(), longest_message), MSG_NOSIGNAL);
}

/// Empty when the other end is gone or silent.
std::string receive_message(int socket) {
  std::string message(longest_message, 0);
  message.resize(std::max<ssize_t>(recv(socket, message.data(), message.size(), 0), 0));
  return message;
}

/// Answers requests, each a line of options followed by a seed and the parts to omit.
void serve(int socket, const Driver& driver, unsigned seconds) {
  for (std::string message; !(message = receive_message(socket)).empty();) {
    std::istringstream request(message);
    std::string options;
    std::uint64_t seed = 0;
    std::getline(request, options) >> seed;
    const std::set<unsigned> omitted(std::istream_iterator<unsigned>(request), {});
    // The oracle bounds its own work.
    limit_processor_time(patience.tv_sec);
    const Outcome outcome =
        try_case(driver, generate(seed, omitted), options, [&] { limit_processor_time(seconds); });
    send_message(socket, char{outcome.verdict} + outcome.detail);
  }
}

}  // namespace

void Runner::start() {
  int ends[2];
  child_ = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  if (child_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child_ == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    std::optional<Driver> driver;
    try {
      driver.emplace(driver_);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      _exit(cannot_load);
    }
    if (!silent_ || std::freopen("/dev/null", "w", stderr)) serve(ends[1], *driver, seconds_);
    _exit(0);
  }
  close(ends[1]);
  socket_ = ends[0];
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

int Runner::stop() {
  int status = 0;
  if (child_ <= 0) return status;
  kill(child_, SIGKILL);
  waitpid(child_, &status, 0);
  close(socket_);
  child_ = 0;
  return status;
}

Outcome Runner::run(std::uint64_t seed, const std::set<unsigned>& omitted, const std::string& options) {
  if (child_ <= 0) start();
  std::string request = options + "\n" + std::to_string(seed);
  for (const unsigned part : omitted) request += " " + std::to_string(part);
  send_message(socket_, request);
  const std::string answer = receive_message(socket_);
  if (!answer.empty()) return {static_cast<Verdict>(answer[0]), answer.substr(1)};

  const int status = stop();
  if (WIFEXITED(status) && WEXITSTATUS(status) == cannot_load)
    throw std::runtime_error("cannot load the driver " + driver_);
  if (WIFEXITED(status)) return {crash, "exit status " + std::to_string(WEXITSTATUS(status))};
  if (WTERMSIG(status) == SIGXCPU) return {hang, "over " + std::to_string(seconds_) + " s of processor time"};
  if (WTERMSIG(status) == SIGKILL) return {hang, "no answer"};
  return {crash, strsignal(WTERMSIG(status))};
}

}  // namespace kl::test
