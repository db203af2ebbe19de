#include "core/support/json.h"

#include <cmath>

#include "core/support/limits.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// The parser is iterative, but copying and printing what it makes are not.
void refuse_deep_nesting(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    if (*at == '"') quoted = !quoted;
    if (quoted) {
      if (*at == '\\' && at + 1 < end) ++at;
      continue;
    }
    depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    if (depth > limits::nesting) {
      throw Error("the JSON is nested deeper than the limit of " + std::to_string(limits::nesting));
    }
  }
}

}  // namespace

Json parse_json(std::string_view text) {
  refuse_deep_nesting(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    constexpr std::size_t longest = 200;
    const std::string_view what = error.what();
    throw Error("not valid JSON: " + valid_utf8(what.substr(what.find("] ") + 2, longest)));
  }
}

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json json_of(double value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  if (value == std::trunc(value) && std::abs(value) <= 0x1p53) return static_cast<std::int64_t>(value);
  return value;
}

Json json_of(Exact value) {
  if (value != std::trunc(value) || value < -0x1p63 || value >= 0x1p64)
    return json_of(static_cast<double>(value));
  return value < 0 ? Json(static_cast<std::int64_t>(value)) : Json(static_cast<std::uint64_t>(value));
}

void wrong_json(const std::string& wanted) {
  throw Error("expected " + wanted);
}

void read_json(const Json& json, double& value) {
  if (json.is_number()) {
    value = json.get<double>();
  } else if (json == "nan") {
    value = NAN;
  } else if (json == "inf" || json == "-inf") {
    value = json == "inf" ? INFINITY : -INFINITY;
  } else {
    wrong_json("a number");
  }
}

void read_json(const Json& json, Exact& value) {
  double rounded = 0;
  read_json(json, rounded);
  value = json.is_number_integer() ? json.get<Exact>() : rounded;
}

void read_json(const Json& json, std::string& value) {
  if (!json.is_string()) wrong_json("a string");
  value = json.get_ref<const std::string&>();
}

void read_json(const Json& json, bool& value) {
  if (!json.is_boolean()) wrong_json("true or false");
  value = json.get<bool>();
}

std::uint64_t read_whole_number(const Json& json, std::uint64_t highest) {
  // Some tools that rewrite JSON spell every number with a point.
  const double value = json.is_number() ? json.get<double>() : -1;
  const bool whole = json.is_number_integer() || (value == std::trunc(value) && value <= 0x1p53);
  if (value < 0 || !whole || json.get<std::uint64_t>() > highest) {
    wrong_json("a whole number from 0 to " + std::to_string(highest));
  }
  return json.get<std::uint64_t>();
}

}  // namespace kl
