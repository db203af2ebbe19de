#pragma once

#include <array>
#include <string_view>

namespace kl {

/// How a native baseline uses the cores.
enum class Threading { serial, openmp, tbb };

inline std::string_view to_string(Threading threading) {
  constexpr std::array names{"serial", "openmp", "tbb"};
  return names.at(static_cast<std::size_t>(threading));
}

}  // namespace kl
