#include "app/cli/program_options.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

namespace kl::cli {

void ProgramOptions::declare(Options& options) {
  options.text("--device", device, "ID", "Run the program on this device, whichever it asks for");
  options.list("--driver", lab.drivers, "PATH", "An extra .icd file or driver library, for --device");
  options.number("--timeout", lab.run.timeout_seconds, "SECONDS",
                 "For each of the lab's own builds (default 30)");
  options.program(command);
}

ProgramRun ProgramOptions::run(const journal::Instructions& instructions,
                               const std::filesystem::path& journal) const {
  std::optional<DeviceChoice> choice;
  if (!device.empty()) {
    const LabSession session(lab);
    session.report_missing();
    choice = choose_device(session.inventory, lab.settings(), device);
  }
  ProgramRun run = run_under_layer(command, instructions, choice, journal, print_error);
  if (!run.unreached.empty()) print_error("the program never reached the OpenCL layer: " + run.unreached);
  return run;
}

int end_as(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  std::fflush(nullptr);
  // The program's core file is the one to keep.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(WTERMSIG(status), SIG_DFL);
  std::raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace kl::cli
