#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/report/delegate.h"

namespace kl::cli {
namespace {

struct Arguments {
  std::vector<std::string> inputs;
  std::string output;
};

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  options.list("RESULTS", arguments->inputs, "FILE", "Results files, from 'kernel-lab run -o'");
  options.text("-o,--output", arguments->output, "FILE",
               "The extension picks the format: .html, .pdf, .md, .csv or .json");
  options.require("--output");
  return [arguments] {
    if (!report::run_with_helper({arguments->output, arguments->inputs})) return exit_usage;
    print_line("Wrote " + arguments->output);
    return exit_ok;
  };
}

const Command command{"report", 70, "Write results as a report; several files merge into one", declare};

}  // namespace
}  // namespace kl::cli
