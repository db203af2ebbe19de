#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace kl {

// Keys and array indices from the root, such as {"variants", 0, "global"}.
using TomlPath = std::vector<std::variant<std::string, int>>;

TomlPath operator/(TomlPath path, const TomlPath::value_type& step);

// TOML text that is edited by splicing, so that comments, order and spacing survive. An edit whose result
// would not parse throws std::runtime_error and changes nothing.
class TomlDocument {
public:
  enum class Kind { missing, string, scalar, array, table };

  // Throws std::runtime_error, naming the line, unless `text` is TOML.
  explicit TomlDocument(std::string text);

  const std::string& text() const { return text_; }
  Kind kind(const TomlPath& path) const;
  // A table's keys in the order of the file; empty for anything else.
  std::vector<std::string> keys(const TomlPath& path) const;
  // An array's length; 0 for anything else.
  int size(const TomlPath& path) const;
  // A string's content, or any other value as it is spelled in the file; empty if it is missing.
  std::string get(const TomlPath& path) const;
  // The 1-based line on which the value starts; 0 if it is missing.
  int line(const TomlPath& path) const;

  // Replaces or adds a value, given in TOML's spelling. Missing tables on the way are made.
  void set(const TomlPath& path, std::string_view value);
  // Removes a key or an element of an array of tables, if it is there.
  void erase(const TomlPath& path);
  void rename(const TomlPath& path, std::string_view key);
  // Repeats an element of an array of tables directly after it.
  void duplicate(const TomlPath& path);

private:
  struct Tree;
  struct Span {
    size_t begin, end;
  };

  void splice(Span span, std::string_view replacement);
  void insert(const TomlPath& table, const TomlPath& rest, std::string_view value);

  std::string text_;
  std::shared_ptr<const Tree> tree_;
};

// `text` as a TOML string.
std::string toml_string(std::string_view text);

// The spelling of a value typed into a form. Numbers, booleans, arrays, inline tables and quoted strings
// stand as typed; anything else, such as an expression, becomes a string.
std::string toml_value(std::string_view typed);

// Splits "n, min(a, b)" at the commas outside brackets and quotes, and trims the parts.
std::vector<std::string> split_list(std::string_view typed);

}  // namespace kl
