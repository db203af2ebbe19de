#include "core/run/guess/siblings.h"

#include <algorithm>

#include "core/run/guess/assumptions.h"
#include "core/run/guess/probe.h"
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
  first.busy_items.insert(other.busy_items.begin(), other.busy_items.end());
  // The slower kernel decides how large a launch is bearable.
  if (problem_at(other, 0)[0].second < problem_at(first, 0)[0].second)
    std::copy_n(other.experiment.problem.begin(), first.dimensions, first.experiment.problem.begin());
  return first;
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
  if (!are_alike(outputs_of(session, joined, side, variant), expected)) {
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
