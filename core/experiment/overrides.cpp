#include "core/experiment/overrides.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "core/data/data_file.h"
#include "core/experiment/expression.h"
#include "core/experiment/macros.h"
#include "core/experiment/types.h"
#include "core/experiment/validate.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

/// Splits at the commas outside brackets.
std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (const char c : text) {
    depth += (c == '(') - (c == ')');
    if (c == ',' && depth == 0) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  for (std::string& piece : pieces) {
    piece = std::string(trim(piece));
    if (piece.empty()) throw Error("'" + valid_utf8(text) + "' lacks a value");
  }
  return pieces;
}

/// Whether the pieces are likelier one number in groups of three digits: 1,000 or 65,536, but not 64,128.
bool looks_grouped(const std::vector<std::string>& pieces) {
  if (pieces.size() < 2 || pieces.size() > 6 || pieces[0].size() > 3 || pieces[0].starts_with('0') ||
      !std::ranges::all_of(pieces, is_digits))
    return false;
  if (!std::all_of(pieces.begin() + 1, pieces.end(),
                   [](const std::string& piece) { return piece.size() == 3; }))
    return false;
  return std::ranges::any_of(pieces, [](const std::string& piece) { return piece[0] == '0'; }) ||
         std::has_single_bit(std::stoull(join(pieces, "")));
}

void refuse_ambiguity(std::string_view text, const std::vector<std::string>& pieces,
                      const std::string& as_several) {
  if (looks_grouped(pieces)) {
    throw Error("'" + std::string(text) + "' could be one number or several; write " + join(pieces, "") +
                " or " + as_several);
  }
  for (const std::string& piece : pieces) {
    const std::size_t unit = piece.find_first_not_of("0123456789. ");
    if (unit != 0 && unit != std::string::npos && contains("kKmMgG", piece.substr(unit, 1))) {
      throw Error("'" + valid_utf8(piece) +
                  "' could count in thousands or in 1024s; write it as 1e6 or 2^20");
    }
  }
}

Expression typed(std::string text) {
  Expression expression{text == "auto" ? "0" : std::move(text)};
  names_in(expression);
  return expression;
}

std::vector<Expression> typed(const std::vector<std::string>& texts) {
  std::vector<Expression> expressions;
  expressions.reserve(texts.size());
  for (const std::string& text : texts) expressions.push_back(typed(text));
  return expressions;
}

/// Runs `action`, and names the option in any Error that has no place of its own.
void for_option(const std::string& option, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (!error.location().file.empty()) throw;
    throw Error({}, valid_utf8(option), error.message());
  }
}

void for_each_launch(std::vector<Step>& steps, const std::function<void(Step&)>& visit) {
  for (Step& step : steps) {
    if (step.kind == Step::Kind::launch) visit(step);
    for_each_launch(step.steps, visit);
  }
}

void for_each_launch(Experiment& experiment, const std::function<void(Step&)>& visit) {
  for (Variant& variant : experiment.variants) for_each_launch(variant.steps, visit);
}

std::vector<Argument*> arguments_named(Experiment& experiment, const std::string& name) {
  std::vector<Argument*> found;
  for_each_launch(experiment, [&](Step& step) {
    if (Argument* argument = find_named(step.args, name)) found.push_back(argument);
  });
  return found;
}

Parameter* find_parameter(Experiment& experiment, const std::string& name) {
  Parameter* parameter = find_named(experiment.problem, name);
  return parameter != nullptr ? parameter : find_named(experiment.tuning, name);
}

[[noreturn]] void unknown_name(Experiment& experiment, const std::string& name) {
  std::vector<std::string> known = names_of(experiment.problem);
  const auto add = [&](const auto& items) {
    for (const auto& item : items) {
      if (!item.name.empty() && !has(known, item.name)) known.push_back(item.name);
    }
  };
  add(experiment.tuning);
  add(experiment.buffers);
  for_each_launch(experiment, [&](Step& step) { add(step.args); });
  throw Error(experiment.name + " has nothing called '" + valid_utf8(name) + "'" + suggestion(name, known));
}

void set_compute_units(Measure& measure, const std::string& text) {
  measure.sweep_compute_units = text == "sweep";
  measure.compute_units.clear();
  if (text == "sweep" || text == "all") return;
  for (const Expression& value : parse_sweep(text)) {
    measure.compute_units.push_back(
        static_cast<int>(std::min<std::uint64_t>(evaluate_size(value, {}), 65536)));
  }
}

void apply_set(Experiment& experiment, const std::string& name, const std::string& text) {
  if (name == "compute_units") return set_compute_units(experiment.measure, text);
  if (const NamedExpression* macro = find_named(experiment.defines, name);
      macro != nullptr && !macro->texts.empty())
    return set_macro(experiment, name, text);
  if (Parameter* parameter = find_parameter(experiment, name)) {
    parameter->values = parse_sweep(text);
    return;
  }
  if (experiment.find_buffer(name) != nullptr)
    throw Error("'" + name + "' is a buffer; give its count and fill with --arg");
  // A scalar argument can be swept as a part of the problem, and a macro of the source as tuning.
  if (const std::vector<Argument*> arguments = arguments_named(experiment, name); !arguments.empty()) {
    for (Argument* argument : arguments) argument->values = {{name}};
    (arguments[0]->kind == Argument::Kind::local ? experiment.tuning : experiment.problem)
        .push_back({name, parse_sweep(text)});
    return;
  }
  if (!could_be_macro(experiment, name) && find_named(experiment.defines, name) == nullptr)
    unknown_name(experiment, name);
  set_macro(experiment, name, text);
}

/// Whether it is arithmetic over the experiment's parameters, as "1.0f" and "float" are not.
bool is_arithmetic(Experiment& experiment, const std::string& text) {
  if (text == "auto" || contains(text, "..")) return true;
  try {
    return std::ranges::all_of(names_in({text}), [&](const std::string& name) {
      return find_parameter(experiment, name) != nullptr;
    });
  } catch (const Error&) {
    // "4k" is refused as ambiguous where numbers are read.
    return is_digit(text[0]) && contains("kKmMgG", text.substr(text.size() - 1));
  }
}

std::optional<Fill> parse_fill(const std::string& text) {
  if (text == "zero" || text == "zeros") return Fill{};
  if (text == "random") return Fill{Fill::Kind::random, {{"0"}, {"1"}}};
  if (text == "counting") return Fill{Fill::Kind::counting, {{"0"}, {"1"}}};
  const auto from_file = [](const std::string& path) {
    return Fill{.kind = Fill::Kind::file, .file = std::filesystem::absolute(path).string()};
  };
  if (is_data_file_name(text)) return from_file(text);
  const std::size_t open = text.find('(');
  if (open == std::string::npos || !text.ends_with(')')) return std::nullopt;
  const std::string kind = text.substr(0, open);
  const std::string inside = text.substr(open + 1, text.size() - open - 2);
  if (kind == "file" && !inside.empty()) return from_file(inside);
  if (kind == "value" || kind == "expression")
    return Fill{kind == "value" ? Fill::Kind::constant : Fill::Kind::expression, {typed(inside)}};
  if (kind != "random" && kind != "counting") return std::nullopt;
  const std::vector<Expression> values = typed(split_list(inside));
  if (values.size() != 2)
    throw Error(kind == "random" ? "expected random(LOW,HIGH)" : "expected counting(START,STEP)");
  return Fill{kind == "random" ? Fill::Kind::random : Fill::Kind::counting, values};
}

/// In an experiment that a person wrote, the launch follows the parameters that size the buffer, so the file
/// sets those. Any other size there stays, and must fit the file.
void size_by_file(Experiment& experiment, Buffer& buffer, std::vector<Expression> shape,
                  const Overrides& overrides) {
  if (!experiment.assumptions.empty()) {
    buffer.shape = std::move(shape);
    return;
  }
  if (buffer.shape.size() == 1) {
    std::uint64_t count = 1;
    for (const Expression& extent : shape) count *= evaluate_size(extent, {});
    shape = {{std::to_string(count)}};
  }
  // A picture's colours may lie side by side.
  if (shape.size() == 2 && buffer.shape.size() == 3 && has(std::array{"3", "4"}, buffer.shape[0].text))
    shape.insert(shape.begin(), buffer.shape[0]);
  for (std::size_t i = 0; i < shape.size() && shape.size() == buffer.shape.size(); ++i) {
    Parameter* parameter = find_named(experiment.problem, buffer.shape[i].text);
    const auto sets_it = [&](const std::string& text) {
      return split_assignment(text).first == buffer.shape[i].text;
    };
    if (parameter != nullptr && std::ranges::none_of(overrides.sets, sets_it)) parameter->values = {shape[i]};
  }
}

void apply_argument(Experiment& experiment, const std::string& name, const std::string& text,
                    const Overrides& overrides) {
  if (Buffer* buffer = find_named(experiment.buffers, name)) {
    const BufferOverride change = parse_buffer_override(text);
    const std::vector<Expression> shape = shape_given(change, resolve_type(experiment.structs, buffer->type));
    if (!change.shape.empty()) {
      buffer->shape = change.shape;
    } else if (!shape.empty()) {
      size_by_file(experiment, *buffer, shape, overrides);
    }
    if (change.fill) buffer->fill = *change.fill;
    return;
  }
  const std::vector<std::string> pieces = split_list(text);
  const std::vector<Argument*> arguments = arguments_named(experiment, name);
  // In a guessed launch, a size's parameter is the launch's own extent, which the kernel's argument may
  // differ from.
  Parameter* parameter =
      experiment.assumptions.empty() || arguments.empty() ? find_parameter(experiment, name) : nullptr;
  if (parameter != nullptr && pieces.size() > 1)
    throw Error("expected one value, with a decimal point; sweep several with --set");
  if (parameter != nullptr) {
    parameter->values = typed(pieces);
    return;
  }
  if (arguments.empty()) unknown_name(experiment, name);
  for (Argument* argument : arguments) {
    if (argument->kind == Argument::Kind::sampler)
      throw Error("a sampler is set in an experiment file; --save-experiment writes one");
    if (argument->kind == Argument::Kind::local && pieces.size() > 1)
      throw Error("expected the bytes of local memory");
    argument->values = typed(pieces);
  }
}

void apply_local(Experiment& experiment, const std::vector<std::string>& texts) {
  std::vector<std::vector<Expression>> sizes;
  sizes.reserve(texts.size());
  for (const std::string& text : texts) sizes.push_back(parse_extents(text));
  std::vector<Expression> local = sizes[0];
  if (sizes.size() > 1) local = sweep_local_sizes(experiment, sizes);
  for_each_launch(experiment, [&](Step& step) {
    // Where the local size is a parameter, local memory and macros follow that parameter.
    const bool named = sizes.size() == 1 && step.local.size() == local.size() &&
                       std::ranges::all_of(step.local, [&](const Expression& extent) {
                         return find_named(experiment.tuning, extent.text) != nullptr;
                       });
    const std::vector<Expression> old = std::exchange(step.local, local);
    for (std::size_t i = 0; named && i < old.size(); ++i) {
      if (evaluate(local[i], {}) > 0) find_named(experiment.tuning, old[i].text)->values = {local[i]};
    }
  });
}

void keep_variants(Experiment& experiment, const std::vector<std::string>& names, const std::string& kernel) {
  std::vector<std::string> known = names_of(experiment.variants);
  for (const Baseline& baseline : experiment.baselines) known.push_back(baseline.name);
  for (const std::string& name : names) {
    if (!has(known, name))
      throw Error({}, "--variant",
                  experiment.name + " has no variant '" + valid_utf8(name) + "'" + suggestion(name, known));
  }
  const auto dropped = [&](const std::string& name) { return !names.empty() && !has(names, name); };
  std::vector<std::string> kernels;
  std::erase_if(experiment.variants, [&](Variant& variant) {
    bool launches = kernel.empty();
    for_each_launch(variant.steps, [&](Step& step) {
      launches = launches || step.kernel == kernel;
      if (!has(kernels, step.kernel)) kernels.push_back(step.kernel);
    });
    return !launches || dropped(variant.name);
  });
  if (!kernel.empty() && !has(kernels, kernel)) {
    throw Error(
        {}, "--kernel",
        experiment.name + " launches no kernel '" + valid_utf8(kernel) + "'" + suggestion(kernel, kernels));
  }
  // Baselines stay, untimed, since one may be the reference.
  for (Baseline& baseline : experiment.baselines)
    baseline.timed = baseline.timed && kernel.empty() && !dropped(baseline.name);
}

}  // namespace

void set_flags(Experiment& experiment, const std::vector<std::string>& texts) {
  if (texts.empty()) return;
  const std::vector<FlagSet> old = std::exchange(experiment.flags, {});
  for (const std::string& typed_flags : texts) {
    const std::string options = valid_utf8(trim(typed_flags));
    if (std::ranges::count(experiment.flags, options, &FlagSet::options) > 0) continue;
    const auto same = std::ranges::find(old, options, &FlagSet::options);
    std::string name = same != old.end() ? same->name : options.empty() ? "default" : options;
    while (find_named(experiment.flags, name) != nullptr) name += "'";
    experiment.flags.push_back({name, options, {}});
  }
}

void set_macro(Experiment& experiment, const std::string& name, const std::string& values) {
  const std::vector<std::string> texts = values.empty() ? std::vector{values} : split_list(values);
  const NamedExpression* old = find_named(experiment.defines, name);
  NamedExpression macro{.name = name, .value = {name}, .is_switch = old != nullptr && old->is_switch};
  std::erase_if(experiment.tuning, [&](const Parameter& parameter) { return parameter.name == name; });
  if (!values.empty() &&
      std::ranges::all_of(texts, [&](const std::string& text) { return is_arithmetic(experiment, text); })) {
    experiment.tuning.push_back({name, parse_sweep(values)});
  } else if (texts.size() == 1) {
    macro = {.name = name, .texts = texts};
  } else {
    macro = {.name = name, .value = {name}, .texts = texts};
    experiment.tuning.push_back({name, parse_sweep("0.." + std::to_string(texts.size() - 1))});
  }
  define_macro(experiment, std::move(macro));
}

bool could_be_macro(const Experiment& experiment, const std::string& name) {
  return is_identifier(name) && lower_case(name) != name &&
         std::ranges::any_of(experiment.files,
                             [&](const auto& file) { return contains_word(file.second, name); });
}

std::pair<std::string, std::string> split_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty())
    throw Error("expected NAME=VALUE, not '" + valid_utf8(text) + "'");
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

BufferOverride parse_buffer_override(const std::string& text) {
  const std::size_t colon = text.find(':');
  const bool has_count =
      colon != std::string::npos && colon < text.find_first_of("?/") && !parse_fill(text.substr(0, colon)) &&
      std::ranges::count(text.substr(0, colon), '(') == std::ranges::count(text.substr(0, colon), ')');
  if (!has_count) {
    if (std::optional<Fill> fill = parse_fill(text)) return {{}, fill};
    return {parse_extents(text), std::nullopt};
  }
  const std::string rest(trim(text.substr(colon + 1)));
  std::optional<Fill> fill = parse_fill(rest);
  if (!fill && rest.find_first_of("0123456789-.") != 0) {
    throw Error(
        "unknown fill '" + valid_utf8(rest) +
        "'; expected a number, zero, random(LOW,HIGH), counting(START,STEP), expression(TEXT) or file(PATH)");
  }
  return {parse_extents(text.substr(0, colon)), fill ? fill : Fill{Fill::Kind::constant, {typed(rest)}}};
}

std::vector<Expression> shape_of_data(const std::filesystem::path& path, const ElementType& type) {
  std::vector<Expression> shape;
  for (const std::uint64_t extent : data_file_shape(path, type)) shape.push_back({std::to_string(extent)});
  return shape;
}

std::vector<Expression> shape_given(const BufferOverride& change, const ElementType& type) {
  const bool is_file = change.fill && change.fill->kind == Fill::Kind::file;
  return change.shape.empty() && is_file ? shape_of_data(change.fill->file, type) : change.shape;
}

std::vector<Expression> sweep_local_sizes(Experiment& experiment,
                                          const std::vector<std::vector<Expression>>& sizes) {
  const std::size_t dimensions = std::ranges::max(sizes, {}, &std::vector<Expression>::size).size();
  std::vector<Expression> local;
  std::vector<std::vector<std::string>> tests(sizes.size());
  for (std::size_t d = 0; d < dimensions; ++d) {
    Parameter parameter{dimensions == 1 ? "local" : std::string("local_") + "xyz" [d], {}};
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i].size() != dimensions && sizes[i][0].text != "0")
        throw Error("the local sizes differ in their number of extents");
      parameter.values.push_back(sizes[i][std::min(d, sizes[i].size() - 1)]);
      tests[i].push_back(parameter.name + " == (" + parameter.values.back().text + ")");
    }
    local.push_back({parameter.name});
    std::erase_if(experiment.tuning, [&](const Parameter& old) { return old.name == parameter.name; });
    experiment.tuning.push_back(std::move(parameter));
  }
  std::vector<std::string> choices;
  choices.reserve(tests.size());
  for (const auto& test : tests) choices.push_back(join(test, " && "));
  if (dimensions > 1) experiment.constraints.push_back({join(choices, " || ")});
  return local;
}

std::vector<Expression> parse_extents(std::string_view text) {
  std::string list(trim(text));
  for (std::size_t at = 0; (at = list.find("×")) != std::string::npos;)
    list.replace(at, std::string_view("×").size(), "x");
  const bool has_commas = split_list(list).size() > 1;
  for (std::size_t at = 1; at + 1 < list.size(); ++at) {
    if (list[at] != 'x' && list[at] != 'X') continue;
    const std::string_view before = trim(std::string_view(list).substr(0, at));
    const std::string_view after = trim(std::string_view(list).substr(at + 1));
    const bool hexadecimal =
        before.ends_with('0') && (before.size() == 1 || !is_word_character(before[before.size() - 2]));
    if (!is_digit(before.back()) || after.empty() || !is_digit(after[0]) || hexadecimal) continue;
    if (has_commas)
      throw Error("'" + valid_utf8(text) +
                  "' mixes commas and x; write extents as 1024x1024, without thousands separators");
    list[at] = ',';
  }
  const std::vector<std::string> pieces = split_list(list);
  refuse_ambiguity(text, has_commas ? pieces : std::vector<std::string>{}, join(pieces, "x"));
  for (const std::string& piece : pieces) {
    refuse_ambiguity(text, {piece}, "");
    if (looks_grouped(split(piece, '.')))
      throw Error("'" + piece + "' could be a fraction or have a thousands separator; write " +
                  join(split(piece, '.'), ""));
  }
  if (pieces.size() > 3)
    throw Error("'" + valid_utf8(text) + "' has " + std::to_string(pieces.size()) +
                " extents; the most is 3");
  return typed(pieces);
}

std::vector<Expression> parse_sweep(std::string_view text) {
  const std::vector<std::string> pieces = split_list(text);
  // A space after the comma says that a list is meant.
  refuse_ambiguity(text, contains(text, ", ") ? std::vector<std::string>{} : pieces,
                   "'" + join(pieces, ", ") + "'");
  std::vector<Expression> values;
  for (const std::string& piece : pieces) {
    const std::size_t dots = piece.find("..");
    if (dots == std::string::npos) {
      values.push_back(typed(piece));
      continue;
    }
    const std::string rest = piece.substr(dots + 2);
    const std::size_t sign = rest.find_last_of("+*");
    const bool strided = sign != std::string::npos && rest.find(')', sign) == std::string::npos;
    const std::vector<Expression> range =
        range_values({piece.substr(0, dots)}, {strided ? rest.substr(0, sign) : rest},
                     {strided ? rest.substr(sign + 1) : "1"}, strided && rest[sign] == '*');
    values.insert(values.end(), range.begin(), range.end());
  }
  return values;
}

void apply_overrides(Experiment& experiment, const Overrides& overrides) {
  set_flags(experiment, overrides.flags);
  add_host_options(experiment, overrides.options);
  keep_variants(experiment, overrides.variants, overrides.kernel);
  if (!overrides.local.empty()) for_option("--local", [&] { apply_local(experiment, overrides.local); });
  if (!overrides.global.empty()) {
    for_option("--global", [&] {
      for_each_launch(experiment, [&](Step& step) { step.global = parse_extents(overrides.global); });
    });
  }
  for (const std::string& text : overrides.sets) {
    for_option("--set " + text, [&] {
      const auto [name, value] = split_assignment(text);
      apply_set(experiment, name, value);
    });
  }
  for (const std::string& text : overrides.args) {
    for_option("--arg " + text, [&] {
      const auto [name, value] = split_assignment(text);
      apply_argument(experiment, name, value, overrides);
    });
  }
  validate(experiment);
}

}  // namespace kl
