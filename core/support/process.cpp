#include "core/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <thread>

#include "core/support/error.h"
#include "core/support/limits.h"
#include "core/support/stopwatch.h"
#include "core/support/text.h"

namespace kl {
namespace bp = boost::process;

Process::Process(const ProcessOptions& options) : own_group_(options.own_group) {
  const std::string program = find_program(options.arguments.at(0));
  if (program.empty()) throw Error("cannot start " + options.arguments[0] + ": No such file or directory");
  bp::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : options.environment) {
    environment.erase(name);
    if (value) environment.emplace(name, *value);
  }
  const int first_free =
      std::max(3, options.descriptors.empty() ? 0 : options.descriptors.rbegin()->first + 1);
  // Copies above every target, so that no dup2 overwrites the source of a later one.
  std::map<int, Descriptor> copies;
  for (const auto& [theirs, ours] : options.descriptors)
    copies[theirs] = Descriptor(::fcntl(ours, F_DUPFD_CLOEXEC, first_free));
  const auto in_child = [&](auto&) {
    if (own_group_) ::setpgid(0, 0);
    for (int number = 1; number < NSIG; ++number) ::signal(number, SIG_DFL);
    const sigset_t none{};
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    for (const auto& [theirs, copy] : copies) ::dup2(copy.get(), theirs);
    ::closefrom(first_free);
    if (!options.folder.empty() && ::chdir(options.folder.c_str()) != 0) ::_exit(EXIT_FAILURE);
  };
  std::error_code error;
  bp::child child(bp::exe = program,
                  bp::args = std::vector(options.arguments.begin() + 1, options.arguments.end()), environment,
                  bp::extend::on_exec_setup = in_child, error);
  if (error) throw Error("cannot start " + options.arguments[0] + ": " + error.message());
  // Boost reaps a child as soon as it has ended, which would free its id while its group lives on.
  child.detach();
  id_ = child.id();
}

Process::~Process() {
  finish();
}

void Process::signal(int number) const {
  if (!status_) ::kill(own_group_ ? -id_ : id_, number);
}

bool Process::ends_within(double seconds) const {
  for (const Stopwatch watch; !status_; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    // The child is left unreaped, so that its id cannot be reused before finish() signals its group.
    siginfo_t info{};
    if (::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) break;
    if (watch.seconds() >= seconds) return false;
  }
  return true;
}

int Process::finish() {
  if (status_) return *status_;
  signal(SIGKILL);
  // A process stuck inside a GPU's kernel module may never end, and must not take the lab with it.
  constexpr double patience_seconds = 5;
  int status = SIGKILL;
  if (ends_within(patience_seconds)) ::waitpid(id_, &status, WNOHANG);
  return status_.emplace(status);
}

std::string describe_exit(int status) {
  if (!WIFSIGNALED(status)) return "exited with status " + std::to_string(WEXITSTATUS(status));
  const char* name = sigabbrev_np(WTERMSIG(status));
  if (name == nullptr) return "was killed by signal " + std::to_string(WTERMSIG(status));
  return std::string("was killed by SIG") + name + " (" + sigdescr_np(WTERMSIG(status)) + ")";
}

StreamPair::StreamPair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot connect to a child process: " + std::generic_category().message(errno));
  }
  ours = Descriptor(ends[0]);
  theirs = Descriptor(ends[1]);
}

bool read_available(int descriptor, std::string& bytes) {
  std::array<char, 1 << 16> chunk;
  pollfd readable{descriptor, POLLIN, 0};
  for (int turn = 0; turn < 16 && ::poll(&readable, 1, 0) > 0; ++turn) {
    const ssize_t count = ::read(descriptor, chunk.data(), chunk.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) break;
    if (count <= 0) return turn > 0;
    bytes.append(chunk.data(), count);
  }
  return true;
}

ProcessResult run_process(ProcessOptions options, const std::stop_token& stop) {
  StreamPair output;
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  options.descriptors = {{0, nothing.get()}, {1, output.theirs.get()}, {2, output.theirs.get()}};
  Process process(options);
  output.theirs.close();
  const std::stop_callback on_stop(stop, [&] { process.signal(SIGTERM); });
  ProcessResult result;
  do {
    result.output.resize(std::min(result.output.size(), limits::log_bytes));
    pollfd readable{output.ours.get(), POLLIN, 0};
    ::poll(&readable, 1, -1);
  } while (read_available(output.ours.get(), result.output));
  process.ends_within(1e9);
  result.status = process.finish();
  result.succeeded = result.status == 0;
  return result;
}

std::string find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  for (const std::string& folder :
       contains(name, "/") ? std::vector<std::string>{""} : split(path != nullptr ? path : "", ':')) {
    std::error_code error;
    const std::filesystem::path candidate =
        std::filesystem::absolute(std::filesystem::path(folder) / name, error);
    if (std::filesystem::is_regular_file(candidate, error) && ::access(candidate.c_str(), X_OK) == 0)
      return candidate.string();
  }
  return "";
}

}  // namespace kl
