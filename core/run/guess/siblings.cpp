#include "core/run/guess/siblings.h"

#include <algorithm>

#include "core/data/compare.h"
#include "core/run/guess/assumptions.h"
#include "core/run/guess/probe.h"
#include "core/run/launch/trial.h"
#include "core/support/names.h"

namespace kl {
namespace {

/// Local memory is each kernel's own business.
std::vector<KernelParameter> shared_parameters(const KernelSignature& kernel) {
  std::vector<KernelParameter> parameters = kernel.parameters;
  std::erase_if(parameters,
                [](const KernelParameter& each) { return each.kind == KernelParameter::Kind::local; });
  return parameters;
}

bool look_alike(const Guess& first, const Guess& other) {
  const auto same = [&](const KernelParameter& a, const KernelParameter& b) {
    return a.kind == b.kind && a.type == b.type &&
           has_role(first.kernel, a.name, "written") == has_role(other.kernel, b.name, "written");
  };
  return product(first.launch().global) == product(other.launch().global) &&
         std::ranges::equal(shared_parameters(first.kernel), shared_parameters(other.kernel), same);
}

Guess with_variant(Guess first, const Guess& other) {
  const std::vector<KernelParameter> own = shared_parameters(first.kernel);
  const std::vector<KernelParameter> theirs = shared_parameters(other.kernel);
  Variant variant = other.experiment.variants.front();
  for (std::size_t i = 0; i < own.size(); ++i) {
    Argument& argument = *find_named(variant.steps.front().args, theirs[i].name);
    argument = *find_named(first.launch().args, own[i].name);
    argument.name = theirs[i].name;
  }
  first.experiment.variants.push_back(std::move(variant));
  // The slower kernel decides how large a launch is bearable.
  if (problem_at(other, 0)[0].second < problem_at(first, 0)[0].second)
    std::copy_n(other.experiment.problem.begin(), first.dimensions, first.experiment.problem.begin());
  return first;
}

std::map<std::size_t, BufferData> outputs_of(const Session& session, const Guess& guess, std::uint64_t side,
                                             std::size_t variant) {
  const Values problem = problem_at(guess, side);
  ProblemData data(guess.experiment, problem, session.stop);
  Trial trial(session, *session.fleet.route("builtin"), data, cell_at(guess, problem, variant));
  trial.launch_only();
  std::map<std::size_t, BufferData> outputs;
  for (std::size_t i = 0; trial.running() && i < guess.experiment.buffers.size(); ++i) {
    if (const auto output = trial.outputs()[i].changed ? trial.output(i) : nullptr) outputs[i] = *output;
  }
  trial.release();
  return outputs;
}

}  // namespace

bool join_as_variant(const Session& session, Guess& first, Guess& other) {
  if (!look_alike(first, other)) return false;
  Guess joined = with_variant(first, other);
  const std::size_t variant = joined.experiment.variants.size() - 1;
  const std::uint64_t side = scales(joined) ? 2 * smallest_side(joined) : 0;
  const auto is_in_bounds = [&](std::uint64_t at) {
    const Probe found = probe(session, joined, at, variant);
    return found.ran && found.faults < Probe::grave && found.lacking.empty();
  };
  if (!is_in_bounds(side)) return false;
  const auto expected = outputs_of(session, joined, side, 0);
  // Near enough to be meant as the same. The run then judges them strictly.
  constexpr double meant_as_same = 1e-3;
  const auto agree = [&](const auto& a, const auto& b) {
    const bool is_real = is_float(a.second.type.components[0].scalar);
    return a.first == b.first &&
           compare_buffers(a.second, b.second, {is_real ? meant_as_same : 0, 0}).mismatches == 0;
  };
  if (expected.empty() || !std::ranges::equal(outputs_of(session, joined, side, variant), expected, agree)) {
    const std::string sentence = "It has the signature of " + first.kernel.name +
                                 " but gives other outputs, so the two are not compared.";
    if (other.findings.size() == 1) other.findings.push_back(sentence);
    return false;
  }
  if (side != 0 && !is_in_bounds(0)) return false;
  const std::vector<Expression>& local = other.launch().local;
  joined.findings.push_back(
      other.kernel.name + " has the same signature and gives the same outputs, so it is a variant" +
      (local.empty() || other.local_is_given ? "" : ", with a local size of " + spell_extents(local)) + ".");
  first = std::move(joined);
  return true;
}

}  // namespace kl
