#include <algorithm>

#include "app/cli/lab_options.h"
#include "core/experiment/macros.h"
#include "core/formats/experiment_file.h"
#include "core/formats/flag_catalogue.h"
#include "core/formats/json_fields.h"
#include "core/presentation/wording.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::cli::build_command {
namespace {

struct Arguments {
  LabOptions lab;
  std::vector<std::string> targets;
  bool json = false;
};

struct Outcome {
  std::string file;
  BuildResult result;
};

/// A bare kernel is built as it is, with no launch guessed for it.
std::vector<Experiment> open_for_build(LabSession& session, const std::string& target) {
  const std::filesystem::path path = resolve_target(target);
  if (has(std::array{".toml", ".json"}, lower_case(path.extension().string()))) return session.open({target});
  return {session.lab.open_source(path, session.options.overrides, {}, session.interrupts.token())};
}

void print_lacking(const Outline& outline) {
  for (const MacroUse& macro : outline.macros) {
    const std::vector<std::string> values = proposed_values(macro);
    if (!macro.lacking || macro.misspelt || values.empty() || lower_case(macro.name) == macro.name) continue;
    print_line("The macro " + macro.name + " is lacking, and is used as " + describe_use(macro) +
                   ": try --set " + macro.name + "=" + values[0],
               "  ");
  }
}

void print_log(const Outcome& outcome) {
  const BuildResult& result = outcome.result;
  print_line(outcome.file + " on " + result.device +
             (result.build.options.empty() ? "" : " with " + result.build.options) + ": " +
             (result.status == Status::ok ? "ok (" + describe_build_time(result.build) + ")"
                                          : std::string(to_string(result.status))));
  const bool log_says_it = result.status == Status::build_failed && !result.build.diagnostics.empty();
  if (!result.message.empty() && !log_says_it) print_line(result.message, "  ");
  if (!result.build.log.empty()) print_line(result.build.log, "  ");
  print_lacking(result.outline);
}

/// A row for each file and set of options, and a column for each device.
void print_summary(const std::vector<Outcome>& outcomes) {
  std::vector<std::string> headings{"File", "Options"};
  for (const Outcome& outcome : outcomes) {
    if (!has(headings, outcome.result.device)) headings.push_back(outcome.result.device);
  }
  Table table;
  for (const std::string& heading : headings) table.columns.push_back({heading});
  const std::size_t devices = headings.size() - 2;
  for (std::size_t first = 0; first + devices <= outcomes.size(); first += devices) {
    std::vector<std::string> row{outcomes[first].file, outcomes[first].result.build.options};
    for (std::size_t i = first; i < first + devices; ++i) {
      const BuildResult& result = outcomes[i].result;
      const auto warnings =
          std::ranges::count(result.build.diagnostics, Severity::warning, &Diagnostic::severity);
      row.push_back(std::string(to_string(result.status)) +
                    (warnings == 0 ? "" : ", " + count_of(warnings, "warning")));
    }
    table.add_plain_row(row);
  }
  print_line();
  print_line(table_text(table));
}

void print_json(const std::vector<Outcome>& outcomes) {
  Json json = Json::array();
  for (const auto& [file, result] : outcomes) {
    json.push_back({{"file", file},
                    {"device", result.device},
                    {"flags", result.flags},
                    {"status", to_string(result.status)},
                    {"message", result.message},
                    {"kernels", names_of(result.kernels)},
                    {"build", json_of(result.build)}});
  }
  std::puts(dump_json(json, 2).c_str());
}

int build(const Arguments& arguments) {
  LabSession session(arguments.lab);
  bool failed = session.report_missing();
  std::vector<Experiment> experiments;
  for (const std::string& target : arguments.targets)
    std::ranges::move(open_for_build(session, target), std::back_inserter(experiments));
  for (const std::string& flags : arguments.lab.overrides.flags) {
    for (const std::string& advice : flag_advice(flags)) print_error(advice);
  }
  std::vector<Outcome> outcomes;
  for (const Experiment& experiment : experiments) {
    session.progress.show({"Building " + experiment.name});
    std::vector<BuildResult> results =
        session.lab.build(experiment, arguments.lab.run, session.interrupts.token());
    session.progress.clear();
    const bool is_bundled = has(arguments.targets, experiment.name);
    for (BuildResult& result : results) {
      failed = failed || is_failure(result.status);
      const std::filesystem::path folder =
          is_bundled ? std::filesystem::path(experiment.name) : experiment.path.parent_path();
      outcomes.push_back({(folder / result.source).string(), std::move(result)});
      if (!arguments.json) print_log(outcomes.back());
    }
  }
  if (outcomes.empty() && !session.interrupts.token().stop_requested())
    throw Error("there is no OpenCL source to build, or no OpenCL device was chosen");
  if (arguments.json) {
    print_json(outcomes);
  } else if (outcomes.size() > 1) {
    print_summary(outcomes);
  }
  return session.exit_status(failed);
}

const Command command{"build", 30, "Build on every device and show the logs", [](Options& options) -> Action {
                        auto arguments = std::make_shared<Arguments>();
                        options.list("TARGET", arguments->targets, "",
                                     "A .cl file, an experiment or a library name");
                        arguments->lab.declare_matrix(options);
                        options.flag("--cold", arguments->lab.run.cold, "Defeat the drivers' build caches");
                        options.flag("--json", arguments->json, "Print JSON");
                        arguments->lab.declare_machines(options);
                        arguments->lab.declare_launch(options);
                        return [arguments] { return build(*arguments); };
                      }};

}  // namespace
}  // namespace kl::cli::build_command
