#include "tests/cpu-backend/generator/oracle/tokens.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>

#include "tests/cpu-backend/generator/oracle/invalid_kernel.h"

namespace kl::test::oracle {
namespace {

using Words = std::vector<std::string>;

/// The length of the token with which `text` starts.
std::size_t token_length(std::string_view text) {
  const bool is_number = std::isdigit(text[0]);
  const auto continues = [&](char c) { return std::isalnum(c) || c == '_' || (is_number && c == '.'); };
  if (continues(text[0])) return std::ranges::find_if_not(text, continues) - text.begin();
  for (const std::string_view symbol : {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
                                        "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->"})
    if (text.starts_with(symbol)) return symbol.size();
  return 1;
}

Words split(std::string_view line, const std::map<std::string, Words>& macros) {
  Words words;
  while (!line.empty() && !line.starts_with("//")) {
    const std::string word(line.substr(0, token_length(line)));
    line.remove_prefix(word.size());
    if (const auto macro = macros.find(word); macro != macros.end())
      words.insert(words.end(), macro->second.begin(), macro->second.end());
    else if (!std::isspace(word[0]))
      words.push_back(word);
  }
  return words;
}

}  // namespace

Tokens::Tokens(const std::string& source) {
  std::map<std::string, Words> macros;
  std::istringstream lines(source);
  std::string text;
  // The only conditions are those round what a driver sees, and the oracle does not.
  bool is_skipped = false;
  for (int line = 1; std::getline(lines, text); ++line) {
    const Words words = split(text, macros);
    if (text.starts_with("#ifdef") || text == "#else" || text == "#endif")
      is_skipped = text.starts_with("#ifdef");
    if (is_skipped) continue;
    if (words.empty() || words[0] != "#") {
      for (const std::string& word : words) tokens_.push_back({word, line});
    } else if (words.size() > 2 && words[1] == "define") {
      macros[words[2]] = Words(words.begin() + 3, words.end());
    }
  }
}

const std::string& Tokens::peek(std::size_t ahead) const {
  static const std::string none;
  return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead].text : none;
}

const std::string& Tokens::take() {
  if (at_end()) throw InvalidKernel("the source ends too soon");
  return tokens_[next_++].text;
}

bool Tokens::accept(std::string_view text) {
  if (peek() != text) return false;
  ++next_;
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) throw InvalidKernel("expected " + std::string(text) + " before " + peek());
}

int Tokens::line() const {
  return next_ == 0 ? 1 : tokens_[next_ - 1].line;
}

}  // namespace kl::test::oracle
