#pragma once

#include <stdexcept>
#include <string>

namespace kl {

/// A place in one of the user's files. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  bool operator==(const Location&) const = default;
};

/// "file:line:column", without the parts that are unknown.
std::string to_string(const Location& location);

/// A failure that the user can mend: bad usage, bad input, a full disk. The command line exits with 2.
/// A failing kernel or driver is never an Error: it is a cell's status.
class Error : public std::runtime_error {
public:
  explicit Error(const std::string& message);
  /// what() starts with the location. `key` is the dotted path of an experiment's key, such as
  /// "buffers.x.count".
  Error(Location location, std::string key, const std::string& message);

  const Location& location() const { return location_; }
  const std::string& key() const { return key_; }
  /// The text without location and key, for showing in place.
  const std::string& message() const { return message_; }

private:
  Location location_;
  std::string key_;
  std::string message_;
};

/// Thrown by calls that have no partial result when their stop token fires.
class Cancelled : public std::runtime_error {
public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace kl
