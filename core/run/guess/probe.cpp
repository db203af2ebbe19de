#include "core/run/guess/probe.h"

#include <algorithm>
#include <numeric>

#include "core/data/compare.h"
#include "core/experiment/expression.h"
#include "core/plan/sweep.h"
#include "core/run/judge/answer.h"
#include "core/run/launch/watch.h"
#include "core/support/names.h"

namespace kl {
namespace {

constexpr int harmless = 1;
constexpr int idle = 2 * Probe::grave;
constexpr int no_output = 3 * Probe::grave;
constexpr int endless = 10 * Probe::grave;

/// An index that wrapped, or that came from a float's bits, is not mended by a larger buffer.
constexpr std::uint64_t most_global_reach = 1 << 28;
constexpr std::uint64_t most_local_reach = 1 << 16;

class Verdict {
public:
  Verdict(const Guess& guess, const Step& launch) : guess_(guess), launch_(launch) {}

  Probe of(const Watched& seen) {
    probe_.ran =
        seen.status == Status::ok || seen.status == Status::timeout || seen.status == Status::crashed;
    if (seen.status != Status::ok) add(endless, seen.message.substr(seen.message.rfind('\n') + 1));
    if (seen.status != Status::ok) return std::move(probe_);
    if (seen.coverage.watched_groups == 0) add(endless, "a work-group does not end");
    for (const Reach& reach : seen.reaches) add_reach(reach);
    for (const Finding& finding : seen.findings) add_finding(finding);
    const auto is_output = [&](const Reach& reach) {
      return !reach.written.empty() && buffer_of(reach.argument) != nullptr;
    };
    if (std::ranges::none_of(seen.reaches, is_output)) add(no_output, "it writes no output");
    return std::move(probe_);
  }

private:
  const Buffer* buffer_of(const std::string& parameter) const {
    const Argument* argument = find_named(launch_.args, parameter);
    return argument != nullptr && argument->kind == Argument::Kind::value
               ? guess_.experiment.find_buffer(argument->values[0].text)
               : nullptr;
  }

  void add(int weight, const std::string& trouble) {
    if (weight > gravest_) probe_.trouble = trouble;
    gravest_ = std::max(gravest_, weight);
    probe_.faults += weight;
  }

  void add_reach(const Reach& reach) {
    const Buffer* buffer = buffer_of(reach.argument);
    if (buffer != nullptr && buffer->image) return;
    const std::string& name = reach.argument;
    std::uint64_t& end = probe_.reached[name];
    for (const ByteSpan& span : {reach.read, reach.written}) {
      if (span.empty()) continue;
      end = std::max<std::uint64_t>(end, std::max<std::int64_t>(span.end, 0));
      if (span.begin >= 0) continue;
      probe_.reaches_back = true;
      add(Probe::grave, "it reaches before the start of " + name);
    }
    if (end <= reach.bytes) return;
    if (guess_.given.contains(name) || end > (buffer != nullptr ? most_global_reach : most_local_reach)) {
      add(Probe::grave, "it runs past the end of " + name);
    } else {
      probe_.lacking[name] = end;
    }
  }

  void add_finding(const Finding& finding) {
    const std::string place =
        " at " + to_string(Location{finding.visit.location.file, finding.visit.location.line});
    switch (finding.kind) {
      case FindingKind::out_of_bounds:
        // The reaches have told of the rest.
        if (finding.in_part || !probe_.reached.contains(finding.memory))
          add(Probe::grave, "it leaves " + (finding.memory.empty() ? "its memory" : finding.memory) + place);
        break;
      case FindingKind::misaligned:
        add(Probe::grave, "an access to " + finding.memory + " is misaligned" + place);
        break;
      case FindingKind::divergent_barrier:
        add(Probe::grave, "not every work-item reaches the barrier" + place);
        break;
      case FindingKind::race:
        add(harmless, "work-items race on " + finding.memory + place);
        break;
      case FindingKind::unwritten:
        add(harmless, "it reads " + finding.memory + " unwritten" + place);
        break;
      case FindingKind::constant_write:
      case FindingKind::nan:
        break;
    }
  }

  const Guess& guess_;
  const Step& launch_;
  Probe probe_;
  int gravest_ = 0;
};

/// A store may leave memory as it was, or be undefined and go when the kernel is optimised. Only a launch
/// tells.
void look_at_outputs(const Session& session, ProblemData& data, Cell cell, Probe& found) {
  // The run that follows reports its own build's time.
  cell.flags += " -kl-no-cache";
  Trial trial(session, *session.fleet.route(cell.device), data, cell);
  trial.launch_only();
  if (!trial.running()) return;
  Yardsticks yardsticks(data);
  const Gap emptiness = Answer(session, yardsticks, trial).emptiness();
  trial.release();
  if (emptiness == Gap::none) return;
  found.is_idle = true;
  found.faults += idle;
  found.trouble = emptiness == Gap::only_nan ? "it writes only NaN" : "what it writes changes nothing";
}

}  // namespace

bool scales(const Guess& guess) {
  const auto is_size = [&](const Argument& argument) {
    const bool measures = guess.experiment.find_buffer(argument.name) != nullptr ||
                          has_role(guess.kernel, argument.name, "bound") ||
                          has_role(guess.kernel, argument.name, "in_index") ||
                          has_role(guess.kernel, argument.name, "loop_bound");
    const bool is_extent = std::ranges::count(guess.launch().global, argument.name, &Expression::text) > 0 &&
                           argument.values.size() == 1 && argument.values[0].text == argument.name;
    return guess.given.contains(argument.name) && measures && !is_extent;
  };
  const Values problem = problem_at(guess, 0);
  const bool is_square =
      std::all_of(problem.begin(), problem.begin() + static_cast<std::ptrdiff_t>(guess.dimensions),
                  [&](const auto& extent) { return extent.second == problem[0].second; });
  return is_square && std::ranges::none_of(guess.launch().args, is_size);
}

Values problem_at(const Guess& guess, std::uint64_t side) {
  const std::vector<Values> problems = problem_values(guess.experiment);
  Values problem = std::ranges::max(problems);
  for (std::size_t d = 0; side > 0 && d < guess.dimensions; ++d) problem[d].second = side;
  return problem;
}

std::uint64_t smallest_side(const Guess& guess) {
  std::uint64_t side = guess.dimensions == 1 ? 64 : guess.dimensions == 2 ? 16 : 4;
  const Values scope = full_scope(guess.experiment, problem_at(guess, 0), {});
  for (const Variant& variant : guess.experiment.variants) {
    for (const Expression& extent : variant.steps.front().local)
      side = std::lcm(side, std::max<std::uint64_t>(1, evaluate_size(extent, scope, 0)));
  }
  return side;
}

Cell cell_at(const Guess& guess, const Values& problem, std::size_t variant) {
  return {.experiment = guess.experiment.name,
          .variant = guess.experiment.variants[variant].name,
          .problem = problem,
          .device = builtin_device,
          .flags = guess.experiment.flags.front().options};
}

Probe probe(const Session& session, const Guess& guess, std::uint64_t side, std::size_t variant) {
  const Values problem = problem_at(guess, side);
  // A small launch ends long before this. A full one is sampled, its first and last work-groups first.
  const WatchRequest request{.use = side > 0 ? WatchRequest::Use::check : WatchRequest::Use::bounds,
                             .seconds = side > 0 ? 1 : 0.3};
  try {
    ProblemData data(guess.experiment, problem, session.stop);
    const Cell cell = cell_at(guess, problem, variant);
    const Watched seen = watch_cell(session, data, cell, request);
    Probe found = Verdict(guess, guess.experiment.variants[variant].steps.front()).of(seen);
    const bool is_safe =
        found.ran && found.faults < Probe::grave && found.lacking.empty() && seen.coverage.whole();
    // A small launch has answered for the full one.
    if (is_safe && (side > 0 || !scales(guess))) look_at_outputs(session, data, cell, found);
    return found;
  } catch (const Error& error) {
    return {.trouble = error.message()};
  }
}

Outputs outputs_of(const Session& session, const Guess& guess, std::uint64_t side, std::size_t variant) {
  const Values problem = problem_at(guess, side);
  ProblemData data(guess.experiment, problem, session.stop);
  Trial trial(session, *session.fleet.route(builtin_device), data, cell_at(guess, problem, variant));
  trial.launch_only();
  Outputs outputs;
  for (std::size_t i = 0; trial.running() && i < guess.experiment.buffers.size(); ++i) {
    if (const auto output = trial.outputs()[i].changed ? trial.output(i) : nullptr) outputs[i] = *output;
  }
  trial.release();
  return outputs;
}

bool are_alike(const Outputs& outputs, const Outputs& expected) {
  constexpr double meant_as_same = 1e-3;
  const auto agree = [&](const auto& a, const auto& b) {
    const bool is_real = is_float(a.second.type.components[0].scalar);
    return a.first == b.first &&
           compare_buffers(a.second, b.second, {is_real ? meant_as_same : 0, 0}).mismatches == 0;
  };
  return !expected.empty() && std::ranges::equal(outputs, expected, agree);
}

}  // namespace kl
