#include <fmt/format.h>

#include "app/cli/lab_options.h"
#include "app/cli/results_text.h"
#include "core/formats/watch_fields.h"
#include "core/presentation/findings.h"
#include "core/presentation/profile_text.h"
#include "core/support/text.h"

namespace kl::cli::check_command {
namespace {

struct Arguments {
  LabOptions lab;
  std::vector<std::string> targets;
  bool json = false;
  bool log = false;
};

void print_finding(const Experiment& experiment, const Finding& finding) {
  print_line(to_string(finding.visit.location) + ": " + finding.message, "  ");
  for (const Diagnostic& place : diagnostics_of(finding)) {
    const std::string text = source_line(experiment, place.location);
    if (!text.empty()) print_line(fmt::format("{:>6} | {}", place.location.line, text), "  ");
  }
}

void print_result(const Experiment& experiment, const CheckResult& result, bool with_log) {
  const std::string params = to_string(result.cell.params());
  const std::string verdict = result.status == Status::ok      ? "no fault found"
                              : result.status == Status::wrong ? result.message
                                                               : std::string(to_string(result.status));
  print_line(experiment.name + ", " + result.cell.variant + (params.empty() ? "" : " (" + params + ")") +
             ": " + verdict);
  if (result.status != Status::ok && result.status != Status::wrong) print_line(result.message, "  ");
  for (const Finding& finding : result.findings) print_finding(experiment, finding);
  if (!result.coverage.empty()) print_line("Covered " + result.coverage + ".", "  ");
  if (with_log && !result.log.empty()) print_line(result.log, "  ");
}

int check(const Arguments& arguments) {
  LabSession session(arguments.lab);
  bool failed = false;
  Json json = Json::array();
  for (const Experiment& experiment : session.open(arguments.targets)) {
    if (!arguments.json) print_assumptions(experiment);

    const std::vector<CheckResult> results =
        session.lab.check(experiment, nullptr, arguments.lab.run, session.interrupts.token(),
                          [&](const Progress& now) { session.progress.show(now); });
    session.progress.clear();
    std::set<std::string> failures;
    for (const CheckResult& result : results) {
      const bool is_new_failure = result.status == Status::build_failed && failures.insert(result.log).second;
      failed = failed || is_failure(result.status);
      if (!arguments.json && result.status != Status::cancelled)
        print_result(experiment, result, arguments.log || is_new_failure);
      json.push_back({{"experiment", experiment.name},
                      {"variant", result.cell.variant},
                      {"params", json_of(result.cell.params())},
                      {"status", to_string(result.status)},
                      {"message", result.message},
                      {"findings", json_of(result.findings)},
                      {"coverage", result.coverage}});
    }
  }
  if (arguments.json) std::puts(dump_json(json, 2).c_str());
  return session.exit_status(failed);
}

const Command command{
    "check", 50, "Look for races, bad accesses and uninitialised values", [](Options& options) -> Action {
      auto arguments = std::make_shared<Arguments>();
      options.list("TARGET", arguments->targets, "", "A .cl file, an experiment or a library name");
      arguments->lab.declare_launch(options);
      options.number("--budget", arguments->lab.run.budget_seconds, "SECONDS",
                     "Of watching, per variant (default 10)");
      options.flag("--log", arguments->log, "Also print the build's log");
      options.flag("--json", arguments->json, "Print JSON");
      arguments->lab.declare_matrix(options);
      arguments->lab.declare_machines(options);
      options.footer(
          "Each variant is watched once on the built-in driver, with the first parameter values and the "
          "first flag set.");
      return [arguments] { return check(*arguments); };
    }};

}  // namespace
}  // namespace kl::cli::check_command
