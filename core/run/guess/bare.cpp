#include "core/run/guess/bare.h"

#include <algorithm>
#include <span>

#include "core/experiment/macros.h"
#include "core/formats/experiment_file.h"
#include "core/run/build/tuned_macros.h"
#include "core/run/guess/assumptions.h"
#include "core/run/guess/repair.h"
#include "core/run/guess/siblings.h"
#include "core/run/guess/tuning.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// Which of the NAME=VALUE texts are for this kernel, when a file has several.
std::vector<std::string> meant_for(const KernelSignature& kernel, const std::vector<KernelSignature>& all,
                                   std::vector<std::string> texts) {
  std::erase_if(texts, [&](const std::string& text) {
    const std::string name = split_assignment(text).first;
    const auto takes_it = [&](const KernelSignature& other) {
      return find_named(other.parameters, name) != nullptr;
    };
    return !takes_it(kernel) && std::ranges::any_of(all, takes_it);
  });
  return texts;
}

/// "A (a type), B (a switch)", of the macros that have no value.
std::string list_open_macros(const SourceReading& reading, bool lacking) {
  std::vector<std::string> names;
  for (const MacroUse& macro : reading.macros) {
    if ((lacking ? macro.lacking : macro.tested) && find_named(reading.source.defines, macro.name) == nullptr)
      names.push_back(macro.name + " (" + describe_use(macro) + ")");
  }
  return join(names, ", ");
}

/// A launch that does not work may owe that to a macro.
void name_open_macros(const SourceReading& reading, Guess& guess) {
  if (guess.findings.empty() || !guess.findings.back().starts_with(no_launch_works)) return;
  if (!reading.proposed.empty()) guess.findings.back() += " The macros' values are only proposals.";
  if (const std::string tested = list_open_macros(reading, false); !tested.empty())
    guess.findings.back() += " The source also tests " + tested + ".";
}

/// Every cell will fail to build and show its log, whatever the arguments.
Experiment unbuilt(const SourceReading& reading, const Overrides& overrides) {
  const std::string name = is_identifier(overrides.kernel) ? overrides.kernel
                           : reading.kernels.empty()       ? "kernel"
                                                           : reading.kernels.front().name;
  Experiment experiment = guess_launch(reading.source, {name}, {.flags = overrides.flags}).experiment;
  const std::string lacking = list_open_macros(reading, true);
  const std::string tested = list_open_macros(reading, false);
  for (const Include& header : reading.missing_headers)
    experiment.assumptions.push_back("It needs the folder that holds " + header.name +
                                     ", as -I FOLDER among its build options.");
  if (!lacking.empty()) experiment.assumptions.push_back("It needs values for " + lacking + ".");
  if (lacking.empty() && !reading.proposed.empty())
    experiment.assumptions.push_back("It needs its host program's values for " +
                                     join(reading.proposed, ", ") + ".");
  if (!experiment.assumptions.empty() && !tested.empty())
    experiment.assumptions.push_back("It also tests " + tested + ".");
  experiment.text = to_toml(experiment);
  return experiment;
}

}  // namespace

std::vector<Guess> guess_launches(const SourceReading& reading, Overrides overrides) {
  std::vector<KernelSignature> kernels = reading.kernels;
  const Location file{reading.source.path.string()};
  if (kernels.empty()) {
    const std::string tested = list_open_macros(reading, false);
    throw Error(file, "",
                "the file has no kernel; " +
                    (tested.empty() ? "declare one with 'kernel void'" : "it may need values for " + tested));
  }
  std::vector<std::string> wanted = std::exchange(overrides.variants, {});
  if (!overrides.kernel.empty()) wanted = {overrides.kernel};
  for (const std::string& name : wanted) {
    const bool is_skipped = contains_word(reading.source.files.at(reading.source.source), name) &&
                            !list_open_macros(reading, false).empty();
    if (find_named(kernels, name) == nullptr && is_skipped)
      throw Error(file, "",
                  "the kernel '" + name + "' is not compiled; it may need values for " +
                      list_open_macros(reading, false));
    if (find_named(kernels, name) == nullptr)
      throw Error(file, "",
                  "there is no kernel '" + valid_utf8(name) + "'" + suggestion(name, names_of(kernels)));
  }
  std::erase_if(kernels,
                [&](const KernelSignature& kernel) { return !wanted.empty() && !has(wanted, kernel.name); });
  std::vector<Guess> guesses;
  for (const KernelSignature& kernel : kernels) {
    Experiment named = reading.source;
    if (reading.kernels.size() > 1) named.name += "." + kernel.name;
    Overrides own = overrides;
    own.args = meant_for(kernel, kernels, overrides.args);
    own.sets = meant_for(kernel, kernels, overrides.sets);
    guesses.push_back(guess_launch(named, kernel, own));
  }
  return guesses;
}

Experiment fit_sizes(const Session& session, const Experiment& experiment, const KernelSignature& kernel) {
  Guess guess{.experiment = experiment,
              .kernel = kernel,
              .size_is_given = true,
              .local_is_given = true,
              .values_are_given = true};
  guess.experiment.variants.resize(1);
  Step& launch = guess.launch();
  guess.dimensions = launch.global.size();
  for (std::size_t d = 0; d < std::min(guess.dimensions, experiment.problem.size()); ++d) {
    // It is tried with its idle work-items, as the guess was.
    if (contains(launch.global[d].text, "ceil_div(" + experiment.problem[d].name + ","))
      launch.global[d].text = experiment.problem[d].name;
  }
  const auto is_own_argument = [&](const KernelParameter& parameter) {
    const Argument* argument = find_named(launch.args, parameter.name);
    return argument != nullptr &&
           (parameter.kind == KernelParameter::Kind::value || argument->kind != Argument::Kind::value ||
            argument->values[0].text == parameter.name);
  };
  if (launch.kernel != kernel.name || guess.dimensions > experiment.problem.size() ||
      !std::ranges::equal(launch.global, std::span(experiment.problem).first(guess.dimensions), {},
                          &Expression::text, &Parameter::name) ||
      !std::ranges::all_of(kernel.parameters, is_own_argument)) {
    throw Error(
        "Sizes are fitted only for a launch like a guessed one: its global size is the first problem sizes, "
        "and each buffer has its parameter's name.");
  }
  for (const Buffer& buffer : experiment.buffers) {
    if (buffer.fill.kind == Fill::Kind::file || buffer.expected) guess.given.insert(buffer.name);
  }
  if (repair(session, guess)) fit_largest_tuning(session, guess);
  guess.launch().global = experiment.variants.front().steps.front().global;
  guess.experiment.assumptions = guess.findings;
  return std::move(guess.experiment);
}

std::vector<Experiment> try_launches(const Session& session, const SourceReading& reading,
                                     const Overrides& overrides) {
  if (reading.built_by.empty()) return {unbuilt(reading, overrides)};
  std::vector<Guess> guesses = guess_launches(reading, overrides);
  refuse_idle_tuning(session, guesses.front().experiment);
  std::vector<Guess> kept;
  std::vector<bool> is_sound;
  for (Guess& guess : guesses) {
    const bool sound = repair(session, guess);
    if (sound) {
      fit_largest_tuning(session, guess);
      drop_idle_items(session, guess);
    } else {
      name_open_macros(reading, guess);
    }
    bool joined = false;
    for (std::size_t i = 0; sound && !joined && i < kept.size(); ++i)
      joined = is_sound[i] && join_as_variant(session, kept[i], guess);
    if (joined) continue;
    kept.push_back(std::move(guess));
    is_sound.push_back(sound);
  }
  if (kept.size() == 1 && guesses.size() == reading.kernels.size())
    kept[0].experiment.name = reading.source.name;
  std::vector<Experiment> experiments;
  experiments.reserve(kept.size());
  for (Guess& guess : kept) experiments.push_back(to_experiment(std::move(guess)));
  return experiments;
}

}  // namespace kl
