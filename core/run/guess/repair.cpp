#include "core/run/guess/repair.h"

#include <algorithm>
#include <functional>

#include "core/experiment/expression.h"
#include "core/experiment/types.h"
#include "core/plan/sweep.h"
#include "core/run/guess/growth.h"
#include "core/run/guess/integers.h"
#include "core/run/guess/probe.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// Each is a small launch, of some milliseconds.
constexpr int most_changes_tried = 60;
/// An index that is read from outside a buffer is 0 until that buffer has grown, so room is made in rounds.
constexpr int most_rounds = 4;

/// What the guessed buffers of a launch may take, and what every device has of the smaller memories.
constexpr double most_global_bytes = 256 << 20;
constexpr double most_constant_bytes = 64 << 10;
constexpr double most_local_bytes = 32 << 10;

using Change = std::function<void(Guess&)>;

class Repair {
public:
  Repair(const Session& session, Guess& guess) : session_(session), guess_(guess) {}

  bool run() {
    Probe found = probe_small(guess_);
    if (!found.ran) {
      guess_.findings.push_back("The launch could not be tried first: " + found.trouble + ".");
      return false;
    }
    for (int round = 0; round < most_rounds; ++round) {
      found = search(std::move(found));
      if (found.lacking.empty()) break;
      make_room(found);
      found = probe_small(guess_);
    }
    shrink_launch();
    if (scales(guess_) && found.faults < Probe::grave) {
      // That looks only at bounds, so what the small launch showed of races stands.
      Probe full = settle_at_full_size();
      found.lacking = full.lacking;
      if (full.faults > found.faults) found = std::move(full);
    }
    return report(found);
  }

private:
  Probe probe_small(const Guess& guess) const {
    return probe(session_, guess, scales(guess) ? 2 * smallest_side(guess) : 0);
  }

  /// Keeps each change that lessens the faults.
  Probe search(Probe best) {
    for (bool improved = true; improved && best.faults > 0;) {
      improved = false;
      for (const Change& change : changes_for(best)) {
        if (changes_tried_ == most_changes_tried) return best;
        ++changes_tried_;
        Guess other = guess_;
        change(other);
        Probe found = probe_small(other);
        if (!found.ran || found.faults >= best.faults) continue;
        guess_ = std::move(other);
        best = std::move(found);
        improved = true;
        break;
      }
    }
    return best;
  }

  std::vector<Change> changes_for(const Probe& found) const {
    std::vector<Change> changes;
    if (found.reaches_back && has(guess_.kernel.outline.builtins, "get_global_id")) {
      for (const char* offset : {"1", "2", "4", "8", "16"})
        changes.emplace_back([=](Guess& guess) { guess.launch().offset.assign(guess.dimensions, {offset}); });
    }
    add_local_sizes(changes);
    // Other values could only hide a race by taking work away.
    if (found.faults < Probe::grave) return changes;
    add_image_sizes(changes);
    if (guess_.values_are_given) return changes;
    if (found.is_idle) add_wider_data(changes);
    add_values(changes);
    return changes;
  }

  void add_local_sizes(std::vector<Change>& changes) const {
    const std::vector<Expression>& local = guess_.launch().local;
    if (guess_.local_is_given || local.empty() || !guess_.kernel.required_local.empty() ||
        !names_in({product(local)}).empty())
      return;
    using Sizes = std::vector<std::vector<std::uint64_t>>;
    const Sizes sizes = guess_.dimensions == 1 ? Sizes{{256}, {128}, {64}, {32}, {16}, {8}}
                        : guess_.dimensions == 2
                            ? Sizes{{16, 16}, {8, 8}, {32, 8}, {4, 4}, {64, 1}, {16, 1}, {1, 16}}
                            : Sizes{{8, 8, 1}, {16, 16, 1}, {2, 2, 2}};
    const Values problem = problem_at(guess_, 0);
    for (const std::vector<std::uint64_t>& size : sizes) {
      std::vector<Expression> extents;
      for (std::size_t d = 0; d < size.size(); ++d) {
        if (static_cast<std::uint64_t>(problem[d].second) % size[d] == 0)
          extents.push_back({std::to_string(size[d])});
      }
      if (extents.size() == size.size() && product(extents) != product(local))
        changes.emplace_back([=](Guess& guess) { guess.launch().local = extents; });
    }
  }

  void add_image_sizes(std::vector<Change>& changes) const {
    for (const Buffer& image : guess_.experiment.buffers) {
      if (!image.image || guess_.given.contains(image.name) || guess_.reasons.contains(image.name)) continue;
      changes.emplace_back([name = image.name](Guess& guess) {
        for (Expression& extent : find_named(guess.experiment.buffers, name)->shape)
          extent.text = "2 * " + extent.text;
        guess.reasons[name] = "the kernel reaches beyond the launch";
      });
    }
  }

  /// Clamping, rectifying and the like leave numbers between 0 and 1 alone.
  void add_wider_data(std::vector<Change>& changes) const {
    changes.emplace_back([](Guess& guess) {
      for (Buffer& buffer : guess.experiment.buffers) {
        const bool is_real = buffer.fill.kind == Fill::Kind::random && buffer.fill.values[0].text == "0.1";
        if (is_real && !guess.given.contains(buffer.name)) buffer.fill.values = {{"-4"}, {"4"}};
      }
    });
  }

  /// First for all the numbers that nothing spoke for at once, then for each alone.
  void add_values(std::vector<Change>& changes) const {
    std::vector<std::string> integers;
    std::vector<std::string> unexplained;
    std::vector<std::string> reals;
    for (const KernelParameter& parameter : guess_.kernel.parameters) {
      const std::optional<ElementType> type = builtin_type(parameter.type);
      if (parameter.kind != KernelParameter::Kind::value || !type || guess_.given.contains(parameter.name))
        continue;
      const bool is_size = !names_in(find_named(guess_.launch().args, parameter.name)->values[0]).empty();
      (is_float(type->components[0].scalar) ? reals : integers).push_back(parameter.name);
      if (!is_float(type->components[0].scalar) && !is_size) unexplained.push_back(parameter.name);
    }
    const auto set = [&](const std::vector<std::string>& names, const std::string& value) {
      const auto differs = [&](const std::string& name) {
        return find_named(guess_.launch().args, name)->values[0].text != value;
      };
      if (std::ranges::none_of(names, differs)) return;
      changes.emplace_back([=](Guess& guess) {
        for (const std::string& name : names) {
          find_named(guess.launch().args, name)->values = {{value}};
          guess.reasons[name] = "the first value tried did not work";
        }
      });
    };
    const std::string side = guess_.launch().global[0].text;
    for (const std::string& value : {std::string("0"), side, std::string("4")}) {
      for (const std::string& name : unexplained) set({name}, value);
      if (unexplained.size() > 1) set(unexplained, value);
      if (value == "0") set(reals, "1");
    }
    for (const char* value : {"0", "16"}) set(reals, value);
    for (const char* value : {"4", "1", "0"}) {
      for (const std::string& name : integers) {
        if (!has(unexplained, name) || value[0] == '1') set({name}, value);
      }
    }
  }

  std::uint64_t element_bytes(const std::string& name) const {
    const Buffer* buffer = guess_.experiment.find_buffer(name);
    return buffer != nullptr ? resolve_type(guess_.experiment.structs, buffer->type).size : 1;
  }

  std::uint64_t elements_in(const std::string& name, std::uint64_t bytes) const {
    return (bytes + element_bytes(name) - 1) / element_bytes(name);
  }

  /// The size of a buffer in elements, or of local memory in bytes.
  std::vector<Expression>& size_of(const std::string& name) const {
    Buffer* buffer = find_named(guess_.experiment.buffers, name);
    return buffer != nullptr ? buffer->shape : find_named(guess_.launch().args, name)->values;
  }

  double value_of(const std::string& size, std::uint64_t side) const {
    return static_cast<double>(evaluate({size}, full_scope(guess_.experiment, problem_at(guess_, side), {})));
  }

  /// It never shrinks, since other data may reach further.
  void grow(const std::string& name, const std::string& size) {
    const std::string old = product(size_of(name));
    // Local memory that follows a tuned size must go on doing so.
    const bool covers_old =
        value_of(size, 0) >= value_of(old, 0) && !(names_in({size}).empty() && !names_in({old}).empty());
    size_of(name) = {{covers_old ? size : "max(" + old + ", " + size + ")"}};
    guess_.reasons[name] = "the kernel reaches that far";
  }

  void make_room(const Probe& found) {
    if (!scales(guess_)) {
      for (const auto& [name, bytes] : found.lacking) grow(name, std::to_string(elements_in(name, bytes)));
      return;
    }
    // Four points give a cubic, and the fifth confirms it.
    std::vector<std::uint64_t> sides{2 * smallest_side(guess_)};
    std::vector<Probe> probes{found};
    std::map<std::string, std::uint64_t> lacking = found.lacking;
    for (std::uint64_t multiple = 3; multiple <= 6; ++multiple) {
      sides.push_back(multiple * smallest_side(guess_));
      probes.push_back(probe(session_, guess_, sides.back()));
      lacking.insert(probes.back().lacking.begin(), probes.back().lacking.end());
    }
    for (const auto& [name, bytes] : lacking) {
      std::vector<std::uint64_t> sizes;
      sizes.reserve(probes.size());
      for (Probe& each : probes) sizes.push_back(elements_in(name, each.reached[name]));
      grow(name, spell_growth(fit_growth(sides, sizes), guess_.launch().global));
    }
  }

  bool fits_every_device() const {
    std::map<KernelParameter::Kind, double> bytes;
    for (const KernelParameter& parameter : guess_.kernel.parameters) {
      if (parameter.kind == KernelParameter::Kind::value || parameter.kind == KernelParameter::Kind::sampler)
        continue;
      const double own =
          value_of(product(size_of(parameter.name)), 0) * static_cast<double>(element_bytes(parameter.name));
      double& total = bytes[parameter.kind];
      total = parameter.kind == KernelParameter::Kind::constant ? std::max(total, own) : total + own;
    }
    return bytes[KernelParameter::Kind::global] + bytes[KernelParameter::Kind::image] <= most_global_bytes &&
           bytes[KernelParameter::Kind::constant] <= most_constant_bytes &&
           bytes[KernelParameter::Kind::local] <= most_local_bytes;
  }

  bool halve_launch() {
    const std::uint64_t unit = smallest_side(guess_);
    const auto side = static_cast<std::uint64_t>(problem_at(guess_, 0)[0].second) / 2 / unit * unit;
    if (guess_.size_is_given || !scales(guess_) || side < 2 * unit) return false;
    for (std::size_t d = 0; d < guess_.dimensions; ++d)
      guess_.experiment.problem[d].values = {{std::to_string(side)}};
    return true;
  }

  void shrink_launch() {
    const std::vector<Parameter> full = guess_.experiment.problem;
    while (!fits_every_device()) {
      if (halve_launch()) continue;
      guess_.experiment.problem = full;
      return;
    }
  }

  /// A kernel may have a limit of its own, such as a private array, that only a larger launch passes.
  Probe settle_at_full_size() {
    Probe found = probe(session_, guess_, 0);
    for (int round = 0; round < most_rounds && !found.lacking.empty(); ++round) {
      for (const auto& [name, bytes] : found.lacking)
        grow(name, std::to_string((guess_.experiment.find_buffer(name) != nullptr ? 2 : 1) *
                                  elements_in(name, bytes)));
      shrink_launch();
      found = probe(session_, guess_, 0);
    }
    while (found.faults >= Probe::grave && halve_launch()) found = probe(session_, guess_, 0);
    return found;
  }

  bool report(const Probe& found) {
    std::vector<std::string> guessed;
    for (const Argument& argument : guess_.launch().args) {
      const bool is_number =
          argument.kind == Argument::Kind::value && guess_.experiment.find_buffer(argument.name) == nullptr;
      if (guess_.given.contains(argument.name)) continue;
      if (is_number || has_role(guess_.kernel, argument.name, "indices")) guessed.push_back(argument.name);
    }
    if (found.faults < Probe::grave && found.lacking.empty()) {
      const bool may_be_guessed_wrongly = found.faults > 0 && !guessed.empty();
      guess_.findings.push_back("In a watched run this launch stayed in bounds and wrote its outputs" +
                                (found.faults > 0 ? ", but " + found.trouble : "") +
                                (may_be_guessed_wrongly
                                     ? ". It needs its host program's values for " + join(guessed, ", ") +
                                           " to tell whether that is the kernel's fault."
                                     : ". The values are still guesses."));
      return true;
    }
    const std::string trouble = found.faults >= Probe::grave
                                    ? found.trouble
                                    : "it runs past the end of " + found.lacking.begin()->first;
    guess_.findings.push_back(
        std::string(no_launch_works) + trouble + ". It needs its host program's " +
        (guessed.empty() ? "sizes and data." : "sizes, and values for " + join(guessed, ", ") + "."));
    return false;
  }

  const Session& session_;
  Guess& guess_;
  int changes_tried_ = 0;
};

}  // namespace

bool repair(const Session& session, Guess& guess) {
  return session.fleet.route(builtin_device) != nullptr && Repair(session, guess).run();
}

}  // namespace kl
