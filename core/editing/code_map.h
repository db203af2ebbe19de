#pragma once

#include <string>
#include <vector>

#include "core/model/build.h"

namespace kl {

// Generated code for reading: without debug information, and with each line tied to its source line.
struct CodeMap {
  struct Origin {
    int file = -1;  // an index into the files that were given; -1 for code from anywhere else
    int line = 0;

    bool operator==(const Origin&) const = default;
  };

  std::string text;
  std::vector<Origin> origins;  // one for each line of `text`
};

// `files` are the names of the user's sources, the main one first.
CodeMap map_code(const Listing& listing, const std::vector<std::string>& files);

}  // namespace kl
