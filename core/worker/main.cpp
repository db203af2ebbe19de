#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "core/protocol/frame.h"
#include "core/support/names.h"
#include "core/support/process.h"
#include "core/worker/agent/agent.h"
#include "core/worker/native/native_backend.h"
#include "core/worker/opencl/opencl_backend.h"
#include "core/worker/server/server.h"

namespace kl::worker {
namespace {

constexpr const char* usage =
    "kernel-lab-worker runs OpenCL drivers for Kernel Lab, which starts it. See 'kernel-lab --help'.\n";

/// Builds have working folders of their own, where a relative path to a driver's cache would lead astray.
void anchor_caches() {
  constexpr std::array<std::string_view, 3> values_of_no_folder{"", "off", "0"};
  for (const char* name : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "MESA_SHADER_CACHE_DIR",
                           "AMD_COMGR_CACHE_DIR", "NEO_CACHE_DIR", "KERNEL_LAB_CPU_CACHE"}) {
    const char* folder = std::getenv(name);
    if (folder != nullptr && !has(values_of_no_folder, folder))
      ::setenv(name, std::filesystem::absolute(folder).c_str(), 1);
  }
}

int run_server(const std::vector<std::string>& arguments) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Crashing is routine here, and a core file of a driver can be gigabytes.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  ::fcntl(server_channel, F_SETFD, FD_CLOEXEC);
  anchor_caches();
  Server server(arguments.size() > 1 ? make_opencl_backend(arguments[1]) : make_native_backend());
  server.serve();
  // Drivers' own exit handlers are a common place to hang.
  ::_exit(0);
}

/// Runs ssh or srun on the lab's streams and ends it when the lab goes. Neither would notice that by itself
/// while it connects or waits in a queue.
int run_launcher(const std::vector<std::string>& command) {
  Process launcher({.arguments = command});
  pollfd lab{STDIN_FILENO, POLLRDHUP, 0};
  while (!launcher.ends_within(0) && ::poll(&lab, 1, 100) <= 0) {
  }
  constexpr double moment_seconds = 0.3;
  constexpr double farewell_seconds = 10;
  if (!launcher.ends_within(moment_seconds)) launcher.signal(SIGTERM);
  launcher.ends_within(farewell_seconds);
  return launcher.finish() == 0 ? 0 : 1;
}

int run(const std::vector<std::string>& arguments) {
  const std::string mode = arguments.empty() ? "--help" : arguments[0];
  if (mode == "--agent") return run_agent();
  if (mode == "--server") return run_server(arguments);
  if (mode == "--launch" && arguments.size() > 1)
    return run_launcher({arguments.begin() + 1, arguments.end()});
  if (mode == "--version")
    return std::printf("kernel-lab-worker %s\n", protocol::greeting_text().c_str()) < 0;
  std::fputs(usage, mode == "--help" ? stdout : stderr);
  return mode == "--help" ? 0 : 2;
}

}  // namespace
}  // namespace kl::worker

int main(int argc, char** argv) {
  try {
    return kl::worker::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
