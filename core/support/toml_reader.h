#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/support/error.h"

namespace kl {

/// A value in a TOML file, which may be absent, with the path that names it in messages. Reading it as the
/// wrong type throws Error with the file, line and key.
class TomlValue {
public:
  TomlValue(const toml::node* node, Location location, std::string path, std::string name = "");

  explicit operator bool() const { return node_ != nullptr; }
  bool is_text() const { return node_ != nullptr && node_->is_string(); }
  bool is_list() const { return node_ != nullptr && node_->is_array(); }
  bool is_table() const { return node_ != nullptr && node_->is_table(); }
  const Location& location() const { return location_; }
  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }

  [[noreturn]] void fail(const std::string& message) const;
  /// Fails on any other key, with the nearest spelling.
  void allow_only(const std::vector<std::string>& keys) const;
  TomlValue operator[](const std::string& key) const;
  TomlValue required(const std::string& key) const;
  /// A table's values in the file's order.
  std::vector<TomlValue> members() const;
  /// A list's items. Any other value counts as a list of one.
  std::vector<TomlValue> items() const;

  std::string text(const std::string& fallback = "") const;
  std::vector<std::string> texts() const;
  std::string one_of(const std::vector<std::string>& choices, const std::string& fallback) const;
  bool boolean(bool fallback) const;
  /// Finite and not negative.
  double number(double fallback) const;
  std::int64_t integer(std::int64_t fallback, std::int64_t lowest, std::int64_t highest) const;
  /// A string, or a number's exact spelling.
  std::string formula() const;

private:
  TomlValue child(const toml::node& node, const std::string& path, const std::string& name) const;
  const toml::table& table() const;

  const toml::node* node_;
  Location location_;
  std::string path_;
  std::string name_;
};

/// A parsed file whose `format` is at most `newest_format`.
class TomlFile {
public:
  TomlFile(std::string_view text, std::string file, int newest_format);
  TomlValue root() const { return {&table_, {file_}, ""}; }

private:
  toml::table table_;
  std::string file_;
};

/// toml++ bounds the nesting of brackets but not that of dotted keys, and frees its tree recursively. Throws
/// Error.
void refuse_deep_keys(std::string_view text, const std::string& file);

/// A TOML string, and a key that is quoted only when it must be.
std::string toml_text(std::string_view text);
std::string toml_key(std::string_view key);
std::string toml_texts(const std::vector<std::string>& texts);

}  // namespace kl
