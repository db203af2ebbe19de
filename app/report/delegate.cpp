#include "app/report/delegate.h"

#include <sys/wait.h>

#include <iostream>

#include "core/support/paths.h"
#include "core/support/process.h"

namespace kl::report {
namespace {

// The exit status of a program whose shared libraries are missing.
constexpr int cannot_load = 127;

int run_helper(const Request& request) {
  std::vector<std::string> words = to_arguments(request);
  words.insert(words.begin(), {program_path("kernel-lab-gui"), "--report"});
  if (find_program(words[0]).empty()) return cannot_load;
  const auto [succeeded, status, output] = run_process({.arguments = words});
  std::cerr << output;
  if (WIFSIGNALED(status)) throw Error(words[0] + " " + describe_exit(status) + " while drawing the charts");
  return WEXITSTATUS(status);
}

}  // namespace

bool run_with_helper(const Request& request) {
  const bool charts = has_charts(format_of(request.output));
  if (const int status = charts ? run_helper(request) : cannot_load; status != cannot_load)
    return status == 0;
  run(request, {});
  if (charts) std::cerr << charts_missing << '\n';
  return true;
}

}  // namespace kl::report
