#include "core/exchange/import.h"

#include "app/cli/lab_options.h"
#include "core/support/files.h"
#include "core/support/limits.h"

namespace kl::cli::import_command {
namespace {

struct Arguments {
  std::string input;
  std::string output;
};

int import_file(const Arguments& arguments) {
  const LabOptions defaults;
  LabSession session(defaults);
  std::error_code absent;
  const bool is_launch = std::filesystem::is_directory(arguments.input, absent);
  Imported imported =
      is_launch ? import_capture(arguments.input, source_reader(session.lab, session.interrupts.token()))
                : import_t1(read_file(arguments.input, limits::source_bytes), arguments.input);
  if (!is_launch) session.lab.read_headers(imported.experiment, session.interrupts.token());
  const std::filesystem::path path = write_imported(imported, arguments.output);
  for (const std::string& note : imported.experiment.assumptions) print_line(note);
  print_line("Wrote " + path.string());
  return exit_ok;
}

Action declare(Options& options) {
  const auto arguments = std::make_shared<Arguments>();
  options.text("INPUT", arguments->input, "PATH",
               "A Kernel Tuner T1 file, or a launch's folder from the OpenCL Intercept Layer");
  options.text("-o,--output", arguments->output, "FOLDER", "A new folder for the experiment");
  options.require("--output");
  return [arguments] { return import_file(*arguments); };
}

const Command command{"import", 80, "Make an experiment from a captured launch or a T1 tuning file", declare};

}  // namespace
}  // namespace kl::cli::import_command
