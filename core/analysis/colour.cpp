#include "core/analysis/colour.h"

#include <algorithm>
#include <array>
#include <utility>

namespace kl {
namespace {

// Okabe and Ito's colours, then five of Paul Tol's "muted" scheme.
constexpr std::array<Colour, 12> palette{{{0x0072b2, 0x3d9ee0},
                                          {0xe69f00, 0xf0b232},
                                          {0x009e73, 0x1fbf92},
                                          {0x56b4e9, 0x9bd6f7},
                                          {0xd55e00, 0xf07b2a},
                                          {0xcc79a7, 0xdd92bc},
                                          {0x555555, 0xcccccc},
                                          {0x332288, 0x9486e8},
                                          {0x999933, 0xc2c24e},
                                          {0x882255, 0xc9568f},
                                          {0x44aa99, 0x6fd0bf},
                                          {0xaa4499, 0xd070c0}}};

// Well-known drivers have a colour of their own, so that it does not depend on which others are present.
constexpr std::array<std::pair<std::string_view, std::size_t>, 7> reserved{
    {{"builtin", 0}, {"pocl", 1}, {"nvidia", 2}, {"intel", 3}, {"amd", 4}, {"clang", 6}, {"native", 5}}};

std::size_t preferred_index(std::string_view id) {
  for (const auto& [word, index] : reserved) {
    if (id.starts_with(word)) return index;
  }
  std::size_t sum = 0;
  for (const unsigned char c : id) sum += c;
  return reserved.size() + sum % (palette.size() - reserved.size());
}

}  // namespace

Colour palette_colour(std::size_t index) {
  return palette[index % palette.size()];
}

DeviceColours::DeviceColours(std::vector<std::string> ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

  std::array<bool, palette.size()> taken{};
  std::vector<std::string> displaced;
  for (auto& id : ids) {
    const std::size_t index = preferred_index(id);
    if (std::exchange(taken[index], true)) {
      displaced.push_back(std::move(id));
    } else {
      colours_.emplace(std::move(id), palette[index]);
    }
  }
  // The unreserved colours go first; once every colour is taken they repeat.
  std::size_t next = reserved.size();
  for (auto& id : displaced) {
    while (next < reserved.size() + palette.size() && taken[next % palette.size()]) ++next;
    colours_.emplace(std::move(id), palette_colour(next++));
  }
}

Colour DeviceColours::operator[](std::string_view id) const {
  const auto found = colours_.find(id);
  return found == colours_.end() ? Colour{} : found->second;
}

}  // namespace kl
