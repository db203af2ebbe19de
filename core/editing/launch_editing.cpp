#include "core/editing/launch_editing.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/editing/macro_editing.h"
#include "core/experiment/overrides.h"
#include "core/model/element_type.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Kind = TomlDocument::Kind;

std::string toml_list(const std::vector<std::string>& items, bool always) {
  return items.size() == 1 && !always ? items.front() : "[" + join(items, ", ") + "]";
}

// The product of a launch's global or local extents, as an expression.
std::string work_items(const TomlDocument& document, const TomlPath& path) {
  std::vector<std::string> extents = split_list(field_text(document, path, Spelling::list));
  for (std::string& extent : extents) {
    if (extent.find_first_of(" +-/?") != std::string::npos) extent = fmt::format("({})", extent);
  }
  return join(extents, " * ");
}

bool is_defined(const TomlDocument& document, const std::string& name) {
  return std::ranges::any_of(std::array{"buffers", "images", "problem", "tuning"}, [&](const char* table) {
    return document.kind({table, name}) != Kind::missing;
  });
}

// A value for the parameter, after adding the buffer or image that it names.
std::string guess_argument(TomlDocument& document, const TomlPath& launch, const KernelParameter& parameter) {
  const std::string items = work_items(document, launch / "global");
  const std::optional<ElementType> type = builtin_type(parameter.type);
  const bool real = type && is_float(type->components.front().scalar);
  switch (parameter.kind) {
    case KernelParameter::Kind::sampler:
      return "{ sampler = { filter = \"nearest\" } }";
    case KernelParameter::Kind::local: {
      const std::string group = work_items(document, launch / "local");
      return fmt::format("{{ local_bytes = {} }}", toml_string(fmt::format("{} * {}", type ? type->size : 16,
                                                                           group.empty() ? "1024" : group)));
    }
    case KernelParameter::Kind::value:
      if (is_defined(document, parameter.name)) return toml_string(parameter.name);
      return real ? "1.0" : "1";
    default:
      break;
  }
  if (is_defined(document, parameter.name)) return toml_string(parameter.name);
  if (parameter.kind == KernelParameter::Kind::image) {
    document.set({"images", parameter.name},
                 fmt::format("{{ shape = {}, random = [0, 1] }}", document.get(launch / "global")));
  } else {
    document.set({"buffers", parameter.name},
                 fmt::format("{{ type = {}, count = {}{} }}", toml_string(parameter.type), toml_value(items),
                             !parameter.read_only ? ""
                             : real               ? ", random = [0, 1]"
                                                  : ", random = [0, 100]"));
  }
  return toml_string(parameter.name);
}

}  // namespace

std::string field_text(const TomlDocument& document, const TomlPath& path, Spelling spelling) {
  if (spelling == Spelling::macro && document.kind(path) == Kind::table) return document.get(path / "text");
  if (spelling == Spelling::sweep && document.kind(path) == Kind::table) {
    const std::string factor = document.get(path / "factor"), step = document.get(path / "step");
    return document.get(path / "from") + ".." + document.get(path / "to") +
           (!factor.empty() ? "*" + factor
            : !step.empty() ? "+" + step
                            : "");
  }
  if (document.kind(path) != Kind::array) return document.get(path);
  std::vector<std::string> items;
  items.reserve(static_cast<size_t>(document.size(path)));
  for (int i = 0; i < document.size(path); ++i) items.push_back(document.get(path / i));
  return join(items, ", ");
}

void set_field(TomlDocument& document, const TomlPath& path, Spelling spelling, std::string_view typed) {
  typed = trim(typed);
  if (typed.empty() && spelling != Spelling::options) {
    if (std::holds_alternative<int>(path.back())) throw Error("this needs a value");
    document.erase(path);
    return;
  }
  if (spelling == Spelling::macro)
    return set_macro_value(document, std::get<std::string>(path.back()), typed);
  std::vector<std::string> items;
  if (spelling == Spelling::text || spelling == Spelling::options) {
    items = {toml_string(typed)};
  } else if (spelling == Spelling::extents || spelling == Spelling::sweep) {
    for (const Expression& item : spelling == Spelling::sweep ? parse_sweep(typed) : parse_extents(typed)) {
      items.push_back(toml_value(item.text));
    }
  } else {
    for (const std::string& item : split_list(typed)) {
      items.push_back(spelling == Spelling::words ? toml_string(item) : toml_value(item));
    }
  }
  document.set(path, toml_list(items, spelling == Spelling::list || spelling == Spelling::extents ||
                                          spelling == Spelling::words));
}

std::string dotted_key(const TomlPath& path) {
  std::vector<std::string> keys;
  for (const auto& step : path) {
    if (const auto* key = std::get_if<std::string>(&step)) keys.push_back(*key);
  }
  return join(keys, ".");
}

std::string unused_name(std::string_view stem, const std::vector<std::string>& taken) {
  std::string name(stem);
  for (int number = 2; std::ranges::count(taken, name) > 0; ++number)
    name = fmt::format("{}{}", stem, number);
  return name;
}

std::vector<TomlPath> launches_in(const TomlDocument& document, const TomlPath& variant) {
  if (document.kind(variant / "kernel") != Kind::missing) return {variant};
  std::vector<TomlPath> launches;
  for (int i = 0; i < document.size(variant / "steps"); ++i) {
    std::ranges::copy(launches_in(document, variant / "steps" / i), std::back_inserter(launches));
  }
  return launches;
}

TomlPath argument_path(const TomlDocument& document, const TomlPath& launch, const KernelSignature& kernel,
                       size_t parameter) {
  if (document.kind(launch / "args") == Kind::array) return launch / "args" / static_cast<int>(parameter);
  return launch / "args" / kernel.parameters[parameter].name;
}

ArgumentMismatch argument_mismatch(const TomlDocument& document, const TomlPath& launch,
                                   const KernelSignature& kernel) {
  ArgumentMismatch mismatch;
  const bool in_order = document.kind(launch / "args") == Kind::array;
  std::vector<std::string> counters;
  for (TomlPath step = launch; !step.empty(); step.pop_back())
    counters.push_back(document.get(step / "counter"));
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::string& name = kernel.parameters[i].name;
    const bool implied = !in_order && (is_defined(document, name) || std::ranges::count(counters, name) > 0);
    if (!implied && document.kind(argument_path(document, launch, kernel, i)) == Kind::missing) {
      mismatch.missing.push_back(name);
    }
  }
  for (const std::string& name : document.keys(launch / "args")) {
    if (std::ranges::count(kernel.parameters, name, &KernelParameter::name) == 0)
      mismatch.stale.push_back(name);
  }
  for (auto i = static_cast<int>(kernel.parameters.size()); i < document.size(launch / "args"); ++i) {
    mismatch.stale.push_back(document.get(launch / "args" / i));
  }
  return mismatch;
}

void write_sizes(TomlDocument& document, const Experiment& old, const Experiment& changed) {
  const auto differ = [](const std::vector<Expression>& a, const std::vector<Expression>& b) {
    return !std::ranges::equal(a, b, {}, &Expression::text, &Expression::text);
  };
  const auto spell = [](const std::vector<Expression>& values, bool as_list) {
    std::vector<std::string> items;
    items.reserve(values.size());
    for (const Expression& value : values) items.push_back(toml_value(value.text));
    return toml_list(items, as_list);
  };
  for (const Parameter& parameter : old.problem) {
    const std::vector<Expression>& values = find_named(changed.problem, parameter.name)->values;
    if (differ(parameter.values, values)) document.set({"problem", parameter.name}, spell(values, false));
  }
  for (const Buffer& buffer : old.buffers) {
    const std::vector<Expression>& shape = changed.find_buffer(buffer.name)->shape;
    if (!differ(buffer.shape, shape)) continue;
    const TomlPath table{buffer.image ? "images" : "buffers", buffer.name};
    const bool is_count = shape.size() == 1 && !buffer.image;
    document.set(table / (is_count ? "count" : "shape"), spell(shape, !is_count));
    document.erase(table / (is_count ? "shape" : "count"));
  }
  if (old.variants.empty() || document.kind({"variants", 0, "kernel"}) == Kind::missing) return;
  const Step& was = old.variants[0].steps[0];
  const Step& now = changed.variants[0].steps[0];
  if (differ(was.offset, now.offset)) document.set({"variants", 0, "offset"}, spell(now.offset, true));
  for (const Argument& argument : was.args) {
    const std::vector<Expression>& bytes = find_named(now.args, argument.name)->values;
    if (argument.kind == Argument::Kind::local && !argument.name.empty() && differ(argument.values, bytes))
      document.set({"variants", 0, "args", argument.name, "local_bytes"}, spell(bytes, false));
  }
}

void match_arguments(TomlDocument& document, const TomlPath& launch, const KernelSignature& kernel) {
  const ArgumentMismatch mismatch = argument_mismatch(document, launch, kernel);
  const TomlPath args = launch / "args";
  if (document.kind(args) == Kind::array) {
    std::vector<std::string> values;
    for (int i = 0; i < std::ssize(kernel.parameters); ++i) {
      const Kind kind = document.kind(args / i);
      values.push_back(kind == Kind::missing  ? guess_argument(document, launch, kernel.parameters[i])
                       : kind == Kind::string ? toml_string(document.get(args / i))
                                              : document.get(args / i));
    }
    document.set(args, toml_list(values, true));
    return;
  }
  for (const std::string& name : mismatch.stale) document.erase(args / name);
  for (const KernelParameter& parameter : kernel.parameters) {
    if (std::ranges::count(mismatch.missing, parameter.name) == 0) continue;
    document.set(args / parameter.name, guess_argument(document, launch, parameter));
  }
}

}  // namespace kl
