#include "app/cli/lab_options.h"
#include "app/cli/results_text.h"
#include "core/formats/json_fields.h"
#include "core/support/text.h"

namespace kl::cli {
namespace {

struct Arguments {
  LabOptions lab;
  std::vector<std::string> targets;
  bool json = false;
  bool log = false;
};

void print_finding(const Experiment& experiment, const Diagnostic& finding) {
  print_line(to_string(finding.location) + ": " + finding.message, "  ");
  const auto file = experiment.files.find(finding.location.file);
  if (file == experiment.files.end() || finding.location.line < 1) return;
  const std::vector<std::string> lines = split(file->second, '\n');
  if (finding.location.line <= std::ssize(lines))
    print_line(trim(lines[finding.location.line - 1]), "      ");
}

void print_result(const Experiment& experiment, const CheckResult& result, bool with_log) {
  const std::string params = to_string(result.params);
  const std::string verdict = result.status == Status::ok      ? "no fault found"
                              : result.status == Status::wrong ? result.message
                                                               : std::string(to_string(result.status));
  print_line(experiment.name + ", " + result.variant + (params.empty() ? "" : " (" + params + ")") + ": " +
             verdict);
  if (result.status != Status::ok && result.status != Status::wrong) print_line(result.message, "  ");
  for (const Diagnostic& finding : result.findings) print_finding(experiment, finding);
  if (!result.coverage.empty()) print_line("Covered " + result.coverage + ".", "  ");
  if ((with_log || result.status == Status::build_failed) && !result.log.empty())
    print_line(result.log, "  ");
}

int check(const Arguments& arguments) {
  LabSession session(arguments.lab);
  bool failed = false;
  Json json = Json::array();
  for (const Experiment& experiment : session.open(arguments.targets)) {
    if (!arguments.json) print_assumptions(experiment);
    session.progress.show({"Simulating " + experiment.name});
    const std::vector<CheckResult> results =
        session.lab.check(experiment, nullptr, arguments.lab.run, session.interrupts.token());
    session.progress.clear();
    for (const CheckResult& result : results) {
      failed = failed || is_failure(result.status);
      if (!arguments.json && result.status != Status::cancelled)
        print_result(experiment, result, arguments.log);
      json.push_back({{"experiment", experiment.name},
                      {"variant", result.variant},
                      {"params", json_of(result.params)},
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
    "check", 50, "Look for races and bad accesses with Oclgrind", [](Options& options) -> Action {
      auto arguments = std::make_shared<Arguments>();
      options.list("TARGET", arguments->targets, "", "A .cl file, an experiment or a library name");
      arguments->lab.declare_launch(options);
      options.flag("--log", arguments->log, "Also print Oclgrind's own output");
      options.flag("--json", arguments->json, "Print JSON");
      arguments->lab.declare_matrix(options);
      arguments->lab.declare_machines(options);
      options.footer(
          "Each variant is simulated once, with the first parameter values and the first flag set.");
      return [arguments] { return check(*arguments); };
    }};

}  // namespace
}  // namespace kl::cli
