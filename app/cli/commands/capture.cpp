#include <cmath>

#include "app/cli/program_options.h"
#include "core/analysis/program_time.h"
#include "core/capture/experiments.h"
#include "core/exchange/new_folder.h"
#include "core/formats/capture_file.h"
#include "core/presentation/capture/summary.h"
#include "core/presentation/capture/timeline.h"
#include "core/support/text.h"

namespace kl::cli::capture_command {
namespace {

namespace fs = std::filesystem;

constexpr double usual_mebibytes = 4096;
constexpr std::size_t listed_kernels = 15;
constexpr std::size_t timeline_columns = 68;

struct Arguments {
  ProgramOptions program;
  std::string output;
  std::vector<std::string> kernels;
  std::optional<double> top;
  std::optional<double> launch;
  std::optional<double> mebibytes;

  fs::path journal() const { return fs::absolute(output) / ".recording"; }
};

std::uint64_t whole(double value, const std::string& option, double least) {
  if (value != std::floor(value) || value < least || value > 1e15)
    throw Error(option + ": expected a whole number from " + std::to_string(static_cast<int>(least)));
  return static_cast<std::uint64_t>(value);
}

KernelChoice choice_of(const Arguments& arguments) {
  KernelChoice choice{arguments.kernels};
  if (arguments.top) choice.top = whole(*arguments.top, "--top", 0);
  if (arguments.launch) choice.launch = whole(*arguments.launch, "--launch", 1);
  return choice;
}

std::string summary_text(const Capture& capture, const fs::path& folder) {
  std::string text = join(capture_conclusions(capture), "\n") + "\n\n" +
                     table_text(capture_table(capture, listed_kernels)) + "\n\n" +
                     timeline_text(capture, timeline_columns);
  if (!capture.exited)
    text += "\nWarning: the program " + capture.ending + ". This is what it did until then.";
  for (const std::string& warning : capture.warnings) text += "\nWarning: " + warning;
  const auto first = std::ranges::find_if(capture.work, &CapturedWork::has_experiment);
  if (first != capture.work.end())
    text += "\n\nCompare a launch on every device: kernel-lab run " +
            quote_for_shell((folder / first->name).string());
  return text;
}

/// Turns the journal into experiments and a summary, and removes it. An interrupt leaves it for another go.
Capture finish(const Arguments& arguments, Recording recording) try {
  LabSession session(arguments.program.lab);
  Capture capture =
      write_experiments(std::move(recording), choice_of(arguments), arguments.output, session.lab,
                        session.interrupts.token(), [&](const Progress& now) { session.progress.show(now); });
  fs::remove_all(arguments.journal());
  return capture;
} catch (const Cancelled&) {
  print_error("the recording is kept; this finishes it: kernel-lab capture -o " +
              quote_for_shell(arguments.output));
  throw;
}

int show(const Arguments& arguments) {
  const fs::path file = fs::path(arguments.output) / capture_file_name;
  std::error_code absent;
  if (!fs::exists(file, absent) && !fs::exists(arguments.journal(), absent))
    throw Error("give the program after two dashes: kernel-lab capture -o " +
                quote_for_shell(arguments.output) + " -- COMMAND...");
  if (is_still_recording(arguments.journal()))
    throw Error("a program is still being captured into " + arguments.output);
  print_line(summary_text(
      fs::exists(file, absent) ? load_capture(file) : finish(arguments, read_run(arguments.journal())),
      arguments.output));
  return exit_ok;
}

int capture(const Arguments& arguments) {
  if (arguments.program.command.empty()) return show(arguments);
  const KernelChoice choice = choice_of(arguments);
  const double bytes = std::min(arguments.mebibytes.value_or(usual_mebibytes) * (1 << 20), 0x1p60);
  if (bytes < 1) throw Error("--max-size: expected more than 0; '--top 0' captures no data");
  // Bad settings are better found before a long run than after it.
  arguments.program.lab.settings();
  make_new_folder(arguments.output);
  ProgramRun run;
  try {
    run = arguments.program.run(
        {choice.kernels, choice.launch, choice.top == 0U ? 0 : static_cast<std::uint64_t>(bytes)},
        arguments.journal());
  } catch (const std::exception&) {
    if (process_folders(arguments.journal()).empty()) fs::remove_all(arguments.journal());
    throw;
  }
  Recording recording = read_run(arguments.journal());
  if (ProgramTime(recording.capture).kernels.count > 0) {
    print_aside("\n" + summary_text(finish(arguments, std::move(recording)), arguments.output));
    return end_as(run.status);
  }
  fs::remove_all(arguments.journal());
  if (run.unreached.empty()) {
    print_error(
        "the program called OpenCL but launched no kernel. Many programs pass over a CPU device, "
        "or use OpenCL only when an option asks for it");
  }
  return end_as(run.status);
}

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  options.text("-o,--output", arguments->output, "FOLDER",
               "A new folder for the summary and the experiments");
  options.require("--output");
  options.list("--kernel", arguments->kernels, "NAME",
               "Capture this kernel (default: those with 1% of the time, up to 10)");
  options.number("--top", arguments->top, "COUNT",
                 "Capture this many of the heaviest kernels; 0 only measures");
  options.number("--launch", arguments->launch, "NUMBER",
                 "Capture each kernel's launch of this number, from 1");
  options.number("--max-size", arguments->mebibytes, "MIB",
                 "The disk space for captured data (default 4096)");
  arguments->program.declare(options);
  options.footer(
      "kernel-lab capture -o FOLDER [OPTIONS] -- COMMAND...\nThe exit status is the program's. Without a "
      "command, it "
      "shows the capture in FOLDER.");
  return [arguments] { return capture(*arguments); };
}

const Command command{"capture", 75, "Run a program, time its kernels and make experiments of them", declare};

}  // namespace
}  // namespace kl::cli::capture_command
