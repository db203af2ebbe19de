// The questions that choose between devices, compilers, flags, variants and tuning values.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/analysis/flag_effects.h"
#include "core/analysis/portability.h"
#include "core/formats/flag_catalogue.h"
#include "core/presentation/marks.h"
#include "core/presentation/sentences/answers.h"
#include "core/presentation/sentences/search_sentences.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::answers {
namespace {

constexpr Facets choice = facet::variant | facet::tuning | facet::flags | facet::units;
constexpr std::size_t most_devices = 8;
// Reordered arithmetic nearly always moves the error a little.
constexpr double notable_error_growth = 1.5;
// The time without specialisation has few samples, so a smaller gain may be noise.
constexpr double notable_gain_from_constants = 1.2;

// "1.25 ms ±0.8% (41.2 GFLOP/s; tiled, wg=64)".
std::string time_and_choice(const Analysis& analysis, std::size_t index, Facets facets) {
  std::vector<std::string> notes{describe_rate(analysis, index), cell_label(analysis, index, facets, ", ")};
  std::erase(notes, "");
  return describe(analysis.time(index)) + (notes.empty() ? "" : " (" + join(notes, "; ") + ")");
}

// How far the winner's answer is known to be right.
std::string vouch_for(const Analysis& analysis, std::size_t winner) {
  switch (analysis.mark(winner)) {
    case Mark::correct:
      return fmt::format("Its output matches {}.", reference_name(analysis.cell(winner).check));
    case Mark::reference:
      return "It is itself the reference.";
    case Mark::agrees:
      return "Its output agrees with other cells', but no reference checks it.";
    default:
      return "Its output is unchecked.";
  }
}

// What the first of the devices' `bests` owes to being compiled for its arguments' values, if that is much.
std::string credit_constants(const Analysis& analysis, const Cells& bests) {
  const std::size_t winner = bests.front();
  const auto unspecialised = [&](std::size_t index) {
    return std::max(analysis.cell(index).unspecialised_ns, analysis.time(index).median);
  };
  const double gain = unspecialised(winner) / analysis.time(winner).median;
  if (gain <= notable_gain_from_constants) return "";

  const std::size_t then_fastest = std::ranges::min(bests, {}, unspecialised);
  std::string outcome;
  if (then_fastest != winner) {
    outcome = fmt::format(", and {} would be fastest, at {}", analysis.cell(then_fastest).device,
                          format_time(unspecialised(then_fastest)));
  } else if (bests.size() > 1) {
    outcome = ", and would still be fastest";
  }
  return fmt::format(
      " It owes {} to treating its sizes and arguments as constants: without that it takes {}{}.",
      format_ratio(gain), format_time(unspecialised(winner)), outcome);
}

std::string quoted_flags(const Cell& cell) {
  return cell.flags.empty() ? "no flags" : cell.flags;
}

// Optimisation, fast maths or more threads on one side only.
void warn_if_unfair(const Analysis& analysis, std::size_t first, std::size_t second, Conclusions& out) {
  const Cell& a = analysis.cell(first);
  const Cell& b = analysis.cell(second);
  const FlagTraits a_traits = flag_traits(a.flags, a.is_baseline());
  const FlagTraits b_traits = flag_traits(b.flags, b.is_baseline());
  const auto name = [](const Cell& cell) {
    return cell.is_baseline() ? fmt::format("{} by {}", cell.variant, cell.device) : cell.device;
  };

  const auto one_sided = [&](bool a_has, bool b_has, std::string_view what) {
    if (a_has == b_has) return;
    out.warnings.push_back(
        fmt::format("Unfair: {} {} and {} does not.", name(a_has ? a : b), what, name(a_has ? b : a)));
  };
  one_sided(a_traits.optimised, b_traits.optimised, "has optimisation on");
  one_sided(a_traits.fast_maths, b_traits.fast_maths, "uses fast maths");

  const auto on_cpu = [&](std::size_t index) {
    const DeviceType type = analysis.device(index).type;
    return type == DeviceType::cpu || type == DeviceType::native;
  };
  if (on_cpu(first) && on_cpu(second) && analysis.device(first).machine == analysis.device(second).machine &&
      a.threads > 0 && b.threads > 0 && a.threads != b.threads) {
    out.warnings.push_back(fmt::format("Unfair: the thread counts differ, {} for {} and {} for {}.",
                                       a.threads, name(a), b.threads, name(b)));
  }
}

// Each device's best among `kernels` against the best of `baselines`.
void compare_with_native(const Analysis& analysis, const Cells& kernels, const Cells& baselines,
                         std::string_view opening, Conclusions& out) {
  const std::size_t best = *analysis.fastest(baselines);
  const Cell& native = analysis.cell(best);
  std::vector<std::string> parts;
  for (const std::size_t index : analysis.fastest_by(kernels, facet::device)) {
    parts.push_back(
        analysis.cell(index).device + " " +
        describe_against(analysis.compare(index, best), parts.empty() ? "the best native code" : ""));
    warn_if_unfair(analysis, index, best, out);
  }
  out.sentences.push_back(fmt::format("{}{}. That code is {} by {}, at {}.", opening, listed(parts),
                                      cell_label(analysis, best, facet::variant | facet::tuning, " "),
                                      trim(native.device + " " + native.flags),
                                      describe(analysis.time(best))));
}

std::string describe_effect(const Analysis& analysis, const FlagEffect& effect) {
  const std::string_view with = correctness(analysis, effect.cell);
  const std::string_view without = correctness(analysis, effect.baseline);
  if (!analysis.sound(effect.cell)) return fmt::format("{}{}", with, with == without ? " either way" : "");
  if (!effect.comparison) return fmt::format("no longer {}", without);
  const bool unexplained = effect.code_changed == false && effect.comparison->verdict != Verdict::identical;
  return describe(*effect.comparison) + (unexplained ? " though the code shown is unchanged" : "");
}

std::string describe_error_change(const Check& before, const Check& after) {
  if (before.against == Reference::none || after.against == Reference::none) return "";
  const auto [less, more] = std::minmax({before.max_absolute(), after.max_absolute()});
  if (more <= notable_error_growth * less) return "";
  return fmt::format("from {} to {} (relative {} to {}; {} to {} ulp)", format_number(before.max_absolute()),
                     format_number(after.max_absolute()), format_number(before.max_relative()),
                     format_number(after.max_relative()), format_value(before.max_ulp(), Unit::none),
                     format_value(after.max_ulp(), Unit::none));
}

bool driver_chose(const Analysis& analysis, std::size_t index) {
  const Cell& cell = analysis.cell(index);
  return std::ranges::any_of(cell.tuning, [&](const auto& entry) {
    return value_label(analysis, cell.experiment, entry.first, entry.second) == "auto";
  });
}

void name_compromise(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  const auto compromise = best_for_all(analysis, topic.problem);
  if (!compromise) return;
  const std::string name =
      cell_label(analysis, compromise->cells.front(),
                 analysis.varying(kernels_only(analysis, topic.problem)) & choice & ~facet::units, ", ");
  out.sentences.push_back(
      compromise->worst_slowdown == 1
          ? fmt::format("One choice is the best on every device: {}.", name)
          : fmt::format(
                "The best single choice for all devices is {}: at worst it takes {} the best time, on {}.",
                name, format_ratio(compromise->worst_slowdown),
                analysis.cell(compromise->worst_cell).device));
}

void name_winners(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  const auto is_main = [&](std::size_t index) {
    return analysis.cell(index).problem == analysis.cell(topic.problem.front()).problem;
  };
  for (const Winner& winner : find_winners(analysis, topic.experiment)) {
    if (is_main(winner.cell)) out.sentences.push_back(describe_winner(analysis, winner));
  }
  for (const Compromise& compromise : find_compromises(analysis, topic.experiment)) {
    if (is_main(compromise.cells.front())) out.sentences.push_back(describe_compromise(analysis, compromise));
  }
}

}  // namespace

void devices(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  const Cells bests = analysis.fastest_by(topic.problem, facet::device);
  const std::size_t best = bests.front();
  const std::string& device = analysis.cell(best).device;
  const std::string problem = cell_label(analysis, best, facet::problem);
  const std::string opening = problem.empty() ? "" : "At " + problem + ", ";
  Facets chosen = analysis.varying(analysis.matching(topic.problem, best, facet::device)) & choice;
  if (analysis.cell(best).is_baseline()) chosen |= facet::variant;
  const std::string result = time_and_choice(analysis, best, chosen);
  const std::string caveats = vouch_for(analysis, best) + credit_constants(analysis, bests);
  if (bests.size() == 1) {
    out.sentences.push_back(fmt::format("{}{} takes {}. {}", opening, device, result, caveats));
    return;
  }

  std::vector<std::string> level{device};
  std::vector<std::string> margins;
  for (std::size_t i = 1; i < std::min(bests.size(), most_devices); ++i) {
    const Cell& rival = analysis.cell(bests[i]);
    const Comparison comparison = analysis.compare(best, bests[i]);
    if (comparison.verdict != Verdict::faster) level.push_back(rival.device);
    if (comparison.verdict == Verdict::faster || i == 1)
      margins.push_back(describe_against(comparison, rival.device));
    if (margins.size() > 1 && margins.front().starts_with("is ") && margins.back().starts_with("is "))
      margins.back().erase(0, 3);

    // A rival that also ran with the winner's flags had its chance. Baselines are the native answer's
    // business.
    const Cells same_flags =
        analysis.matching(analysis.matching(topic.problem, bests[i], facet::device), best, facet::flags);
    if (!analysis.cell(best).is_baseline() && !rival.is_baseline()) {
      warn_if_unfair(analysis, best, analysis.fastest(same_flags).value_or(bests[i]), out);
    }
  }
  out.sentences.push_back(level.size() == 1
                              ? fmt::format("{}{} is fastest: {}. It {}. {}", opening, device, result,
                                            listed(margins, most_devices), caveats)
                              : fmt::format("{}there is no clear winner between {}. {} takes {}; it {}. {}",
                                            opening.empty() ? "Here " : opening, listed(level), device,
                                            result, listed(margins, most_devices), caveats));
}

void native(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  struct Sides {
    Cells kernels;
    Cells baselines;
    bool both() const { return !kernels.empty() && !baselines.empty(); }
  };
  struct Host {
    Sides all;
    Sides strict;
    Sides fast;  // With fast maths.
  };
  std::map<std::string, Host> hosts;
  for (const std::size_t index : topic.problem) {
    const Cell& cell = analysis.cell(index);
    const Device& device = analysis.device(index);
    if (!analysis.sound(index) || (!cell.is_baseline() && device.type != DeviceType::cpu)) continue;
    Host& host = hosts[device.machine];
    const bool fast_maths = flag_traits(cell.flags, cell.is_baseline()).fast_maths;
    for (Sides* sides : {&host.all, fast_maths ? &host.fast : &host.strict})
      (cell.is_baseline() ? sides->baselines : sides->kernels).push_back(index);
  }

  const auto compare = [&](const Sides& sides, std::string_view opening) {
    compare_with_native(analysis, sides.kernels, sides.baselines, opening, out);
  };
  for (const auto& [machine, host] : hosts) {
    const auto& [all, strict, fast] = host;
    if (!all.both()) continue;
    const bool any_fast = !fast.kernels.empty() || !fast.baselines.empty();
    if (strict.both()) compare(strict, any_fast ? "Without fast maths, " : "On the CPU, ");
    if (fast.both()) compare(fast, "With fast maths, ");
    if (!strict.both() && !fast.both()) compare(all, "On the CPU, ");
    if (strict.both() != fast.both())
      warn_if_unfair(analysis, *analysis.fastest(all.kernels), *analysis.fastest(all.baselines), out);

    const Cells ways = analysis.fastest_by(all.baselines, facet::variant);
    if (topic.question != Question::native || ways.size() < 2) continue;
    std::vector<std::string> parts;
    for (const std::size_t index : ways) {
      parts.push_back(
          fmt::format("{} {} ({})", analysis.cell(index).variant, format_time(analysis.time(index).median),
                      cell_label(analysis, index, facet::device | facet::tuning | facet::flags, ", ")));
    }
    out.sentences.push_back(fmt::format("The baselines' best times are {}.", listed(parts, 8)));
  }
}

void flags(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  const Cells kernels = kernels_only(analysis, topic.problem);

  // For each flag set and device, the effect on the launch that is fastest without it.
  std::vector<std::string> order;
  std::map<std::string, std::vector<FlagEffect>> by_flags;
  for (const FlagEffect& effect : leading_flag_effects(analysis, kernels)) {
    const Cell& cell = analysis.cell(effect.cell);
    auto& effects = by_flags[cell.flags];
    if (effects.empty()) order.push_back(cell.flags);
    const auto held = std::ranges::find(effects, cell.device,
                                        [&](const FlagEffect& e) { return analysis.cell(e.cell).device; });
    if (held == effects.end()) {
      effects.push_back(effect);
    } else if (analysis.fastest({held->baseline, effect.baseline}) == effect.baseline) {
      *held = effect;
    }
  }

  constexpr std::size_t most_flag_sets = 12;
  for (std::size_t i = 0; i < std::min(order.size(), most_flag_sets); ++i) {
    const auto& effects = by_flags[order[i]];
    std::vector<std::string> speeds;
    std::vector<std::string> errors;
    for (const FlagEffect& effect : effects) {
      const Cell& cell = analysis.cell(effect.cell);
      speeds.push_back(fmt::format("on {}, {}", cell.device, describe_effect(analysis, effect)));
      const std::string error = describe_error_change(analysis.cell(effect.baseline).check, cell.check);
      if (!error.empty()) errors.push_back(fmt::format("{} on {}", error, cell.device));
    }
    const Cell& baseline = analysis.cell(effects.front().baseline);
    std::string sentence =
        fmt::format("With {}{}: {}.", quoted_flags(analysis.cell(effects.front().cell)),
                    baseline.flags.empty() ? "" : " instead of " + baseline.flags, join(speeds, "; "));
    if (!errors.empty()) sentence += fmt::format(" The worst error goes {}.", listed(errors));
    out.sentences.push_back(std::move(sentence));
  }
}

void portability(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  if (topic.question == Question::tuning) return;
  const std::vector<VariantBest> ranked = variant_bests(analysis, topic.problem);
  const std::size_t before = out.sentences.size();
  for (auto first = ranked.begin(); first != ranked.end() && out.sentences.size() < before + most_devices;) {
    const auto last =
        std::find_if(first, ranked.end(), [&](const VariantBest& s) { return s.device_best != first->cell; });
    std::vector<std::string> others;
    for (auto other = first + 1; other != last; ++other) {
      others.push_back(analysis.cell(other->cell).variant + " " + describe_against(other->comparison));
    }
    if (!others.empty()) {
      const bool clear = first[1].comparison.verdict == Verdict::slower;
      out.sentences.push_back(fmt::format(
          "On {}, {} {}: {}.", analysis.cell(first->cell).device, analysis.cell(first->cell).variant,
          clear ? "is the best variant" : "is level with the next variant", listed(others)));
    }
    first = last;
  }
  if (out.sentences.size() > before && topic.question == Question::portability) name_compromise(topic, out);
}

void tuning(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  if (was_searched(analysis, topic.experiment)) return name_winners(topic, out);
  const std::size_t before = out.sentences.size();
  for (const Cells& device : analysis.group(kernels_only(analysis, topic.problem), facet::device)) {
    const auto best = analysis.fastest(device);
    if (!best || out.sentences.size() == before + most_devices) continue;
    const Cells rivals = analysis.matching(device, *best, facet::flags | facet::units);
    if (analysis.group(rivals, facet::variant | facet::tuning).size() ==
        analysis.group(rivals, facet::variant).size())
      continue;

    const Facets facets = analysis.varying(rivals);
    const Ranking ranking = *analysis.rank(rivals);
    std::string sentence =
        fmt::format("On {}, the best of {} choices is {}, at {}", analysis.cell(*best).device, rivals.size(),
                    cell_label(analysis, *best, facets, " "), describe(analysis.time(*best)));
    std::vector<std::string> ties;
    for (const std::size_t tie : ranking.ties) ties.push_back(cell_label(analysis, tie, facets, " "));
    if (!ties.empty()) sentence += ", tied with " + listed(ties, 3);

    const Cells sound = analysis.fastest_by(rivals, facet::all);
    if (sound.size() == 1) {
      out.sentences.push_back(sentence + ". None of the others can win.");
      continue;
    }
    const auto median_of = [&](std::size_t index) { return analysis.time(index).median; };
    const std::size_t worst = std::ranges::max(sound, {}, median_of);
    sentence +=
        fmt::format(". The worst takes {} as long", format_ratio(median_of(worst) / median_of(*best)));
    const auto automatic =
        std::ranges::find_if(sound, [&](std::size_t index) { return driver_chose(analysis, index); });
    if (automatic != sound.end() && *automatic != *best) {
      sentence += "; the driver's own local size " + describe_against(analysis.compare(*automatic, *best));
    }
    out.sentences.push_back(sentence + ".");
  }
  if (out.sentences.size() > before && topic.question != Question::portability) name_compromise(topic, out);
}

}  // namespace kl::answers
