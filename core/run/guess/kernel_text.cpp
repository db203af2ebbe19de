#include "core/run/guess/kernel_text.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "core/formats/sources.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string code_of(const Experiment& source) {
  return without_comments(expand_source(source, source.source, ""));
}

/// The position after the bracket that closes the one at `open`.
std::size_t after_match(std::string_view code, std::size_t open, char closer) {
  int depth = 0;
  for (std::size_t at = open; at < code.size(); ++at) {
    depth += (code[at] == code[open]) - (code[at] == closer);
    if (depth == 0) return at + 1;
  }
  return code.size();
}

std::string_view word_at(std::string_view code) {
  return code.substr(0, std::ranges::find_if_not(code, is_word_character) - code.begin());
}

struct Definition {
  std::string_view text;
  bool is_kernel = false;
};

/// Functions with their bodies, and macros with their lines, by name.
std::multimap<std::string_view, Definition> definitions_in(std::string_view code) {
  std::multimap<std::string_view, Definition> found;
  std::string_view name;
  bool is_kernel = false;
  for (std::size_t at = 0; at < code.size();) {
    const std::string_view word = word_at(code.substr(at));
    std::size_t next = at + std::max<std::size_t>(1, word.size());
    if (code[at] == '#') {
      for (next = at; next < code.size() && (code[next] != '\n' || code[next - 1] == '\\');) ++next;
      const std::string_view line = trim(code.substr(at + 1, next - at - 1));
      if (word_at(line) == "define") found.insert({word_at(trim(line.substr(6))), {line}});
    } else if (code[at] == '(') {
      next = after_match(code, at, ')');
    } else if (code[at] == '{' || code[at] == ';') {
      if (code[at] == '{') next = after_match(code, at, '}');
      if (code[at] == '{' && !name.empty()) found.insert({name, {code.substr(at, next - at), is_kernel}});
      name = {};
      is_kernel = false;
    } else if (word == "kernel" || word == "__kernel") {
      is_kernel = true;
    } else if (!word.empty() && word != "__attribute__") {
      const std::size_t after = code.find_first_not_of(" \t\n", next);
      if (after != npos && code[after] == '(') name = word;
    }
    at = next;
  }
  return found;
}

std::uint64_t leading_number(std::string_view text) {
  std::uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

KernelText::KernelText(const Experiment& source, const std::string& kernel) : all_(code_of(source)) {
  auto unused = definitions_in(all_);
  // A kernel that a macro declares has no definition of its own to find.
  used_ = unused.contains(kernel) ? kernel : all_;
  for (std::size_t at = 0; at < used_.size();) {
    const std::string word(word_at(std::string_view(used_).substr(at)));
    at += std::max<std::size_t>(1, word.size());
    while (const auto node = unused.extract(word)) (used_ += '\n') += node.mapped().text;
  }
  std::ranges::copy_if(used_, std::back_inserter(packed_),
                       [](char c) { return c != ' ' && c != '\t' && c != '\n'; });
}

bool KernelText::mentions(const std::string& piece) const {
  return contains(packed_, piece);
}

int KernelText::dimensions() const {
  for (const int dimension : {2, 1}) {
    for (const char* function : {"get_global_id(", "get_group_id(", "get_local_id("}) {
      if (mentions(function + std::to_string(dimension))) return dimension + 1;
    }
  }
  return 1;
}

bool KernelText::uses_work_groups() const {
  return std::ranges::any_of(std::array{"get_local_", "get_group_id", "get_num_groups", "barrier(",
                                        "work_group_", "sub_group_"},
                             [&](const char* piece) { return mentions(piece); }) ||
         contains_word(used_, "local") || contains_word(used_, "__local");
}

bool KernelText::has_loop() const {
  return contains_word(used_, "for") || contains_word(used_, "while");
}

bool KernelText::multiplies_by(const std::string& name) const {
  for (std::size_t at = 0; (at = find_word(packed_, name, at)) != npos; ++at) {
    if ((at > 0 && packed_[at - 1] == '*') || packed_[at + name.size()] == '*') return true;
  }
  return false;
}

std::vector<std::uint64_t> KernelText::local_array_extents() const {
  const std::size_t start = std::min(find_word(used_, "local"), find_word(used_, "__local"));
  if (start == npos) return {};
  const std::string_view declaration =
      std::string_view(used_).substr(start, used_.find_first_of(";,=", start) - start);
  const auto macros = definitions_in(all_);
  std::vector<std::uint64_t> extents;
  for (std::size_t at = 0; (at = declaration.find('[', at)) != npos;) {
    std::string_view text = trim(declaration.substr(++at));
    if (const auto macro = macros.find(word_at(text)); macro != macros.end()) {
      const std::string_view line = macro->second.text;
      if (word_at(line) == "define") text = trim(trim(line.substr(6)).substr(macro->first.size()));
    }
    if (leading_number(text) == 0) break;
    extents.push_back(leading_number(text));
  }
  return extents;
}

std::vector<std::string> declared_kernels(const Experiment& source) {
  const std::string code = code_of(source);
  std::vector<std::string> names;
  for (const auto& [name, definition] : definitions_in(code)) {
    if (definition.is_kernel && is_identifier(name) && !has(names, name)) names.emplace_back(name);
  }
  return names;
}

}  // namespace kl
