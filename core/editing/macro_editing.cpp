#include "core/editing/macro_editing.h"

#include <algorithm>

#include "core/editing/launch_editing.h"
#include "core/experiment/expression.h"
#include "core/experiment/macros.h"
#include "core/formats/experiment_file.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/toml_reader.h"

namespace kl {
namespace {

bool is_expression(const TomlDocument& document, const std::string& text) {
  const auto is_parameter = [&](const std::string& name) {
    return has(document.keys({"problem"}), name) || has(document.keys({"tuning"}), name);
  };
  try {
    return !text.empty() && std::ranges::all_of(names_in({text}), is_parameter);
  } catch (const Error&) {
    return false;
  }
}

void replace_local_extents(TomlDocument& document, const std::string& old, const std::string& name,
                           const std::vector<std::size_t>& dimensions) {
  for (int variant = 0; variant < document.size({"variants"}); ++variant) {
    for (const TomlPath& launch : launches_in(document, {"variants", variant})) {
      std::vector<std::string> extents =
          split_list(field_text(document, launch / "local", Spelling::extents));
      if (!has(extents, old)) continue;
      for (const std::size_t d : dimensions) {
        if (d < extents.size() && extents[d] == old) extents[d] = name;
      }
      set_field(document, launch / "local", Spelling::extents, join(extents, ", "));
    }
  }
}

}  // namespace

void set_macro_value(TomlDocument& document, const std::string& name, std::string_view typed) {
  const std::string text(trim(typed));
  document.set({"defines", name}, is_expression(document, text)
                                      ? toml_value(text)
                                      : to_toml(NamedExpression{.name = name, .texts = {text}}));
}

void tune_macro(TomlDocument& document, const MacroUse& macro, const std::vector<std::string>& values,
                const std::vector<std::size_t>& local_dimensions) {
  std::vector<std::string> taken = document.keys({"tuning"});
  for (const char* table : {"problem", "buffers", "images"})
    std::ranges::copy(document.keys({table}), std::back_inserter(taken));
  const std::string parameter = unused_name(macro.name, taken);
  const std::string own = document.get({"defines", macro.name});
  if (!local_dimensions.empty())
    replace_local_extents(document, own.empty() ? macro.value : own, parameter, local_dimensions);
  NamedExpression define{
      .name = macro.name, .value = {parameter}, .is_switch = macro.use == MacroKind::toggle};
  const bool are_numbers = std::ranges::all_of(
      values, [](const std::string& value) { return macro_from_text("", value).texts.empty(); });
  if (!are_numbers) define.texts = values;
  set_field(document, {"tuning", parameter}, Spelling::sweep,
            are_numbers ? join(values, ", ") : "0.." + std::to_string(values.size() - 1));
  document.set({"defines", macro.name}, to_toml(define));
}

void set_host_options(TomlDocument& document, const std::filesystem::path& file, std::string_view text) {
  Experiment given{.path = file};
  for (int i = 0; i < document.size({"include_dirs"}); ++i)
    given.include_dirs.push_back(document.get({"include_dirs", i}));
  add_host_options(given, text);
  for (const NamedExpression& define : given.defines) document.set({"defines", define.name}, to_toml(define));
  if (!given.include_dirs.empty()) document.set({"include_dirs"}, toml_texts(given.include_dirs));
  set_field(document, {"options"}, Spelling::text, given.options);
}

}  // namespace kl
