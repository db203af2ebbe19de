#include "core/run/search/knobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/formats/source_tree.h"
#include "core/plan/sweep.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Words = std::initializer_list<std::string_view>;

enum class Role { none, size, factor, padding, option };

/// A knob leaves the answer alone, and only its name can promise that. The search finds out if it lied.
Role role_of(const std::string& name) {
  const std::string text = lower_case(name);
  const std::vector<std::string> words = split(text, '_');
  const auto holds = [&](Words pieces) {
    return std::ranges::any_of(pieces, [&](std::string_view piece) { return contains(text, piece); });
  };
  const auto has_word = [&](Words wanted) {
    return std::ranges::any_of(wanted, [&](std::string_view word) { return has(words, word); });
  };
  if (holds({"double", "fp64", "fp16", "half", "debug", "precision", "radius", "halo"}) ||
      has_word({"num", "max", "min", "count"}))
    return Role::none;
  if (has_word({"use", "enable", "algo", "algorithm", "method", "strategy", "variant"}) ||
      holds({"prefetch", "cache", "coalesc"}))
    return Role::option;
  if (holds({"pad"})) return Role::padding;
  if (holds({"unroll", "vec", "coars", "simd", "per_thread", "per_item", "per_work", "per_wi", "wpt"}) ||
      has_word({"vw", "vwm", "vwn", "ept", "ppt", "ilp", "items", "tm", "tn"}))
    return Role::factor;
  if (holds({"tile", "block", "group", "chunk", "local_size", "lsize", "threads"}) ||
      has_word({"wg", "wgs", "wgx", "wgy", "ts", "tsm", "tsn", "tsk", "bs", "bm", "bn", "bk", "bx", "by",
                "blk", "lws", "local"}))
    return Role::size;
  return Role::none;
}

std::vector<std::uint64_t> values_around(std::uint64_t value, Role role) {
  constexpr std::uint64_t widest_step = 8;
  constexpr std::uint64_t largest_factor = 16;
  if (role == Role::option && value <= 1) return {0, 1};
  if (role == Role::padding || value == 0) return {0, 1, 2, 4};
  const std::uint64_t least = role == Role::factor ? 1 : value / widest_step;
  const std::uint64_t most = role == Role::factor ? std::max(largest_factor, 2 * value) : value * widest_step;
  std::vector<std::uint64_t> values;
  for (std::uint64_t power = 1; power <= most; power *= 2) {
    if (power >= least) values.push_back(power);
  }
  return values;
}

std::optional<std::uint64_t> whole_number(const std::string& text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text ? std::optional(number) : std::nullopt;
}

class Finder {
public:
  Finder(Proposal& proposal, const std::vector<std::string>& settled)
      : experiment_(proposal.experiment),
        notes_(proposal.notes),
        lifted_(proposal.lifted_defines),
        settled_(settled) {}

  void widen_parameters() {
    for (Parameter& parameter : experiment_.tuning) {
      const auto uses_it = [&](const Variant& variant) {
        return has(tuning_used(experiment_, variant), parameter.name);
      };
      if (std::ranges::none_of(experiment_.variants, uses_it)) continue;
      const std::optional<std::uint64_t> value = whole_number(parameter.values.front().text);
      const Role role = role_of(parameter.name);
      // Any name will do if a person called it tuning, but a lone 0 may be a local size that is left to the
      // driver.
      const bool is_open = parameter.values.size() == 1 && value &&
                           (role != Role::none || (*value > 0 && experiment_.assumptions.empty())) &&
                           !has(settled_, parameter.name);
      if (is_open)
        parameter =
            starting_at(parameter.name, *value,
                        values_around(*value, *value == 0 && role == Role::size ? Role::factor : role));
      if (is_open)
        notes_.push_back(fmt::format("{} starts at {}.", parameter.name, describe_values(parameter)));
      if (value && parameter.values.size() > 1)
        knobs.push_back({parameter.name, *value, role == Role::size, role == Role::factor});
    }
  }

  void tune_defines() {
    for (NamedExpression& define : experiment_.defines) {
      const std::optional<std::uint64_t> value = whole_number(define.value.text);
      if (!value || !define.texts.empty() || !is_knob(define.name) || !is_mentioned(define.name)) continue;
      // A baseline gets no macro that is tuned for kernels.
      for (Baseline& baseline : experiment_.baselines) {
        if (find_named(baseline.defines, define.name) == nullptr) baseline.defines.push_back(define);
      }
      add(define.name, *value,
          define.is_switch ? std::vector<std::uint64_t>{0, 1} : values_around(*value, role_of(define.name)));
      define.value = {define.name};
    }
  }

  /// One that the source tests or gives a default.
  void tune_open_macro(const MacroUse& macro) {
    const std::optional<std::uint64_t> value = macro.tested ? 0 : whole_number(macro.value);
    if (!value || macro.use == MacroKind::fixed || !is_knob(macro.name) || is_defined(macro.name)) return;
    std::vector<std::uint64_t> values;
    for (const std::string& text : macro.compared) {
      if (const std::optional<std::uint64_t> number = whole_number(text)) values.push_back(*number);
    }
    const Role role = role_of(macro.name);
    if (macro.tested && values.empty()) values = {1};
    if (values.empty() || (!macro.tested && role != Role::option))
      std::ranges::copy(values_around(*value, role), std::back_inserter(values));
    add(macro.name, *value, values);
    experiment_.defines.push_back(
        {.name = macro.name, .value = {macro.name}, .is_switch = macro.use == MacroKind::toggle});
  }

  /// One that the source defines whatever the options say. Its line becomes a comment in the experiment's
  /// copy.
  void tune_constant(const MacroUse& macro) {
    const std::optional<std::uint64_t> value = whole_number(macro.value);
    const auto file = experiment_.files.find(file_key(macro.file));
    if (!value || !is_knob(macro.name) || is_defined(macro.name) || file == experiment_.files.end()) return;
    std::vector<std::string> lines = split(file->second, '\n');
    if (macro.line < 1 || macro.line > std::ssize(lines)) return;
    std::string& line = lines[macro.line - 1];
    const bool stands_alone = trim(line).starts_with('#') && contains_word(line, macro.name) &&
                              !line.ends_with('\\') && contains(line, "/*") == contains(line, "*/");
    if (!stands_alone) return;
    line.insert(0, "// ");
    file->second = join(lines, "\n");
    add(macro.name, *value, values_around(*value, role_of(macro.name)));
    lifted_.push_back(fmt::format("{}:{}", file->first, macro.line));
    notes_.back() +=
        fmt::format(" To use the winner, change its #define at {}, or put that inside #ifndef {}.",
                    lifted_.back(), macro.name);
    experiment_.defines.push_back({macro.name, {macro.name}});
  }

  std::vector<Knob> knobs;

private:
  bool is_knob(const std::string& name) const {
    return role_of(name) != Role::none && !has(settled_, name) &&
           find_named(experiment_.tuning, name) == nullptr &&
           find_named(experiment_.problem, name) == nullptr && experiment_.find_buffer(name) == nullptr;
  }

  /// A program may give all its kernels the same macros.
  bool is_mentioned(const std::string& name) const {
    return std::ranges::any_of(experiment_.files,
                               [&](const auto& file) { return contains_word(file.second, name); });
  }

  bool is_defined(const std::string& name) const {
    return std::ranges::any_of(experiment_.variants, [&](const Variant& variant) {
      const std::vector<NamedExpression> defines = defines_of(experiment_, variant);
      return find_named(defines, name) != nullptr;
    });
  }

  void add(const std::string& name, std::uint64_t value, const std::vector<std::uint64_t>& others) {
    const Parameter& parameter = experiment_.tuning.emplace_back(starting_at(name, value, others));
    notes_.push_back(fmt::format("The macro {} starts at {}.", name, describe_values(parameter)));
    knobs.push_back({name, value, role_of(name) == Role::size, role_of(name) == Role::factor});
  }

  Experiment& experiment_;
  std::vector<std::string>& notes_;
  std::vector<std::string>& lifted_;
  const std::vector<std::string>& settled_;
};

}  // namespace

std::vector<Knob> propose_knobs(Proposal& proposal, const Outline& outline,
                                const std::vector<std::string>& settled) {
  Finder finder(proposal, settled);
  finder.widen_parameters();
  finder.tune_defines();
  for (const MacroUse& macro : outline.macros) finder.tune_open_macro(macro);
  for (const MacroUse& constant : outline.constants) finder.tune_constant(constant);
  return std::move(finder.knobs);
}

Parameter starting_at(const std::string& name, std::uint64_t first,
                      const std::vector<std::uint64_t>& others) {
  Parameter parameter{name, {{std::to_string(first)}}};
  for (const std::uint64_t value : std::set(others.begin(), others.end())) {
    if (value != first) parameter.values.push_back({std::to_string(value)});
  }
  return parameter;
}

std::string describe_values(const Parameter& parameter, const std::string& zero) {
  constexpr std::size_t most_listed = 14;
  std::vector<std::string> texts;
  texts.reserve(parameter.values.size());
  for (const Expression& value : parameter.values) texts.push_back(value.text == "0" ? zero : value.text);
  if (texts.size() == 1) return texts.front();
  if (texts.size() > most_listed)
    return fmt::format("{}, and may take {} other values", texts.front(), texts.size() - 1);
  return fmt::format("{}, and may be {}", texts.front(), fmt::join(texts.begin() + 1, texts.end(), ", "));
}

}  // namespace kl
