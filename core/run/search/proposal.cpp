#include "core/run/search/proposal.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/experiment/validate.h"
#include "core/formats/flag_catalogue.h"
#include "core/model/element_type.h"
#include "core/plan/configurations.h"
#include "core/plan/plan.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/trial.h"
#include "core/run/search/launch_sizes.h"
#include "core/run/search/local_sizes.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// What Clang says of the variants as the user has them.
struct Reading {
  Outline outline;  ///< Of all the sources.
  std::map<std::string, std::vector<KernelSignature>> kernels;
};

Reading read_variants(const Session& session, const Experiment& experiment) {
  Reading reading;
  const std::vector<Values> problems = problem_values(experiment);
  if (problems.empty()) refuse_constraints(experiment);
  for (const Variant& variant : experiment.variants) {
    const Values tuning =
        Sweep(experiment, problems[0], tuning_used(experiment, variant), variant.constraints)
            .first()
            .value_or(Values{});
    protocol::BuildRequest request = build_request(experiment, variant, experiment.flags.front().options,
                                                   full_scope(experiment, problems[0], tuning));
    offer_headers(session, experiment, request);
    protocol::BuildReply reply = ask_clang(session, experiment, request);
    add_outlines(reply.kernels, reply.outline);
    std::ranges::move(reply.outline.macros, std::back_inserter(reading.outline.macros));
    std::ranges::move(reply.outline.constants, std::back_inserter(reading.outline.constants));
    reading.kernels[variant.name] = std::move(reply.kernels);
  }
  return reading;
}

bool may_hold_floats(const Buffer& buffer) {
  const std::optional<ElementType> type = builtin_type(buffer.type);
  return !type || buffer.image || is_float(type->components[0].scalar);
}

void drop_unoptimised(std::vector<FlagSet>& flags) {
  const auto is_slow = [](const FlagSet& set) { return !flag_traits(set.options, false).optimised; };
  if (!std::ranges::all_of(flags, is_slow)) std::erase_if(flags, is_slow);
}

void propose_flags(Experiment& experiment) {
  if (experiment.flags.size() > 1) return;
  const FlagSet own = experiment.flags.front();
  const auto add = [&](const std::string& name, const std::string& option, const std::string& extension) {
    FlagSet set{name, std::string(trim(own.options + " " + option)), own.only};
    if (!extension.empty()) set.only.extensions.push_back(extension);
    if (name != own.name && !contains(own.options, option.substr(0, option.find('='))))
      experiment.flags.push_back(std::move(set));
  };
  if (std::ranges::any_of(experiment.buffers, may_hold_floats) &&
      !flag_traits(own.options, false).fast_maths) {
    add("mad", "-cl-mad-enable", "");
    add("fast", "-cl-fast-relaxed-math", "");
  }
  for (const int registers : {32, 64, 128})
    add(fmt::format("{}-registers", registers), fmt::format("-cl-nv-maxrregcount={}", registers),
        "cl_nv_compiler_options");
}

std::string describe_flag_sets(const Session& session, const Experiment& experiment) {
  std::vector<std::string> texts;
  for (const FlagSet& set : experiment.flags) {
    const auto applies = [&](const Device& device) { return unmet(set.only, device).empty(); };
    if (std::ranges::any_of(session.fleet.inventory().devices, applies))
      texts.push_back(set.options.empty() ? "none" : set.options);
  }
  if (texts.size() < 2) return "";
  return fmt::format("The flags start as {}, and may be {}.", texts.front(),
                     fmt::join(texts.begin() + 1, texts.end(), " or "));
}

}  // namespace

Proposal propose_tuning(const Session& session, Experiment experiment, const Overrides& overrides) {
  if (experiment.variants.empty()) throw Error(experiment.name + " has no kernel to tune");
  Proposal proposal{std::move(experiment), {}};
  Experiment& tuned = proposal.experiment;
  std::vector<std::string> settled;
  settled.reserve(overrides.sets.size());
  for (const std::string& text : overrides.sets) settled.push_back(split_assignment(text).first);

  for (const Parameter& parameter : tuned.tuning) {
    if (parameter.values.size() > 1)
      proposal.notes.push_back(fmt::format("{} starts at {}.", parameter.name, describe_values(parameter)));
  }
  // An experiment that bounds a search has been written for one, and says all that is to vary.
  if (!tuned.measure.searches()) {
    if (overrides.flags.empty()) drop_unoptimised(tuned.flags);
    add_all_headers(session, tuned);
    std::vector<std::string> own = settled;
    for (const Parameter& parameter : tuned.tuning) {
      if (parameter.values.size() > 1) own.push_back(parameter.name);
    }
    const Reading reading = read_variants(session, tuned);
    const std::vector<Knob> knobs = propose_knobs(proposal, reading.outline, settled);
    if (overrides.local.empty()) propose_local_sizes(proposal, reading.kernels, knobs);
    fit_launch_sizes(session, proposal, knobs, own);
    if (overrides.flags.empty()) propose_flags(tuned);
  }
  if (std::string flags = describe_flag_sets(session, tuned); !flags.empty())
    proposal.notes.push_back(std::move(flags));
  if (tuned.variants.size() > 1)
    proposal.notes.push_back("The variants are " + join(names_of(tuned.variants), ", ") + ".");
  if (proposal.notes.empty()) proposal.notes.emplace_back("Nothing was found to vary.");

  tuned.question = Question::tuning;
  tuned.measure.peaks = tuned.measure.launch_costs = false;
  tuned.measure.sweep_compute_units = tuned.measure.sweep_compute_units && has(settled, "compute_units");
  if (tuned.measure.search_seconds == 0) tuned.measure.tries = std::max(tuned.measure.tries, usual_tries);
  for (Baseline& baseline : tuned.baselines) baseline.timed = false;
  validate(tuned);
  return proposal;
}

}  // namespace kl
