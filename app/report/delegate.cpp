#include "app/report/delegate.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iostream>

#include "core/support/paths.h"

namespace kl::report {
namespace {

// The exit status of a program whose shared libraries are missing.
constexpr int cannot_load = 127;

int run_helper(const Job& job) {
  std::vector<std::string> words = to_arguments(job);
  words.insert(words.begin(), {program_path("kernel-lab-gui"), "--report"});
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  pid_t child = 0;
  if (posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ) != 0) return cannot_load;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status))
    throw Error(words[0] + " failed while drawing the charts: " + strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

}  // namespace

bool run_with_helper(const Job& job) {
  const bool charts = has_charts(format_of(job.output));
  if (const int status = charts ? run_helper(job) : cannot_load; status != cannot_load) return status == 0;
  run(job, {});
  if (charts) std::cerr << charts_missing << '\n';
  return true;
}

}  // namespace kl::report
