#include "core/capture/replay.h"

#include "app/cli/program_options.h"
#include "core/formats/capture_file.h"
#include "core/presentation/capture/summary.h"
#include "core/support/files.h"
#include "core/support/text.h"

namespace kl::cli::replay_command {
namespace {

struct Arguments {
  ProgramOptions program;
  std::string folder;
};

/// Returns the status as from waitpid, and whether every edit was used.
std::pair<int, bool> run_edited(const Arguments& arguments) {
  // A capture is data, and never says what to run.
  if (arguments.program.command.empty())
    throw Error("give the program after two dashes: kernel-lab replay " + quote_for_shell(arguments.folder) +
                " -- COMMAND...");
  const TemporaryFolder scratch;
  const ReplayPlan plan = [&] {
    LabSession session(arguments.program.lab);
    return plan_replay(arguments.folder, arguments.program.lab.overrides, scratch.path() / "edits",
                       session.lab, session.interrupts.token());
  }();
  for (const std::string& note : plan.notes) print_error(note);
  const std::filesystem::path journal = scratch.path() / "journal";
  const ProgramRun run = arguments.program.run({.replacements = plan.replacements}, journal);
  if (!run.unreached.empty()) return {run.status, false};

  Capture replayed = read_run(journal).capture;
  const std::vector<std::string> failures = edits_not_applied(plan, replayed);
  replayed.warnings.insert(replayed.warnings.end(), failures.begin(), failures.end());
  print_aside("\n" + table_text(replay_table(plan.captured, replayed)) + "\n\n" +
              join(replay_conclusions(plan.captured, replayed), "\n"));
  for (const std::string& warning : replayed.warnings) print_error(warning);
  save_capture(replayed, plan.folder / replay_file_name);
  return {run.status, failures.empty()};
}

int replay(const Arguments& arguments) {
  const auto [status, is_applied] = run_edited(arguments);
  return status == 0 && !is_applied ? exit_failed : end_as(status);
}

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  Overrides& overrides = arguments->program.lab.overrides;
  options.text("FOLDER", arguments->folder, "",
               "A capture, for all its edited kernels, or one kernel's folder in it");
  options.list("--flags", overrides.flags, "TEXT", "For one kernel: its options");
  options.list("--set", overrides.sets, "NAME=VALUE", "For one kernel: a parameter or macro");
  options.list("--local", overrides.local, "SIZE", "For one kernel: its local size, or auto");
  options.list("--variant", overrides.variants, "NAME", "For one kernel: the variant to use");
  arguments->program.declare(options);
  options.footer(
      "kernel-lab replay FOLDER [OPTIONS] -- COMMAND...\nThe exit status is the program's, or 1 if an edit "
      "was not used.");
  return [arguments] { return replay(*arguments); };
}

const Command command{"replay", 76, "Run a captured program with your edits in place of its kernels",
                      declare};

}  // namespace
}  // namespace kl::cli::replay_command
