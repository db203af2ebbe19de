#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kl::test {

/// One of the lab's own parsers. `read` may throw Error, or Garbled for a worker's bytes, and nothing else;
/// it throws std::logic_error where what was parsed breaks a promise.
struct Parser {
  std::string name;
  void (*read)(std::string_view bytes);
  std::vector<std::string> seeds;  ///< Valid inputs.
};

const std::vector<Parser>& parsers();

/// Returns whether the parser accepted the bytes.
bool accepts(const Parser& parser, std::string_view bytes);

}  // namespace kl::test
