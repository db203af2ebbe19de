#include "core/experiment/macros.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

std::optional<std::int32_t> whole_number(const std::string& text) {
  std::int32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text ? std::optional(number) : std::nullopt;
}

/// What adjacent string literals hold; any other text as it is.
std::string without_c_quotes(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('"') || !(text.ends_with('"') || text.ends_with("\";"))) return std::string(text);
  std::string contents;
  bool inside = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      inside = !inside;
    } else if (inside && text[at] == '\\' && at + 1 < text.size()) {
      const char escaped = text[++at];
      contents += escaped == 'n' || escaped == 't' ? ' ' : escaped;
    } else if (inside) {
      contents += text[at];
    }
  }
  return contents;
}

/// A -D or -I is one word with its operand.
std::vector<Word> option_words(std::string_view text) {
  std::vector<Word> options;
  for (const Word& word : shell_words(plain_options(text))) {
    if (options.empty() || (options.back().value != "-D" && options.back().value != "-I"))
      options.emplace_back();
    options.back().value += word.value;
    options.back().spelling += word.spelling;
  }
  return options;
}

std::string macro_named_by(const Word& option) {
  return option.value.starts_with("-D") ? option.value.substr(2, option.value.find('=') - 2) : "";
}

/// A compiler would look from the working folder, but a host program's is often the kernel's own.
std::string folder_from(const Experiment& experiment, const std::string& folder) {
  const fs::path own = fs::absolute(experiment.path).parent_path();
  std::error_code error;
  const fs::path path =
      fs::is_directory(with_home(folder), error) ? fs::absolute(with_home(folder)) : own / folder;
  return fs::proximate(path, own, error);
}

bool holds_any(const std::string& name, std::initializer_list<std::string_view> pieces) {
  const std::string word = lower_case(name);
  return std::ranges::any_of(pieces, [&](std::string_view piece) { return contains(word, piece); });
}

std::vector<std::string> proposed_types(const std::string& name) {
  const std::string lanes = name.substr(name.find_last_not_of("0123456789") + 1);
  if (has(std::array{"2", "3", "4", "8", "16"}, lanes)) return {"float" + lanes, "int" + lanes};
  if (holds_any(name, {"index", "idx", "key"}) || lower_case(name).starts_with("int"))
    return {"int", "float"};
  return {"float", "int", "float4", "float2", "uint"};
}

std::vector<std::string> proposed_numbers(const MacroUse& macro) {
  const auto holds = [&](std::initializer_list<std::string_view> pieces) {
    return holds_any(macro.name, pieces);
  };
  if (holds({"eps"})) return {"1e-6f"};
  if (holds({"radius", "halo"})) return {"2"};
  if (holds({"pad", "offset", "first"}) && !holds({"padded"})) return {"0", "1"};
  if (holds({"per_", "_per", "wpt", "unroll", "vec"})) return {"1", "4"};
  if (holds({"ksize", "filter", "kernel", "mask"})) return {"3"};
  const bool is_problem =
      has(std::array{"n", "m", "w", "h", "width", "height", "rows", "cols"}, lower_case(macro.name)) ||
      (holds({"num", "count", "length"}) && !holds({"tile", "block", "group", "thread"}));
  if (macro.use == MacroKind::number && is_problem) return {"512"};
  if (macro.use == MacroKind::size || macro.name.size() == 1 ||
      holds({"tile", "block", "group", "size", "width", "height", "rows", "cols", "len", "count", "num",
             "dim", "iter", "steps", "bins", "wg"}))
    return {"16", "4"};
  return {"1", "1.0f", "4"};
}

}  // namespace

NamedExpression macro_from_text(const std::string& name, const std::string& text) {
  return whole_number(text) ? NamedExpression{name, {text}} : NamedExpression{.name = name, .texts = {text}};
}

void define_macro(Experiment& experiment, NamedExpression macro) {
  const auto same_name = [&](const NamedExpression& other) { return other.name == macro.name; };
  for (Variant& variant : experiment.variants) std::erase_if(variant.defines, same_name);
  std::erase_if(experiment.defines, same_name);
  experiment.defines.push_back(std::move(macro));
}

std::string plain_options(std::string_view text) {
  return boost::replace_all_copy(without_c_quotes(valid_utf8(text)), "\\\n", " ");
}

std::string without_macro(const std::string& options, const std::string& name) {
  const std::vector<Word> words = option_words(options);
  std::vector<std::string> kept;
  for (const Word& word : words) {
    if (macro_named_by(word) != name) kept.push_back(word.spelling);
  }
  return kept.size() == words.size() ? options : join(kept, " ");
}

void add_host_options(Experiment& experiment, std::string_view text) {
  std::vector<std::string> others =
      experiment.options.empty() ? std::vector<std::string>{} : std::vector{experiment.options};
  for (const Word& word : option_words(text)) {
    const std::size_t equals = word.value.find('=');
    const std::string name = macro_named_by(word);
    const std::string value = equals == std::string::npos ? "1" : word.value.substr(equals + 1);
    if (value.starts_with('%') || word.value.starts_with("-I%") || word.value.starts_with('%'))
      throw Error("'" + word.spelling +
                  "' is still a format for printf; write the value that the program puts there");
    if (word.value.starts_with("-I") && word.value != "-I") {
      const std::string folder = folder_from(experiment, word.value.substr(2));
      if (!has(experiment.include_dirs, folder)) experiment.include_dirs.push_back(folder);
    } else if (is_identifier(name) && !contains(word.spelling, "\\")) {
      define_macro(experiment, macro_from_text(name, value));
    } else {
      others.push_back(word.spelling);
    }
  }
  experiment.options = join(others, " ");
}

std::vector<std::string> proposed_values(const MacroUse& macro) {
  if (!macro.compared.empty()) return macro.compared;
  if (macro.use == MacroKind::type) return proposed_types(macro.name);
  if (macro.use == MacroKind::size || macro.use == MacroKind::number) return proposed_numbers(macro);
  if (macro.use == MacroKind::toggle || macro.use == MacroKind::choice) return {"1"};
  if (macro.use == MacroKind::code) return {""};
  const std::string word = lower_case(macro.name);
  if (macro.use == MacroKind::function && word.starts_with("make_"))
    return {"(" + macro.name.substr(std::string_view("make_").size()) + ")"};
  if (macro.use == MacroKind::function && has(std::array{"sqrt", "rsqrt", "exp", "log", "pow", "sin", "cos",
                                                         "tan", "asin", "acos", "atan", "fabs", "min", "max"},
                                              word))
    return {word};
  // A call of this is 1.0f/(x).
  if (macro.use == MacroKind::function && word == "recip") return {"1.0f/"};
  // With no text, a call of it is its argument in brackets.
  if (macro.use == MacroKind::function && holds_any(macro.name, {"convert"})) return {""};
  return {};
}

std::vector<std::string> tuning_values_for(const MacroUse& macro, const std::string& value) {
  if (macro.use == MacroKind::toggle) return {"0", "1"};
  // Other types there would need other buffers.
  if (macro.use == MacroKind::fixed || (macro.use == MacroKind::type && macro.in_signature)) return {};
  std::vector<std::string> values = macro.compared;
  const std::optional<std::int32_t> number = whole_number(value.empty() && macro.tested ? "0" : value);
  if (number && values.empty()) {
    if (*number <= 1)
      return macro.tested || *number <= 0 ? std::vector<std::string>{"0", "1"}
                                          : std::vector<std::string>{"1", "2", "4"};
    return {std::to_string(*number / 2), value, std::to_string(2LL * *number)};
  }
  if (value.starts_with("float")) values = {"double" + value.substr(std::string_view("float").size())};
  if (value == "int" || value == "uint") values = {value == "int" ? "long" : "ulong"};
  const std::string present = number ? std::to_string(*number) : value;
  if (!has(values, present)) values.insert(values.begin(), present);
  return values;
}

std::string describe_use(const MacroUse& macro) {
  if (macro.use == MacroKind::size) return "a tile or work-group size";
  if (macro.use == MacroKind::code) return "a piece of code";
  if (macro.use == MacroKind::choice) return "a choice in #if";
  if (macro.use == MacroKind::preset) return "a setting with a default";
  return macro.use == MacroKind::fixed ? "set by the source itself"
                                       : "a " + std::string(to_string(macro.use));
}

}  // namespace kl
