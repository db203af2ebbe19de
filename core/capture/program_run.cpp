#include "core/capture/program_run.h"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "core/capture/loader.h"
#include "core/capture/unreached.h"
#include "core/formats/capture_file.h"
#include "core/support/error.h"
#include "core/support/files.h"
#include "core/support/paths.h"
#include "core/support/stopwatch.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

/// Looks at the program start this often, and grow rarer up to the second figure.
constexpr double first_look_seconds = 0.002;
constexpr double slowest_look_seconds = 0.5;
/// After an interrupt, the program's other processes get this long to end too.
constexpr double farewell_seconds = 2;
/// Those that it leaves running get this long to reach OpenCL. Some, such as a session's bus, never end.
constexpr double latecomer_seconds = 5;

/// While it lives, requests to end wait to be taken.
class HeldSignals {
public:
  HeldSignals() {
    ::sigemptyset(&held_);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD}) ::sigaddset(&held_, number);
    ::pthread_sigmask(SIG_BLOCK, &held_, &before);
    ::signal(SIGCHLD, SIG_DFL);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    while (take(0)) {
    }
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  /// Nothing after less than a second, or when a child has ended.
  std::optional<siginfo_t> take(double seconds) const {
    const timespec wait{0, static_cast<long>(seconds * 1e9)};
    siginfo_t signal{};
    const int number = ::sigtimedwait(&held_, &signal, &wait);
    return number > 0 && number != SIGCHLD ? std::optional(signal) : std::nullopt;
  }

  sigset_t before{};

private:
  sigset_t held_{};
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Unlike a Process, it keeps every descriptor and every ignored signal, as it would under a shell.
pid_t start(std::vector<std::string> command, const Environment& changes, const sigset_t& mask) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) variables.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (value) variables.push_back(name + '=' += *value);
  }
  sigset_t own_choices{};
  ::sigemptyset(&own_choices);
  ::sigaddset(&own_choices, SIGXFSZ);
  posix_spawnattr_t attributes{};
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &mask);
  ::posix_spawnattr_setsigdefault(&attributes, &own_choices);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int code = ::posix_spawnp(&child, command.at(0).c_str(), nullptr, &attributes,
                                  pointers_to(command).data(), pointers_to(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  if (code != 0) throw Error("cannot start " + command[0] + ": " + std::generic_category().message(code));
  return child;
}

}  // namespace

ProgramRun run_under_layer(const std::vector<std::string>& command, journal::Instructions instructions,
                           const std::optional<DeviceChoice>& device, const fs::path& journal,
                           const std::function<void(const std::string&)>& say) {
  make_folder(journal);
  Environment environment = layer_environment(journal, device);
  replace_loader(command.at(0), journal, environment);
  Capture capture{.lab_version = std::string(lab_version()),
                  .command = command,
                  .folder = fs::current_path(),
                  .ending = "outlived the lab"};
  save_capture(capture, journal / capture_file_name);
  write_file_atomically(journal / journal::stored_bytes_file, std::string(sizeof(std::uint64_t), '\0'));
  if (device) instructions.device = device->index;
  instructions.sources_folder = cache_folder() / "capture" / "sources";
  instructions.start_ns = journal::now_ns();
  write_file_atomically(journal / journal::instructions_file, journal::encode(instructions));

  const HeldSignals signals;
  const pid_t child = start(command, environment, signals.before);
  ProgramRun run;
  LayerWatch watch;
  bool is_reached = false;
  bool is_interrupted = false;
  for (double pause = first_look_seconds; ::waitpid(child, &run.status, WNOHANG) == 0;
       pause = std::min(2 * pause, slowest_look_seconds)) {
    is_reached = is_reached || !process_folders(journal).empty();
    if (!is_reached) watch.look(child);
    const std::optional<siginfo_t> signal = signals.take(pause);
    is_interrupted |= signal.has_value();
    // The terminal's own have reached the program already.
    if (signal && signal->si_code != SI_KERNEL) ::kill(child, signal->si_signo);
  }
  is_interrupted |= signals.take(0).has_value();
  const Stopwatch waited;
  std::int64_t end_ns = journal::now_ns();
  const auto is_awaited = [&] {
    if (is_interrupted && waited.seconds() > farewell_seconds) return false;
    if (!is_still_recording(journal))
      return !is_interrupted && waited.seconds() < latecomer_seconds && has_processes_left(journal);
    end_ns = journal::now_ns();
    return true;
  };
  if (!is_interrupted && is_awaited())
    say("waiting for processes that the program left running; interrupt to stop");
  while (is_awaited() && !signals.take(slowest_look_seconds / 10)) {
  }
  capture.wall_ns = static_cast<double>(end_ns - static_cast<std::int64_t>(instructions.start_ns));
  capture.ending = describe_exit(run.status);
  capture.exited = WIFEXITED(run.status);
  save_capture(capture, journal / capture_file_name);
  if (process_folders(journal).empty())
    run.unreached =
        has_processes_left(journal)
            ? "it left a process running that has not used OpenCL yet; keep that in the foreground"
            : watch.reason(command[0], environment);
  return run;
}

Recording read_run(const fs::path& journal) {
  return read_recording(journal, load_capture(journal / capture_file_name));
}

}  // namespace kl
