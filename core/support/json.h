#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "core/support/error.h"
#include "core/support/exact.h"

/// Maps structs to JSON objects. A struct lists its members once, in a `fields` function that is called with
/// a JsonWriter or a JsonReader:
///   template <class Io> void fields(Io& io, Transfer& t) { io("bytes", t.bytes)("time_ns", t.time_ns); }
/// An absent member keeps its default and an unknown one is ignored, so that a format can grow.
namespace kl {

using Json = nlohmann::ordered_json;

/// Throws Error for bad syntax or nesting past the limit.
Json parse_json(std::string_view text);
/// Bytes that are not UTF-8 are replaced.
std::string dump_json(const Json& json, int indent = -1);

/// JSON has no infinity or NaN: they are the strings "inf", "-inf" and "nan".
Json json_of(double value);
Json json_of(Exact value);
void read_json(const Json& json, double& value);
void read_json(const Json& json, Exact& value);
void read_json(const Json& json, std::string& value);
void read_json(const Json& json, bool& value);
std::uint64_t read_whole_number(const Json& json, std::uint64_t highest);
[[noreturn]] void wrong_json(const std::string& wanted);

template <class T>
Json json_of(const T& value);
template <class T>
void read_json(const Json& json, T& value);

class JsonWriter {
public:
  static constexpr bool reading = false;
  template <class T>
  JsonWriter& operator()(const char* key, const T& value) {
    object[key] = json_of(value);
    return *this;
  }
  /// An enumeration by its to_string.
  template <class Enum>
  JsonWriter& name(const char* key, Enum value, Enum /*last*/) {
    object[key] = std::string(to_string(value));
    return *this;
  }

  Json object = Json::object();
};

class JsonReader {
public:
  static constexpr bool reading = true;
  template <class T>
  JsonReader& operator()(const char* key, T& value) {
    const auto found = object.find(key);
    try {
      if (found != object.end() && !found->is_null()) read_json(*found, value);
    } catch (const Error& error) {
      throw Error({}, error.key().empty() ? key : key + ("." + error.key()), error.message());
    }
    return *this;
  }
  template <class Enum>
  JsonReader& name(const char* key, Enum& value, Enum last) {
    std::string text(to_string(value));
    (*this)(key, text);
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      value = static_cast<Enum>(i);
      if (to_string(value) == text) return *this;
    }
    throw Error({}, key, "unknown value '" + text + "'");
  }

  const Json& object;
};

namespace json_detail {
template <class T>
concept Optional = requires(T value) { value.has_value(); };
/// A map, or a list of pairs, with strings for keys.
template <class T>
concept Dictionary = requires(T value) { std::string(value.begin()->first); };
template <class T>
concept List = requires(T value) { value.emplace_back(); };
}  // namespace json_detail

template <class T>
Json json_of(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<int>(value);
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Json>) {
    return value;
  } else if constexpr (json_detail::Optional<T>) {
    return value ? json_of(*value) : Json();
  } else if constexpr (json_detail::Dictionary<T>) {
    Json object = Json::object();
    // Keys are unique already, and ordered_json's own insertion searches them all.
    for (const auto& [key, item] : value) object.get_ref<Json::object_t&>().push_back({key, json_of(item)});
    return object;
  } else if constexpr (json_detail::List<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(json_of(item));
    return list;
  } else {
    JsonWriter writer;
    fields(writer, const_cast<T&>(value));
    return std::move(writer.object);
  }
}

template <class T>
void read_json(const Json& json, T& value) {
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(read_whole_number(json, INT32_MAX));
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(read_whole_number(json, std::numeric_limits<T>::max()));
  } else if constexpr (json_detail::Optional<T>) {
    read_json(json, value.emplace());
  } else if constexpr (json_detail::Dictionary<T>) {
    if (!json.is_object()) wrong_json("an object");
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) {
      read_json(item, value.insert(value.end(), {key, {}})->second);
    }
  } else if constexpr (json_detail::List<T>) {
    if (!json.is_array()) wrong_json("a list");
    for (const Json& item : json) read_json(item, value.emplace_back());
  } else {
    if (!json.is_object()) wrong_json("an object");
    JsonReader reader{json};
    fields(reader, value);
  }
}

}  // namespace kl
