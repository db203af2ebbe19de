#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/report/delegate.h"
#include "core/formats/results_file.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/presentation/tables/tables.h"

namespace kl::cli::compare_command {
namespace {

struct Arguments {
  std::vector<std::string> inputs;
  std::optional<double> percent;
  ChangeOptions options;
  std::string output;
  bool all = false;
};

int compare(const Arguments& arguments) {
  ChangeOptions options = arguments.options;
  if (arguments.percent) options.threshold = *arguments.percent / 100;
  if (options.old_device.empty() != options.new_device.empty())
    throw Error("--old-device and --new-device go together");
  if (arguments.inputs.size() > 2 || (arguments.inputs.size() == 1 && options.old_device.empty())) {
    throw Error("give two results files, OLD and NEW, or one with --old-device and --new-device");
  }
  const Results old_results = load_results(arguments.inputs.front());
  const Results new_results = load_results(arguments.inputs.back());
  const Analysis before(old_results);
  const Analysis after(new_results);
  const Changes changes = find_changes(before, after, options);

  std::vector<Change> shown = changes.changes;
  if (!arguments.all)
    std::erase_if(shown, [](const Change& change) { return change.kind >= ChangeKind::unchanged; });
  if (!shown.empty()) print_line(table_text(change_table(before, after, shown)) + "\n\n");
  const Conclusions conclusions = conclude(before, after, changes);
  for (const std::string& sentence : conclusions.sentences) print_line(sentence);
  for (const std::string& warning : conclusions.warnings) print_line("Warning: " + warning);

  if (!arguments.output.empty()) {
    std::fflush(stdout);
    if (!report::run_with_helper({arguments.output, arguments.inputs, options})) return exit_usage;
    print_line("Wrote " + arguments.output);
  }
  return changes.alarming() ? exit_failed : exit_ok;
}

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  options.list("RESULTS", arguments->inputs, "OLD NEW",
               "Two results files, or one with --old-device and --new-device");
  options.number("--threshold", arguments->percent, "PERCENT",
                 "How much slower counts as a regression; default 10");
  options.text("--old-device", arguments->options.old_device, "ID",
               "Compare only this device of the old results...");
  options.text("--new-device", arguments->options.new_device, "ID", "...with this device of the new");
  options.flag("--all", arguments->all, "List unchanged and unmatched cells too");
  options.text("-o,--output", arguments->output, "FILE",
               "Also write a report: .html, .pdf, .md, .csv or .json");
  options.footer(
      "The exit status is 1 when a cell regressed, stopped working, gave another output or was not "
      "measured.");
  return [arguments] { return compare(*arguments); };
}

const Command command{"compare", 60, "Report regressions and gains between two runs or two drivers", declare};

}  // namespace
}  // namespace kl::cli::compare_command
