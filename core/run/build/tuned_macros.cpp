#include "core/run/build/tuned_macros.h"

#include <algorithm>

#include "core/experiment/expression.h"
#include "core/experiment/overrides.h"
#include "core/plan/sweep.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/trial.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

bool is_in_text(const Experiment& experiment, const std::string& name) {
  return contains_word(experiment.options, name) ||
         std::ranges::any_of(experiment.flags,
                             [&](const FlagSet& set) { return contains_word(set.options, name); }) ||
         std::ranges::any_of(experiment.files,
                             [&](const auto& file) { return contains_word(file.second, name); });
}

/// What Clang says of each different source, with the first parameter values.
std::vector<MacroUse> macros_of(const Session& session, const Experiment& experiment) {
  const std::vector<Values> problems = problem_values(experiment);
  std::vector<MacroUse> macros;
  std::set<std::string> sources;
  for (const Variant& variant : experiment.variants) {
    if (problems.empty() || !sources.insert(variant.source).second) continue;
    protocol::BuildRequest request = build_request(experiment, variant, experiment.flags.front().options,
                                                   full_scope(experiment, problems[0], {}));
    offer_headers(session, experiment, request);
    std::ranges::move(ask_clang(session, experiment, request).outline.macros, std::back_inserter(macros));
  }
  return macros;
}

bool is_used(const Experiment& experiment, const std::string& name) {
  const auto uses_it = [&](const auto& variant) { return has(tuning_used(experiment, variant), name); };
  return std::ranges::any_of(experiment.variants, uses_it) ||
         std::ranges::any_of(experiment.baselines, uses_it);
}

bool is_defined(const Experiment& experiment, const std::string& name) {
  return std::ranges::any_of(experiment.variants, [&](const Variant& variant) {
    const std::vector<NamedExpression> defines = defines_of(experiment, variant);
    return find_named(defines, name) != nullptr;
  });
}

/// Whether its one value is a name for a number in a buffer's size, a constraint or a rate.
bool is_constant_in_use(const Experiment& experiment, const Parameter& parameter) {
  const std::size_t own = find_word(experiment.text, parameter.name);
  return parameter.values.size() == 1 && own != std::string::npos &&
         find_word(experiment.text, parameter.name, own + 1) != std::string::npos;
}

}  // namespace

void bind_tuning(const Session& session, Experiment& experiment) {
  // A macro that only repeats its parameter is taken out, so that Clang can say how it is used.
  Experiment plain = experiment;
  std::erase_if(plain.defines, [&](const NamedExpression& define) {
    return define.texts.empty() && define.value.text == define.name &&
           find_named(experiment.tuning, define.name) != nullptr;
  });
  std::optional<std::vector<MacroUse>> macros;
  for (const Parameter& parameter : experiment.tuning) {
    if (is_defined(plain, parameter.name) || !is_in_text(experiment, parameter.name)) continue;
    if (!macros) macros = macros_of(session, plain);
    const MacroUse* macro = find_named(*macros, parameter.name);
    // It may also stand in a branch that Clang skipped.
    const bool is_hidden = could_be_macro(experiment, parameter.name) && !is_used(experiment, parameter.name);
    if (find_named(experiment.defines, parameter.name) == nullptr && (macro != nullptr || is_hidden))
      experiment.defines.push_back({parameter.name, {parameter.name}});
    if (macro != nullptr && macro->use == MacroKind::toggle)
      find_named(experiment.defines, parameter.name)->is_switch = true;
  }
}

void refuse_idle_tuning(const Session& session, const Experiment& experiment) {
  const auto is_tuned = [&](const NamedExpression& define) {
    return std::ranges::any_of(names_in(define.value), [&](const std::string& name) {
      return find_named(experiment.tuning, name) != nullptr;
    });
  };
  const auto has_tuned = [&](const Variant& variant) {
    return std::ranges::any_of(defines_of(experiment, variant), is_tuned);
  };
  const std::vector<MacroUse> macros = std::ranges::any_of(experiment.variants, has_tuned)
                                           ? macros_of(session, experiment)
                                           : std::vector<MacroUse>{};

  Experiment effective = experiment;
  std::map<std::string, std::string> reasons;
  const auto is_idle = [&](const NamedExpression& define) {
    const MacroUse* macro = find_named(macros, define.name);
    const bool is_fixed = macro != nullptr && macro->use == MacroKind::fixed;
    if (!is_fixed && is_in_text(experiment, define.name)) return false;
    for (const std::string& name : names_in(define.value)) {
      reasons[name] = is_fixed ? to_string(Location{macro->file, macro->line}) + " defines " + define.name +
                                     " itself; put that line inside #ifndef " + define.name
                               : "the source never mentions the macro " + define.name;
    }
    return true;
  };
  std::erase_if(effective.defines, is_idle);
  for (Variant& variant : effective.variants) std::erase_if(variant.defines, is_idle);
  for (const Parameter& parameter : experiment.tuning) {
    if (is_used(effective, parameter.name) || is_constant_in_use(experiment, parameter)) continue;
    const auto reason = reasons.find(parameter.name);
    throw Error(
        parameter.values.front().location, "tuning." + parameter.name,
        "nothing uses this parameter: " +
            (reason != reasons.end() ? reason->second
                                     : "no launch names it and the source has no macro " + parameter.name +
                                           "; use it as a local size, an argument or a macro, or remove it"));
  }
}

}  // namespace kl
