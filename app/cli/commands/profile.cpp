#include <fmt/format.h>

#include "app/cli/lab_options.h"
#include "app/cli/results_text.h"
#include "core/analysis/differences.h"
#include "core/formats/watch_fields.h"
#include "core/presentation/findings.h"
#include "core/presentation/profile_text.h"
#include "core/support/text.h"

namespace kl::cli::profile_command {
namespace {

struct Arguments {
  LabOptions lab;
  std::vector<std::string> targets;
  std::string gpu;
  bool measure = false;
  bool assembly = false;
  bool json = false;
};

void print_lines(const Profile& profile, const Experiment& experiment) {
  constexpr std::size_t longest_source = 56;
  Table table = line_table(profile, experiment);
  for (std::vector<Entry>& row : table.rows) {
    std::string& source = row.back().text;
    if (source.size() > longest_source)
      source = valid_utf8(source.substr(0, source.rfind(' ', longest_source - 3))) + "...";
  }
  print_line(table_text(std::move(table)), "  ");
  for (const LineProfile& line : profile.lines) {
    for (const std::string& remark : line.remarks)
      print_line(fmt::format("{}: built-in driver: {}", to_string(line.location), remark), "  ");
  }
}

void print_profile(const Profile& profile, const Experiment& experiment, bool with_assembly) {
  print_line(fmt::format("{}, {}, for {}", experiment.name, profile_title(profile), profile.gpu));
  if (profile.status != Status::ok)
    return print_line(fmt::format("{}: {}\n", to_string(profile.status), profile.message), "  ");
  if (!profile.findings.empty()) print_line(list_findings(profile.findings), "  ");
  for (std::size_t rank = 0; rank < profile.advice.size(); ++rank) {
    const Advice& advice = profile.advice[rank];
    print_line(fmt::format("{}. {}:{}: {}: {}", rank + 1, advice.location.file, advice.location.line,
                           to_string(advice.kind), describe(advice)),
               "  ");
  }
  if (profile.advice.empty()) print_line(no_advice, "  ");
  print_line();
  print_lines(profile, experiment);
  print_line();
  for (const std::string& sentence : describe_profile(profile)) print_line(sentence, "  ");
  for (const KernelProfile& kernel : profile.kernels) {
    if (with_assembly) print_line(kernel.assembly, "    ");
  }
  print_line();
}

void measure(LabSession& session, Experiment experiment, std::vector<Profile>& profiles) {
  experiment.measure.peaks = true;
  for (Baseline& baseline : experiment.baselines) baseline.timed = false;
  RunOptions options = session.options.run;
  options.budget_seconds.reset();
  const Results results = session.lab.run(
      {experiment}, options, {.progress = [&](const Progress& now) { session.progress.show(now); }},
      session.interrupts.token());
  add_measurements(profiles, Analysis(results));
}

int profile(const Arguments& arguments) {
  LabSession session(arguments.lab);
  bool failed = session.report_missing();
  Json all = Json::array();
  Json reasons = Json::array();
  for (const Experiment& experiment : session.open(arguments.targets)) {
    if (!arguments.json) print_assumptions(experiment);
    std::vector<Profile> profiles =
        session.lab.profile(experiment, nullptr, arguments.gpu, arguments.lab.run, session.interrupts.token(),
                            [&](const Progress& now) { session.progress.show(now); });
    if (arguments.measure) measure(session, experiment, profiles);
    session.progress.clear();
    for (const std::string& sentence : compare_profiles(profiles)) {
      reasons.push_back(sentence);
      if (!arguments.json) print_line(sentence + "\n");
    }
    std::set<std::string> omissions;
    for (const Profile& profile : profiles) {
      failed = failed || is_failure(profile.status) || !profile.findings.empty();
      all.push_back(json_of(profile));
      const bool is_repeat =
          profile.status == Status::skipped && !omissions.insert(profile.variant + profile.message).second;
      if (!arguments.json && profile.status != Status::cancelled && !is_repeat)
        print_profile(profile, experiment, arguments.assembly);
    }
  }
  if (arguments.json) {
    std::puts(
        dump_json({{"format", 1}, {"differences", reasons}, {"profiles", all}, {"legend", profile_legend}}, 2)
            .c_str());
  } else {
    print_line(profile_legend);
  }
  return session.exit_status(failed);
}

const Command command{
    "profile", 52, "Say what each line costs on a GPU, and what to change", [](Options& options) -> Action {
      auto arguments = std::make_shared<Arguments>();
      options.list("TARGET", arguments->targets, "", "A .cl file, an experiment or a library name");
      options.text("--gpu", arguments->gpu, "NAME",
                   "Such as sm_90, gfx942 or gfx1100 (default: the installed GPU, else sm_90)");
      arguments->lab.declare_matrix(options);
      arguments->lab.declare_launch(options);
      options.number("--budget", arguments->lab.run.budget_seconds, "SECONDS",
                     "Of watching, per launch; the counts are scaled up after it (default 2)");
      options.flag("--measure", arguments->measure,
                   "Also time the cells and the devices' peaks, for a measured roofline");
      options.flag("--assembly", arguments->assembly, "Also print LLVM's code for the GPU");
      options.flag("--json", arguments->json, "Print JSON");
      arguments->lab.declare_machines(options);
      options.footer("It needs no GPU: the counts come from a watched run on the built-in driver.");
      return [arguments] { return profile(*arguments); };
    }};

}  // namespace
}  // namespace kl::cli::profile_command
