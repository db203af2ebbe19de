#include "core/exchange/export.h"

#include "app/cli/lab_options.h"
#include "core/exchange/host_program.h"
#include "core/exchange/winners/take_home.h"
#include "core/formats/replacing.h"
#include "core/formats/results_file.h"
#include "core/presentation/wording.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl::cli::export_command {
namespace {

struct Arguments {
  std::string input;
  std::string format;
  std::string output;
  std::string experiment;
  std::string device;
  std::optional<double> cell;
  std::string expected;
};

Cells choose_cells(const Results& results, const Arguments& arguments) {
  if (!arguments.experiment.empty() && !results.find_experiment(arguments.experiment)) {
    throw Error("the results have no experiment '" + arguments.experiment + "'" +
                suggestion(arguments.experiment, names_of(results.experiments)));
  }
  Cells cells;
  for (std::size_t index = 0; index < results.cells.size(); ++index) {
    const Cell& cell = results.cells[index];
    if ((arguments.experiment.empty() || cell.experiment == arguments.experiment) &&
        (arguments.device.empty() || cell.device == arguments.device) &&
        (!arguments.cell || *arguments.cell == static_cast<double>(index))) {
      cells.push_back(index);
    }
  }
  if (cells.empty())
    throw Error("no cell of " + arguments.input + " matches --experiment, --device and --cell");
  return cells;
}

[[noreturn]] void ask_for_one(const Analysis& analysis, Cells cells) {
  constexpr std::size_t most_listed = 30;
  std::ranges::stable_partition(cells,
                                [&](std::size_t index) { return is_failure(analysis.cell(index).status); });
  std::string message =
      "a host program repeats one cell; choose with --cell from these " + std::to_string(cells.size()) + ":";
  for (std::size_t i = 0; i < std::min(cells.size(), most_listed); ++i) {
    const Cell& cell = analysis.cell(cells[i]);
    message +=
        "\n  " + join({std::to_string(cells[i]), cell.experiment, cell_label(analysis, cells[i], facet::all),
                       std::string(to_string(cell.status))},
                      "  ");
  }
  throw Error(message +
              (cells.size() > most_listed ? "\n  ...; --experiment and --device shorten this list" : ""));
}

void export_host(const Results& results, const Cell& cell, const Arguments& arguments) {
  const Experiment launch = experiment_of_launch(results, cell);
  const LabOptions defaults;
  LabSession session(defaults);
  const std::stop_token stop = session.interrupts.token();

  std::vector<BufferData> expected;
  if (arguments.expected == "reference") {
    expected = session.lab.expected_outputs(launch, cell, stop);
    if (expected.empty())
      throw Error("the experiment has no reference that runs here; give --expected a device's id instead");
  } else if (!arguments.expected.empty()) {
    const Cell trusted{.experiment = cell.experiment,
                       .variant = cell.variant,
                       .problem = cell.problem,
                       .tuning = cell.tuning,
                       .device = arguments.expected,
                       .flags = cell.flags};
    expected = session.lab.outputs(launch, trusted, stop);
  }

  Experiment as_built = launch;
  as_built.flags = {{"cell", cell.flags}, {"plain", ""}};
  const std::vector<KernelSignature> kernels = session.lab.signatures(as_built, {}, stop);
  write_host_program(results, cell, kernels, std::move(expected), arguments.output);
  if (kernels.empty()) print_line("No device here builds the source, so the program only builds it.");
}

/// The last stands for any `WinnersFormat`.
enum class Format { t4, benchmark, host, winners };

std::string_view to_string(Format format) {
  constexpr std::array names{"t4", "benchmark", "host", ""};
  return names.at(static_cast<std::size_t>(format));
}

int export_results(const Arguments& arguments) {
  const std::vector<std::string> formats{"t4", "benchmark", "host", "text", "header", "json"};
  if (!has(formats, arguments.format))
    throw Error("there is no format '" + arguments.format + "'" + suggestion(arguments.format, formats));
  const Format format = from_name(arguments.format, Format::host).value_or(Format::winners);
  if (format != Format::host && !arguments.expected.empty())
    throw Error("--expected is only for --format host");
  const std::optional<WinnersFormat> winners = from_name(arguments.format, WinnersFormat::json);
  if (winners && arguments.cell)
    throw Error("--format " + arguments.format + " gives each device's winner, so it takes no --cell");
  const FileKind kind = winners                ? FileKind::winners
                        : format == Format::t4 ? FileKind::t4
                                               : FileKind::benchmark;
  if (format != Format::host) require_replaceable(arguments.output, kind, {arguments.input});

  const Results results = load_results(arguments.input, Audience::anyone);
  const Analysis analysis(results);
  const Cells cells = choose_cells(results, arguments);
  if (format == Format::host) {
    if (cells.size() > 1) ask_for_one(analysis, cells);
    export_host(results, results.cells[cells.front()], arguments);
  } else if (winners) {
    write_own_file(arguments.output, kind, export_winners(analysis, cells, *winners));
  } else {
    write_own_file(arguments.output, kind,
                   kind == FileKind::t4 ? to_t4(analysis, cells) : to_google_benchmark(analysis, cells));
  }
  print_line("Wrote " + arguments.output);
  return exit_ok;
}

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  options.text("RESULTS", arguments->input, "FILE", "A results file");
  options.text("--format", arguments->format, "NAME",
               "t4 (tuning results), benchmark (Google Benchmark's JSON), host (a C++ program), or the "
               "winners as text, header (C) or json");
  options.text("-o,--output", arguments->output, "PATH", "The file, or for host a new folder");
  options.text("--experiment", arguments->experiment, "NAME", "Only this experiment's cells");
  options.text("--device", arguments->device, "ID", "Only this device's cells");
  options.number("--cell", arguments->cell, "INDEX", "Only this cell, counted from 0");
  options.text("--expected", arguments->expected, "SOURCE",
               "For host: run 'reference', or the cell on this device, for the right outputs");
  options.require("--format");
  options.require("--output");
  return [arguments] { return export_results(*arguments); };
}

const Command command{"export", 90, "Write results for another tool, or one cell as a stand-alone program",
                      declare};

}  // namespace
}  // namespace kl::cli::export_command
