#include "tests/cpu-backend/generator/runner.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <iostream>
#include <iterator>
#include <sstream>
#include <system_error>

#include "tests/cpu-backend/generator/case.h"

namespace kl::test {
namespace {

/// Lets the process use 20 more seconds of processor time, which unlike the clock ignores the machine's load.
void extend_time_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_CPU, &limit);
  limit.rlim_cur = std::clock() / CLOCKS_PER_SEC + 20;
  setrlimit(RLIMIT_CPU, &limit);
}

/// Answers requests, each a line of options followed by a seed and the parts to omit.
[[noreturn]] void serve(int socket, const std::string& path, unsigned batch) {
  try {
    const Driver driver(path);
    std::string message(1 << 16, 0);
    Program program;
    std::uint64_t first = 0;
    for (ssize_t size = 0; (size = recv(socket, message.data(), message.size(), 0)) > 0;) {
      std::istringstream request(message.substr(0, size));
      std::string options;
      std::uint64_t seed = 0;
      std::getline(request, options) >> seed;
      const std::set<unsigned> omitted(std::istream_iterator<unsigned>(request), {});
      extend_time_limit();
      const Case test = generate(seed, omitted);
      if (!program || seed <= first || seed >= first + batch) {
        std::string source = test.source;
        for (unsigned i = 1; i < batch; ++i) source += generate(seed + i).source;
        program = driver.build(source, "-w " + options);
        first = seed;
      }
      const std::uint64_t hash = run_case(driver, program, test);
      send(socket, &hash, sizeof hash, MSG_NOSIGNAL);
    }
  } catch (const std::exception& error) {
    std::cerr << path << ": " << error.what() << '\n';
  }
  _exit(1);
}

}  // namespace

void Runner::start() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0)
    child_ = fork();
  else
    child_ = -1;
  if (child_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child_ == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    if (silent_ && !std::freopen("/dev/null", "w", stderr)) _exit(1);
    serve(ends[1], driver_, batch_);
  }
  close(ends[1]);
  socket_ = ends[0];
  // For a driver that waits for ever without using the processor.
  const timeval patience{.tv_sec = 240};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

void Runner::stop() {
  if (child_ <= 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
  close(socket_);
  child_ = 0;
}

Outcome Runner::run(std::uint64_t seed, const std::set<unsigned>& omitted, const std::string& options) {
  if (child_ <= 0) start();
  std::string request = options + "\n" + std::to_string(seed);
  for (const unsigned part : omitted) request += " " + std::to_string(part);
  send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
  std::uint64_t hash = 0;
  if (recv(socket_, &hash, sizeof hash, 0) == sizeof hash) return hash;
  stop();
  return std::nullopt;
}

}  // namespace kl::test
