#include "core/exchange/python_syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/experiment/expression.h"
#include "core/support/limits.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

bool is_digit(char c) {
  return std::isdigit(static_cast<unsigned char>(c)) != 0;
}

bool is_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::size_t token_length(std::string_view rest) {
  std::size_t length = 1;
  if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
    while (length < rest.size() &&
           (is_digit(rest[length]) || rest[length] == '.' || rest[length] == 'e' ||
            (rest[length - 1] == 'e' && (rest[length] == '-' || rest[length] == '+')))) {
      ++length;
    }
  } else if (is_word(rest[0])) {
    while (length < rest.size() && is_word(rest[length])) ++length;
  } else {
    for (const std::string_view pair : {"**", "//", "==", "!=", "<=", ">="}) length += rest.starts_with(pair);
  }
  return length;
}

// Recursive descent, one function for each of Python's levels of precedence.
class Parser {
public:
  Parser(std::string_view text, const NamedLists& lists) : text_(text), lists_(lists) {
    if (text.size() > limits::expression_length) {
      throw Error("the expression is longer than " + std::to_string(limits::expression_length) +
                  " characters");
    }
    for (std::string_view rest = trim(text); !rest.empty(); rest = trim(rest.substr(tokens_.back().size()))) {
      tokens_.emplace_back(rest.substr(0, token_length(rest)));
    }
  }

  void finish() const {
    if (next_ < tokens_.size()) refuse();
  }

  std::string expression() {
    const Nesting nesting(*this);
    std::string value = disjunction();
    if (!take("if")) return value;
    const std::string condition = disjunction();
    expect("else");
    return checked("((" + condition + ") ? (" + value + ") : (" + expression() + "))");
  }

  std::vector<double> list() {
    const Nesting nesting(*this);
    std::vector<double> values;
    do {
      for (const double value : list_part()) append(values, value);
    } while (take("+"));
    return values;
  }

private:
  class Nesting {
  public:
    explicit Nesting(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > limits::nesting) throw Error("the expression is nested too deeply");
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

  private:
    int& depth_;
  };

  [[noreturn]] void refuse() const {
    throw Error("cannot read " + (next_ < tokens_.size() ? "'" + tokens_[next_] + "' in" : "the end of") +
                " \"" + std::string(text_) +
                "\". Python is not run: only numbers, lists, range(), comprehensions over them, arithmetic, "
                "comparisons, and, or, not, "
                "min, max, abs, ceil and floor are understood");
  }

  // Chained comparisons and `in` repeat their operands, so a translation can outgrow its source.
  static std::string checked(std::string text) {
    if (text.size() > limits::expression_length) throw Error("the expression is too long once translated");
    return text;
  }

  static void append(std::vector<double>& values, double value) {
    if (values.size() == limits::cells)
      throw Error("the list has more than " + std::to_string(limits::cells) + " values");
    values.push_back(value);
  }

  std::string_view peek() const { return next_ < tokens_.size() ? std::string_view(tokens_[next_]) : ""; }
  bool take(std::string_view token) { return peek() == token && ++next_ > 0; }
  void expect(std::string_view token) {
    if (!take(token)) refuse();
  }
  std::string take_any(std::initializer_list<std::string_view> tokens) {
    return std::ranges::find(tokens, peek()) != tokens.end() ? tokens_[next_++] : "";
  }
  double constant() { return evaluate({expression()}, {}); }

  std::string disjunction() {
    std::string left = conjunction();
    while (take("or")) left += " || " + conjunction();
    return left;
  }

  std::string conjunction() {
    std::string left = negation();
    while (take("and")) left += " && " + negation();
    return left;
  }

  std::string negation() {
    if (!take("not")) return comparison();
    const Nesting nesting(*this);
    return "!(" + negation() + ")";
  }

  std::string comparison() {
    std::string left = sum();
    if (peek() == "in" || peek() == "not") return membership(left);
    std::vector<std::string> links;
    for (std::string relation; !(relation = take_any({"==", "!=", "<", "<=", ">", ">="})).empty();) {
      std::string right = sum();
      links.push_back(join({left, relation, right}, " "));
      left = std::move(right);
    }
    return links.empty() ? left : checked(join(links, " && "));
  }

  std::string membership(const std::string& item) {
    std::string text = take("not") ? "!(" : "(";
    expect("in");
    for (const double value : list())
      text = checked(fmt::format("{}{} == {} || ", text, item, format_exact(value)));
    return text.ends_with('(') ? text + "0)" : text.replace(text.size() - 4, 4, ")");
  }

  std::string sum() {
    std::string left = product();
    for (std::string sign; !(sign = take_any({"+", "-"})).empty();) left = join({left, sign, product()}, " ");
    return left;
  }

  std::string product() {
    std::string left = unary();
    for (std::string sign; !(sign = take_any({"*", "/", "//", "%"})).empty();) {
      const std::string right = unary();
      left = sign == "//" ? fmt::format("div({}, {})", left, right) : join({left, sign, right}, " ");
    }
    return left;
  }

  std::string unary() {
    const Nesting nesting(*this);
    if (take("+")) return unary();
    if (take("-")) return "(-" + unary() + ")";
    std::string base = atom();
    return take("**") ? "pow(" + base + ", " + unary() + ")" : base;
  }

  std::string atom() {
    if (take("(")) {
      const std::string inner = expression();
      expect(")");
      return "(" + inner + ")";
    }
    if (take("True")) return "1";
    if (take("False")) return "0";
    if (take("math")) expect(".");
    std::string word(peek());
    if (word.empty() || (!is_word(word[0]) && word.size() == 1) || (!is_word(word[0]) && word[0] != '.'))
      refuse();
    const bool known = word == "min" || word == "max" || word == "abs" || word == "ceil" || word == "floor";
    if (!known && next_ + 1 < tokens_.size() && tokens_[next_ + 1] == "(") refuse();
    ++next_;
    if (known && take("(")) return call(word);
    return lists_.contains(word) && take("[") ? element(word) : word;
  }

  std::string element(const std::string& name) {
    const std::vector<double>& values = lists_.at(name);
    const double index = constant();
    expect("]");
    if (!(index >= 0 && index < static_cast<double>(values.size())))
      throw Error(name + " has no element " + format_exact(index));
    return format_exact(values[static_cast<std::size_t>(index)]);
  }

  std::string call(const std::string& function) {
    const auto whole_list = lists_.find(peek());
    if ((function == "min" || function == "max") && whole_list != lists_.end() &&
        !whole_list->second.empty() && next_ + 1 < tokens_.size() && tokens_[next_ + 1] == ")") {
      next_ += 2;
      return format_exact(function == "min" ? std::ranges::min(whole_list->second)
                                            : std::ranges::max(whole_list->second));
    }
    std::vector<std::string> arguments{expression()};
    while (take(",")) arguments.push_back(expression());
    expect(")");
    return function + "(" + join(arguments, ", ") + ")";
  }

  std::vector<double> list_part() {
    if (take("range")) return range();
    if (take("list")) {
      expect("(");
      std::vector<double> values = list();
      expect(")");
      return values;
    }
    const std::string_view closing = take("(") ? ")" : "]";
    if (closing == "]") expect("[");
    std::vector<double> values;
    while (!take(closing)) {
      const std::string item = expression();
      if (values.empty() && take("for")) {
        values = comprehension(item);
        expect(closing);
        break;
      }
      append(values, evaluate({item}, {}));
      if (peek() != closing) expect(",");
    }
    return values;
  }

  std::vector<double> comprehension(const std::string& item) {
    if (!is_identifier(peek())) refuse();
    const std::string name = tokens_[next_++];
    expect("in");
    const std::vector<double> source = list();
    const std::string condition = take("if") ? disjunction() : "";
    std::vector<double> values;
    for (const double value : source) {
      if (condition.empty() || evaluate({condition}, {{name, value}}) != 0)
        values.push_back(evaluate({item}, {{name, value}}));
    }
    return values;
  }

  std::vector<double> range() {
    expect("(");
    std::vector<double> bounds{constant()};
    while (bounds.size() < 3 && take(",")) bounds.push_back(constant());
    expect(")");
    if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
    bounds.resize(3, 1);
    if (bounds[2] == 0) throw Error("the step of a range() cannot be 0");
    const double count = std::ceil((bounds[1] - bounds[0]) / bounds[2]);
    std::vector<double> values;
    for (std::size_t i = 0; static_cast<double>(i) < count; ++i)
      append(values, bounds[0] + static_cast<double>(i) * bounds[2]);
    return values;
  }

  std::string_view text_;
  const NamedLists& lists_;
  std::vector<std::string> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string translate_python(std::string_view text, const NamedLists& lists) {
  Parser parser(text, lists);
  std::string translation = parser.expression();
  parser.finish();
  return translation;
}

std::vector<double> read_python_list(std::string_view text) {
  const NamedLists none;
  Parser parser(text, none);
  std::vector<double> values = parser.list();
  parser.finish();
  return values;
}

}  // namespace kl
