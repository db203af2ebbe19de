#include "core/support/toml_reader.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <tuple>

#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

Location location_of(const toml::source_region& region, const std::string& file) {
  return {file, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

}  // namespace

void refuse_deep_keys(std::string_view text, const std::string& file) {
  constexpr int most_parts = 256;
  int line = 1;
  int dots = 0;
  for (const char c : text) {
    line += c == '\n';
    dots = c == '\n' || c == ',' || c == '=' ? 0 : dots + (c == '.');
    if (dots > most_parts)
      throw Error({file, line}, "", "a key has more than " + std::to_string(most_parts) + " parts");
  }
}

TomlValue::TomlValue(const toml::node* node, Location location, std::string path, std::string name)
    : node_(node), location_(std::move(location)), path_(std::move(path)), name_(std::move(name)) {}

void TomlValue::fail(const std::string& message) const {
  throw Error(location_, path_, message);
}

TomlValue TomlValue::child(const toml::node& node, const std::string& path, const std::string& name) const {
  return {&node, location_of(node.source(), location_.file), path, name};
}

const toml::table& TomlValue::table() const {
  if (!is_table()) fail("expected a table, such as { key = value }");
  return *node_->as_table();
}

void TomlValue::allow_only(const std::vector<std::string>& keys) const {
  for (const TomlValue& member : members()) {
    if (!has(keys, member.name()))
      member.fail("unknown key '" + member.name() + "'" + suggestion(member.name(), keys));
  }
}

TomlValue TomlValue::operator[](const std::string& key) const {
  const std::string path = path_.empty() ? key : path_ + "." + key;
  const toml::node* node = node_ != nullptr ? table().get(key) : nullptr;
  return node != nullptr ? child(*node, path, key) : TomlValue(nullptr, location_, path, key);
}

TomlValue TomlValue::required(const std::string& key) const {
  TomlValue value = (*this)[key];
  if (!value) fail("the key '" + key + "' is missing");
  return value;
}

std::vector<TomlValue> TomlValue::members() const {
  std::vector<TomlValue> values;
  if (node_ == nullptr) return values;
  for (const auto& [key, node] : table()) values.push_back((*this)[std::string(key.str())]);
  std::ranges::sort(values, {},
                    [](const TomlValue& v) { return std::pair(v.location_.line, v.location_.column); });
  return values;
}

std::vector<TomlValue> TomlValue::items() const {
  if (node_ == nullptr) return {};
  if (!is_list()) return {*this};
  std::vector<TomlValue> values;
  for (const toml::node& node : *node_->as_array()) {
    values.push_back(child(node, path_ + "[" + std::to_string(values.size()) + "]", name_));
  }
  return values;
}

std::string TomlValue::text(const std::string& fallback) const {
  if (node_ == nullptr) return fallback;
  if (!is_text()) fail("expected text in quotes");
  if (contains(node_->as_string()->get(), std::string_view("\0", 1))) fail("the text holds a zero character");
  return node_->as_string()->get();
}

std::vector<std::string> TomlValue::texts() const {
  std::vector<std::string> values;
  for (const TomlValue& item : items()) values.push_back(item.text());
  return values;
}

std::string TomlValue::one_of(const std::vector<std::string>& choices, const std::string& fallback) const {
  std::string value = text(fallback);
  if (node_ != nullptr && !has(choices, value))
    fail("unknown value '" + value + "'" + suggestion(value, choices));
  return value;
}

bool TomlValue::boolean(bool fallback) const {
  if (node_ == nullptr) return fallback;
  if (!node_->is_boolean()) fail("expected true or false");
  return node_->as_boolean()->get();
}

double TomlValue::number(double fallback) const {
  if (node_ == nullptr) return fallback;
  const double value = node_->is_number() ? node_->value_or(-1.0) : -1;
  if (!std::isfinite(value) || value < 0) fail("expected a number that is not negative");
  return value;
}

std::int64_t TomlValue::integer(std::int64_t fallback, std::int64_t lowest, std::int64_t highest) const {
  if (node_ == nullptr) return fallback;
  if (!node_->is_integer() || node_->as_integer()->get() < lowest || node_->as_integer()->get() > highest) {
    fail("expected a whole number from " + std::to_string(lowest) + " to " + std::to_string(highest));
  }
  return node_->as_integer()->get();
}

std::string TomlValue::formula() const {
  if (node_ == nullptr) return "";
  if (node_->is_integer()) return std::to_string(node_->as_integer()->get());
  if (node_->is_floating_point()) return format_exact(node_->as_floating_point()->get());
  if (!is_text() || trim(text()).empty()) fail("expected a number, or an expression in quotes");
  return std::string(trim(text()));
}

TomlFile::TomlFile(std::string_view text, std::string file, int newest_format) : file_(std::move(file)) {
  refuse_deep_keys(text, file_);
  try {
    table_ = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(location_of(error.source(), file_), "", valid_utf8(error.description()));
  }
  const TomlValue format = root()["format"];
  if (!format)
    root().fail("the key 'format' is missing; start the file with format = " + std::to_string(newest_format));
  if (const auto version = format.integer(0, 1, INT32_MAX); version > newest_format) {
    format.fail("format " + std::to_string(version) + " is newer than this Kernel Lab, which reads format " +
                std::to_string(newest_format) + "; upgrade Kernel Lab");
  }
}

std::string toml_text(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(valid_utf8(text)),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_key(std::string_view key) {
  const bool bare =
      !key.empty() && std::ranges::all_of(key, [](char c) { return c == '-' || is_word_character(c); });
  return bare ? std::string(key) : toml_text(key);
}

std::string toml_texts(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  quoted.reserve(texts.size());
  for (const std::string& text : texts) quoted.push_back(toml_text(text));
  return "[" + join(quoted, ", ") + "]";
}

}  // namespace kl
