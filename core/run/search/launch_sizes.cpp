#include "core/run/search/launch_sizes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/experiment/expression.h"
#include "core/model/doubts.h"
#include "core/plan/sweep.h"
#include "core/run/judge/judge.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// A problem that is sized for a GPU may be too slow to launch again and again on the CPU.
constexpr double longest_start_seconds = 5;
constexpr double longest_probe_seconds = 15;

/// How an extent changes when a parameter doubles.
enum class Follows { no, halves, doubles };

struct Rule {
  std::vector<std::size_t> dimensions;
  Follows global = Follows::no;
  Follows local = Follows::no;
};

/// `extent` holds when the parameter is `start`. The result need not be whole.
std::string following(const Expression& extent, Follows how, const std::string& name, std::uint64_t start) {
  const bool is_product = extent.text.find_first_of("+-?<>=&|") == std::string::npos;
  const std::string factor = is_product ? extent.text : '(' + extent.text + ')';
  const std::string number = std::to_string(start);
  if (how == Follows::halves) return fmt::format("{}{} / {}", factor, start > 1 ? " * " + number : "", name);
  if (factor == number) return name;
  return fmt::format("{} * {}{}", factor, name, start > 1 ? " / " + number : "");
}

bool mentions(const std::vector<Expression>& extents, const std::string& name) {
  return std::ranges::any_of(extents, [&](const Expression& extent) { return has(names_in(extent), name); });
}

std::string spelled(const std::vector<Expression>& extents) {
  std::vector<std::string> texts(extents.size());
  std::ranges::transform(extents, texts.begin(), &Expression::text);
  return texts.size() == 1 ? texts.front() : '{' + join(texts, ", ") + '}';
}

/// For a variant of one launch.
class Fitter {
public:
  Fitter(const Session& session, Proposal& proposal, Variant& variant, const Values& problem)
      : session_(session),
        proposal_(proposal),
        variant_(variant),
        data_(proposal.experiment, problem, session.stop),
        judge_(session, data_) {}

  void fit(const std::vector<Knob>& knobs, const std::vector<std::string>& own) {
    const Experiment& experiment = proposal_.experiment;
    start_ = Sweep(experiment, data_.problem(), tuning_used(experiment, variant_), variant_.constraints)
                 .first()
                 .value_or(Values{});
    const Step before = step();
    for (const auto& [name, value] : start_) {
      if (has(own, name) || value < 1 || mentions(step().global, name)) continue;
      if (launches_ == 0 && launch(step(), start_) != Answer::same) return;
      const Knob* knob = find_named(knobs, name);
      fit(*find_named(experiment.tuning, name), static_cast<std::uint64_t>(value),
          knob != nullptr && knob->is_factor);
    }
    for (const Expression& extent : step().local) {
      if (contains(extent.text, "/") && spelled(step().local) != spelled(before.local))
        variant_.constraints.push_back({fmt::format("floor({0}) == {0}", extent.text)});
    }
    report("global", before.global, step().global);
    report("local", before.local, step().local);
  }

private:
  enum class Answer { same, other, none };

  Step& step() { return variant_.steps.front(); }

  void report(const char* which, const std::vector<Expression>& before,
              const std::vector<Expression>& after) {
    if (spelled(after) == spelled(before)) return;
    proposal_.notes.push_back(fmt::format("For the answer to stay the same, the {} size of {} is {}.", which,
                                          step().kernel, spelled(after)));
  }

  /// The first launch sets the answer.
  Answer launch(const Step& step, const Values& tuning) try {
    const Experiment& experiment = proposal_.experiment;
    Variant recipe = variant_;
    recipe.steps = {step};
    const std::size_t index = launches_++;
    Trial trial(session_, *session_.fleet.route(builtin_device), data_,
                {.experiment = experiment.name,
                 .variant = recipe.name,
                 .problem = data_.problem(),
                 .tuning = tuning,
                 .device = builtin_device,
                 .flags = experiment.flags.front().options},
                &recipe);
    trial.limit_launches(index == 0 ? longest_start_seconds : longest_probe_seconds);
    trial.start();
    judge_.hear(index, trial, index == 0);
    if (index == 0) judge_.recount();
    if (trial.running()) judge_.pronounce(index, trial.cell);
    trial.release();
    if (has_answer(trial.cell)) return Answer::same;
    const Status status = trial.cell.status;
    const bool is_refused =
        status == Status::build_failed || status == Status::launch_failed || status == Status::skipped;
    return is_refused ? Answer::none : Answer::other;
  } catch (const Error&) {
    return Answer::none;  // A size that is not whole, for example.
  }

  Answer launch(const Step& step, const std::string& name, std::uint64_t value) {
    Values tuning = start_;
    std::ranges::find(tuning, name, &Values::value_type::first)->second = value;
    return launch(step, tuning);
  }

  /// Whether one of the values gives the starting point's answer, and none another.
  bool keeps_answer(const Step& step, const std::string& name, const std::vector<std::uint64_t>& values) {
    bool is_shown = false;
    for (const std::uint64_t value : values) {
      const Answer answer = launch(step, name, value);
      if (answer == Answer::other) return false;
      is_shown = is_shown || answer == Answer::same;
    }
    return is_shown;
  }

  Step applied(const Rule& rule, const std::string& name, std::uint64_t start) {
    Step changed = step();
    for (const std::size_t d : rule.dimensions) {
      if (rule.global != Follows::no)
        changed.global[d].text = "ceil(" + following(changed.global[d], rule.global, name, start) + ")";
      if (rule.local != Follows::no && !mentions({changed.local[d]}, name))
        changed.local[d].text = following(changed.local[d], rule.local, name, start);
    }
    return changed;
  }

  std::vector<Rule> rules_for(const std::string& name) {
    std::vector<Rule> rules;
    Rule everywhere{.global = Follows::halves};
    for (std::size_t d = 0; d < step().global.size(); ++d) {
      everywhere.dimensions.push_back(d);
      // Each work-item does more.
      rules.push_back({{d}, Follows::halves});
      if (step().local.empty()) continue;
      if (mentions({step().local[d]}, name)) {
        // There is a work-group for each row, or tile.
        rules.push_back({{d}, Follows::doubles});
      } else {
        // A work-group covers a tile, with fewer work-items or with more.
        rules.push_back({{d}, Follows::halves, Follows::halves});
        rules.push_back({{d}, Follows::no, Follows::doubles});
      }
    }
    if (everywhere.dimensions.size() < 2) return rules;
    rules.push_back(everywhere);
    if (step().local.empty()) return rules;
    rules.push_back({everywhere.dimensions, Follows::halves, Follows::halves});
    rules.push_back({everywhere.dimensions, Follows::no, Follows::doubles});
    return rules;
  }

  void fit(const Parameter& parameter, std::uint64_t start, bool is_factor) {
    const std::string& name = parameter.name;
    std::vector<std::uint64_t> near;
    std::uint64_t largest = start;
    for (const Expression& text : parameter.values) {
      const std::uint64_t value = evaluate_size(text, {}, 0);
      if (value != start && value <= 2 * start && 2 * value >= start) near.push_back(value);
      largest = std::max(largest, value);
    }
    if (near.empty()) return;
    const bool needs_rule = !keeps_answer(step(), name, near);
    if (!needs_rule && (!is_factor || largest == start)) return;
    for (const Rule& rule : rules_for(name)) {
      const Step changed = applied(rule, name, start);
      // A kernel that tests its bounds is right with idle work-items too. They can go if this parameter is
      // what makes them idle.
      const auto spares_work_items = [&] {
        return rule.global == Follows::halves && launch(changed, name, largest) == Answer::same &&
               launch(applied(rule, std::to_string(largest), start), start_) == Answer::other;
      };
      if (needs_rule ? !keeps_answer(changed, name, near) : !spares_work_items()) continue;
      step() = changed;
      return;
    }
  }

  const Session& session_;
  Proposal& proposal_;
  Variant& variant_;
  ProblemData data_;
  Judge judge_;
  Values start_;
  std::size_t launches_ = 0;
};

}  // namespace

void fit_launch_sizes(const Session& session, Proposal& proposal, const std::vector<Knob>& knobs,
                      const std::vector<std::string>& own) {
  Experiment& experiment = proposal.experiment;
  if (!experiment.prepare.empty() || session.fleet.route(builtin_device) == nullptr) return;
  const Values problem = problem_values(experiment).front();
  for (Variant& variant : experiment.variants) {
    if (variant.steps.size() == 1 && variant.steps.front().kind == Step::Kind::launch)
      Fitter(session, proposal, variant, problem).fit(knobs, own);
  }
}

}  // namespace kl
