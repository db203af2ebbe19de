#include "core/support/error.h"

#include <utility>

namespace kl {
namespace {

std::string prefixed(const std::string& prefix, const std::string& text) {
  return prefix.empty() ? text : prefix + ": " + text;
}

}  // namespace

std::string to_string(const Location& location) {
  std::string text = location.file;
  if (location.line > 0) text += (text.empty() ? "line " : ":") + std::to_string(location.line);
  if (location.line > 0 && location.column > 0) text += ":" + std::to_string(location.column);
  return text;
}

Error::Error(const std::string& message) : std::runtime_error(message), message_(message) {}

Error::Error(Location location, std::string key, const std::string& message)
    : std::runtime_error(prefixed(to_string(location), prefixed(key, message))),
      location_(std::move(location)),
      key_(std::move(key)),
      message_(message) {}

}  // namespace kl
