#include "core/capture/replay.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "core/capture/experiments.h"
#include "core/formats/capture_file.h"
#include "core/formats/source_tree.h"
#include "core/formats/spirv_text.h"
#include "core/model/element_type.h"
#include "core/plan/job.h"
#include "core/plan/sweep.h"
#include "core/run/launch/headers.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

bool is_edited(const CapturedWork& work, const fs::path& folder) {
  std::error_code absent;
  return fs::exists(folder / "experiment.toml", absent) &&
         std::ranges::any_of(
             work.files, [&](const auto& file) { return hash_of_file(folder / file.first) != file.second; });
}

/// The experiment's first cell.
struct Edit {
  Values scope;
  std::string description;  ///< Empty if it is the only one.
};

Edit first_cell(Experiment& experiment) {
  if (experiment.variants.empty())
    throw Error({experiment.path}, "", "it has no variant to put in the kernel's place");
  const Variant& variant = experiment.variants.front();
  const std::vector<Values> problems = problem_values(experiment);
  if (problems.empty()) refuse_constraints(experiment);
  Sweep sweep(experiment, problems[0], tuning_used(experiment, variant), variant.constraints);
  const std::optional<Values> tuning = sweep.first();
  if (!tuning) refuse_constraints(experiment);
  Edit edit{full_scope(experiment, problems[0], *tuning)};
  std::vector<std::string> choices;
  if (experiment.variants.size() > 1) choices.push_back("the variant " + variant.name);
  if (experiment.flags.size() > 1) choices.push_back("the flag set " + experiment.flags[0].name);
  if (problems.size() > 1 || !sweep.list(1)) choices.push_back(to_string(edit.scope));
  edit.description = join(choices, ", ");
  if (!variant.source.empty()) experiment.source = variant.source;
  experiment.variants.resize(1);
  experiment.flags.resize(1);
  return edit;
}

/// Drivers search the program's working folder before any other, and would find the header that was not
/// edited.
void name_headers_in_full(std::string& text, const std::string& file, const protocol::BuildRequest& request,
                          const fs::path& inner) {
  const auto look_in = [&](const fs::path& folder, char open, char close) {
    for (const auto& header : request.headers) {
      const std::string name = fs::path(header.first).lexically_relative(folder.empty() ? "." : folder);
      if (!name.empty())
        boost::replace_all(text, open + name + close,
                           '"' + (inner / name_in_tree(header.first)).string() + '"');
    }
  };
  look_in(fs::path(file).parent_path(), '"', '"');
  for (const std::string& folder : request.folders) {
    look_in(folder, '"', '"');
    look_in(folder, '<', '>');
  }
}

/// The program's driver builds in the program's folder, so it is given whole paths.
std::vector<RecordedSource> sources_of(const Experiment& experiment, const Values& scope,
                                       const fs::path& tree) {
  const std::string options =
      build_options(experiment, experiment.variants[0], experiment.flags[0].options, scope);
  protocol::BuildRequest request = source_request(experiment, experiment.source, options);
  offer_stored_headers(experiment, request);
  const fs::path inner = write_tree(tree, request.headers, request.folders);
  Files headers = request.headers;
  for (auto& [file, text] : headers) name_headers_in_full(text, file, request, inner);
  write_tree(tree, headers, request.folders);
  std::string folders;
  for (const std::string& folder : include_folders(options_in_tree("", request.folders)))
    folders += fmt::format("-I {} ", (inner / folder).string());
  std::vector<RecordedSource> sources;
  const auto add = [&](const std::string& file, std::string text, const std::string& own_options) {
    if (!is_spirv_source(file)) name_headers_in_full(text, file, request, inner);
    const std::string rest = options_in_tree(own_options, {});
    sources.push_back(is_spirv_source(file)
                          ? RecordedSource{.options = rest, .module = assemble_spirv(text, file)}
                          : RecordedSource{text, folders + rest});
  };
  add(request.file, request.source, options);
  for (const protocol::LinkedUnit& unit : request.linked)
    add(unit.file, unit.source, unit.options.value_or(options));
  return sources;
}

LaunchSpec only_launch(const Experiment& experiment, const Values& scope, Lab& lab,
                       const std::stop_token& stop) {
  const std::vector<KernelSignature> kernels = lab.signatures(experiment, {}, stop);
  if (kernels.empty()) {
    const std::vector<BuildResult> builds = lab.build(experiment, {}, stop);
    throw Error({experiment.path}, "",
                "no device builds it" + (builds.empty() ? "" : ": " + builds.front().message));
  }
  const Job job = Schedule(experiment, experiment.variants[0].steps, scope).bind(kernels);
  if (job.sequence.size() != 1 || job.launches[0].kernel.empty())
    throw Error({experiment.path}, "", "only one launch can take the place of one of the program's");
  return job.launches[0];
}

/// The edit gets the bytes that the program gives, whatever its own type or the experiment's value.
void compare_numbers(ReplayPlan& plan, const CapturedWork& work, const Experiment& experiment,
                     const LaunchSpec& launch) {
  for (const CapturedNumber& number : work.numbers) {
    if (number.argument >= launch.args.size()) continue;
    const ArgumentSpec& argument = launch.args[number.argument];
    const auto is_real = [](const std::string& name) {
      const std::optional<ElementType> type = builtin_type(name);
      return type ? std::optional(is_float(type->components[0].scalar)) : std::nullopt;
    };
    if (argument.kind != ArgumentSpec::Kind::value ||
        is_real(argument.type).value_or(false) != is_real(number.type))
      throw Error({experiment.path}, "",
                  fmt::format("the program gives a {} for the argument '{}', and the edit takes another type",
                              number.type, argument.name));
    if (argument.bytes != number.bytes)
      plan.notes.push_back(fmt::format("{} gets the program's own values of {}, not the experiment's",
                                       work.name, argument.name));
  }
}

void add_replacement(ReplayPlan& plan, const CapturedWork& work, Experiment experiment, const fs::path& tree,
                     Lab& lab, const std::stop_token& stop) {
  const Edit edit = first_cell(experiment);
  if (!edit.description.empty())
    plan.notes.push_back(
        fmt::format("{} has several cells, and the first is used: {}", work.name, edit.description));
  const LaunchSpec launch = only_launch(experiment, edit.scope, lab, stop);
  if (launch.args.size() != work.shape.local_bytes.size()) {
    throw Error({experiment.path}, "",
                fmt::format("the program gives {} arguments, and the edit takes {}",
                            work.shape.local_bytes.size(), launch.args.size()));
  }
  compare_numbers(plan, work, experiment, launch);
  LaunchShape shape{launch.global, launch.local};
  for (const ArgumentSpec& argument : launch.args)
    shape.local_bytes.push_back(argument.kind == ArgumentSpec::Kind::local ? argument.number : 0);
  plan.replacements.push_back({work.program, work.kernel, sources_of(experiment, edit.scope, tree),
                               launch.kernel, work.shape, shape});
}

}  // namespace

ReplayPlan plan_replay(const fs::path& target, const Overrides& overrides, const fs::path& scratch, Lab& lab,
                       const std::stop_token& stop) {
  std::error_code absent;
  fs::path folder = (fs::absolute(target) / "").lexically_normal().parent_path();
  if (fs::is_regular_file(folder, absent)) folder = folder.parent_path();
  const bool is_one_kernel = !fs::exists(folder / capture_file_name, absent);
  ReplayPlan plan{is_one_kernel ? folder.parent_path() : folder};
  if (!fs::exists(plan.folder / capture_file_name, absent))
    throw Error("'" + target.string() +
                "' is neither a folder that 'kernel-lab capture' wrote nor a kernel's folder in one");
  plan.captured = load_capture(plan.folder / capture_file_name);
  if (!is_one_kernel && !(overrides.flags.empty() && overrides.sets.empty() && overrides.local.empty() &&
                          overrides.variants.empty()))
    throw Error("flags, values and variants are one kernel's; name its folder, in " + target.string());
  for (const CapturedWork& work : plan.captured.work) {
    const fs::path own = plan.folder / work.name;
    if (!work.has_experiment() || !(is_one_kernel ? own == folder : is_edited(work, own))) continue;
    add_replacement(plan, work, lab.open(own / "experiment.toml", overrides, {}, {}, stop).at(0),
                    scratch / work.name, lab, stop);
  }
  if (is_one_kernel && plan.replacements.empty())
    throw Error("the capture has no kernel with the folder '" + folder.filename().string() + "'");
  if (plan.replacements.empty())
    plan.notes.emplace_back("no experiment was edited, so the program runs with its own kernels");
  return plan;
}

std::vector<std::string> edits_not_applied(const ReplayPlan& plan, const Capture& replayed) {
  std::vector<std::string> sentences;
  for (const journal::Replacement& edit : plan.replacements) {
    bool is_met = false;
    bool has_namesake = false;
    bool is_from_binary = false;
    for (const CapturedWork& work : replayed.work) {
      has_namesake |= work.kernel == edit.kernel;
      is_from_binary |= work.kernel == edit.kernel && work.program.empty();
      if (work.kernel != edit.kernel || work.program != edit.program) continue;
      is_met = true;
      if (work.edited_count < work.count)
        sentences.push_back(fmt::format("{} of {} launches of {} ran the program's own kernel: {}",
                                        work.count - work.edited_count, work.count, work.kernel,
                                        work.obstacle));
    }
    if (is_met) continue;
    sentences.push_back(fmt::format(
        "the edit of {} was not used: {}", edit.kernel,
        is_from_binary ? "this run took that kernel from a binary whose source is unknown; empty the "
                         "program's cache once"
        : has_namesake
            ? "this run built that kernel from another source or with other options; capture it again"
            : "this run did not launch that kernel"));
  }
  return sentences;
}

}  // namespace kl
