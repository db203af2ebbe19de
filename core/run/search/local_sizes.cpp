#include "core/run/search/local_sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/experiment/expression.h"
#include "core/plan/sweep.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Sizes = std::vector<std::uint64_t>;

/// By dimension. Each device's own limits narrow them.
constexpr std::array<std::uint64_t, 3> largest_extents{1024, 64, 16};
constexpr std::size_t most_odd_divisors = 8;

bool uses_groups(const KernelSignature& kernel) {
  const std::string calls = join(kernel.outline.builtins, " ");
  const std::array signs{"get_local_", "get_group_id", "get_num_groups",
                         "barrier",    "work_group_",  "sub_group_"};
  return std::ranges::any_of(signs, [&](const char* sign) { return contains(calls, sign); }) ||
         std::ranges::count(kernel.parameters, KernelParameter::Kind::local, &KernelParameter::kind) > 0;
}

/// Whether its source was written for one local size.
bool fixes_local_size(const KernelSignature& kernel) {
  const auto is_array = [](const Sizes& extents) { return !extents.empty(); };
  return !kernel.required_local.empty() || std::ranges::any_of(kernel.outline.local_variables, is_array);
}

/// The greater, the likelier it is that the knob is the local size in that dimension.
int affinity(const Knob& knob, std::size_t dimension) {
  static const std::array<std::vector<std::string>, 3> endings{
      {{"x", "_w", "width", "cols", "n"}, {"y", "_h", "height", "rows", "m"}, {"z", "depth", "k"}}};
  const std::string name = lower_case(knob.name);
  int score =
      contains(name, "group") || contains(name, "wg") || contains(name, "local") || contains(name, "thread")
          ? 1
          : 0;
  for (std::size_t d = 0; d < endings.size(); ++d) {
    if (std::ranges::any_of(endings[d], [&](const std::string& ending) { return name.ends_with(ending); }))
      score += d == dimension ? 2 : -2;
  }
  return score;
}

/// The powers of two that divide the global size and, where those stop early, some other divisors.
Sizes dividing(std::uint64_t global, std::uint64_t largest) {
  constexpr std::uint64_t enough = 64;
  Sizes sizes;
  Sizes odd;
  for (std::uint64_t size = 1; size <= largest; ++size) {
    if (global % size == 0) (std::has_single_bit(size) ? sizes : odd).push_back(size);
  }
  if (sizes.back() >= std::min(enough, largest)) return sizes;
  const std::size_t count = std::min(odd.size(), most_odd_divisors);
  sizes.reserve(sizes.size() + count);
  for (std::size_t i = 1; i <= count; ++i) sizes.push_back(odd[i * odd.size() / count - 1]);
  return sizes;
}

class LocalSizes {
public:
  LocalSizes(Proposal& proposal, const std::vector<Knob>& knobs)
      : experiment_(proposal.experiment),
        notes_(proposal.notes),
        knobs_(knobs),
        problems_(problem_values(experiment_)) {}

  void visit(std::vector<Step>& steps, const std::vector<KernelSignature>& kernels) {
    for (Step& step : steps) {
      visit(step.steps, kernels);
      const KernelSignature* kernel =
          step.kind == Step::Kind::launch ? find_named(kernels, step.kernel) : nullptr;
      const auto is_formula = [](const Expression& extent) { return !names_in(extent).empty(); };
      if (kernel != nullptr && std::ranges::none_of(step.local, is_formula)) propose(step, *kernel);
    }
  }

private:
  void note(const std::string& sentence) {
    if (!has(notes_, sentence)) notes_.push_back(sentence);
  }

  void propose(Step& step, const KernelSignature& kernel) {
    Sizes start;
    start.reserve(step.global.size());
    for (const Expression& extent : step.local) start.push_back(evaluate_size(extent, {}, 0));
    if (start.empty() || has(start, 0U)) start = kernel.required_local;
    start.resize(step.global.size());
    if ((uses_groups(kernel) || fixes_local_size(kernel)) && follow_knobs(step, start)) return;
    if (fixes_local_size(kernel)) {
      note(fmt::format(
          "The local size of {} stays as it is, since the kernel {}.", step.kernel,
          kernel.required_local.empty() ? "has a local array that may be sized for it" : "requires it"));
      return;
    }
    const std::vector<Expression> local = parameters_for(step, start, !uses_groups(kernel));
    scale_local_memory(step, start, local);
    step.local = local;
  }

  bool follow_knobs(Step& step, const Sizes& start) {
    std::vector<Expression> local;
    std::vector<std::string> texts;
    bool follows = false;
    for (std::size_t d = 0; d < start.size(); ++d) {
      const Knob* best = nullptr;
      for (const Knob& knob : knobs_) {
        const bool is_it = knob.is_size && knob.value == start[d] && knob.value > 1;
        if (is_it && (best == nullptr || affinity(knob, d) > affinity(*best, d))) best = &knob;
      }
      follows = follows || best != nullptr;
      local.push_back({texts.emplace_back(best != nullptr ? best->name : std::to_string(start[d]))});
    }
    if (!follows) return false;
    scale_local_memory(step, start, local);
    step.local = std::move(local);
    note(fmt::format("The local size of {} follows the macros: {}.", step.kernel, join(texts, " x ")));
    return true;
  }

  /// Local memory grows with the work-group. It never shrinks, since a part of it may be a halo.
  static void scale_local_memory(Step& step, const Sizes& start, const std::vector<Expression>& local) {
    if (has(start, 0U)) return;
    std::string growth;
    for (std::size_t d = 0; d < local.size(); ++d)
      growth += fmt::format(" * ceil_div({}, {})", local[d].text, start[d]);
    for (Argument& argument : step.args) {
      if (argument.kind == Argument::Kind::local)
        argument.values[0].text = fmt::format("({}){}", argument.values[0].text, growth);
    }
  }

  Sizes candidates(const Step& step, std::size_t dimension) const {
    const std::vector<std::string> names = names_in(step.global[dimension]);
    const auto is_problem = [&](const std::string& name) {
      return find_named(experiment_.problem, name) != nullptr;
    };
    const std::uint64_t largest = largest_extents.at(dimension);
    if (!std::ranges::all_of(names, is_problem)) return dividing(largest, largest);
    Sizes sizes;
    for (const Values& problem : problems_)
      std::ranges::copy(dividing(evaluate_size(step.global[dimension], problem), largest),
                        std::back_inserter(sizes));
    return sizes;
  }

  std::string free_name(const Step& step, const std::string& suffix) const {
    const auto is_taken = [&](const std::string& name) {
      return find_named(experiment_.tuning, name) != nullptr ||
             find_named(experiment_.problem, name) != nullptr || experiment_.find_buffer(name) != nullptr;
    };
    std::string name = (made_.empty() ? "" : step.kernel + "_") + "local" + suffix;
    while (is_taken(name)) name += '_';
    return name;
  }

  /// Launches of one kernel with the same sizes share their parameters.
  std::vector<Expression> parameters_for(const Step& step, const Sizes& start, bool may_be_automatic) {
    std::string key = fmt::format("{} {}", step.kernel, fmt::join(start, " "));
    for (const Expression& extent : step.global) (key += ' ') += extent.text;
    if (const auto made = made_.find(key); made != made_.end()) return made->second;
    std::vector<Expression> local;
    for (std::size_t d = 0; d < start.size(); ++d) {
      Sizes sizes = candidates(step, d);
      if (may_be_automatic) sizes.push_back(0);
      const std::string name = free_name(step, start.size() == 1 ? "" : std::string{'_', "xyz"[d]});
      const Parameter& parameter = experiment_.tuning.emplace_back(starting_at(name, start[d], sizes));
      note(fmt::format("{}, the local size of {}, starts at {}.", name, step.kernel,
                       describe_values(parameter, "auto")));
      local.push_back({name});
      // The driver chooses all the extents or none.
      if (d > 0)
        experiment_.constraints.push_back({fmt::format("({} == 0) == ({} == 0)", local[0].text, name)});
    }
    return made_[key] = local;
  }

  Experiment& experiment_;
  std::vector<std::string>& notes_;
  const std::vector<Knob>& knobs_;
  std::vector<Values> problems_;
  std::map<std::string, std::vector<Expression>> made_;
};

}  // namespace

void propose_local_sizes(Proposal& proposal,
                         const std::map<std::string, std::vector<KernelSignature>>& kernels,
                         const std::vector<Knob>& knobs) {
  LocalSizes sizes(proposal, knobs);
  for (Variant& variant : proposal.experiment.variants) {
    if (kernels.contains(variant.name)) sizes.visit(variant.steps, kernels.at(variant.name));
  }
}

}  // namespace kl
