#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/report/delegate.h"
#include "core/support/text.h"

namespace kl::cli::report_command {
namespace {

struct Arguments {
  std::vector<std::string> inputs;
  std::string output;
  std::string title;
  std::string notes;
  std::string sections;
};

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  options.list("RESULTS", arguments->inputs, "FILE", "Results files, from 'kernel-lab run -o'");
  options.text("-o,--output", arguments->output, "FILE",
               "The extension picks the format: .html, .pdf, .md, .csv or .json");
  options.require("--output");
  options.text("--title", arguments->title, "TEXT", "In place of the experiment's");
  options.text("--notes", arguments->notes, "TEXT",
               "Paragraphs of your own, one a line, which open the report");
  options.text("--sections", arguments->sections, "NAMES",
               "Only these of conclusions, charts, measurements, profile, findings, flags, failures, "
               "logs, printed, method, machines, source");
  return [arguments] {
    report::Style style{valid_utf8(arguments->title), valid_utf8(arguments->notes),
                        split(arguments->sections, ',')};
    for (std::string& name : style.sections) name = std::string(trim(name));
    if (!report::run_with_helper({arguments->output, arguments->inputs, {}, style})) return exit_usage;
    print_line("Wrote " + arguments->output);
    return exit_ok;
  };
}

const Command command{"report", 70, "Write results as a report; several files merge into one", declare};

}  // namespace
}  // namespace kl::cli::report_command
