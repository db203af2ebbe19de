#include "core/presentation/colour.h"

#include <array>
#include <set>
#include <utility>

#include "core/analysis/analysis.h"

namespace kl {
namespace {

// Okabe and Ito's colours and five of Paul Tol's "muted" scheme. Their second blue comes late.
constexpr std::array<Colour, 12> palette{{{0x0072b2, 0x3d9ee0},
                                          {0xe69f00, 0xf0b232},
                                          {0x009e73, 0x1fbf92},
                                          {0x882255, 0xc9568f},
                                          {0xd55e00, 0xf07b2a},
                                          {0xcc79a7, 0xdd92bc},
                                          {0x555555, 0xcccccc},
                                          {0x332288, 0x9486e8},
                                          {0x999933, 0xc2c24e},
                                          {0x56b4e9, 0x9bd6f7},
                                          {0x44aa99, 0x6fd0bf},
                                          {0xaa4499, 0xd070c0}}};

// Well-known drivers have a colour of their own, so that it does not depend on which others are present.
constexpr std::array<std::pair<std::string_view, std::size_t>, 7> reserved{
    {{builtin_device, 0}, {"pocl", 1}, {"nvidia", 2}, {"intel", 3}, {"amd", 4}, {"clang", 6}, {"native", 5}}};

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

Colour device_colour(const std::vector<Device>& devices, std::string_view id) {
  std::set<std::string_view> ids{id};
  for (const Device& device : devices) ids.insert(device.id);

  std::array<bool, palette.size()> taken{};
  std::size_t displaced_before = 0;
  for (const std::string_view other : ids) {
    const bool displaced = std::exchange(taken[preferred_index(other)], true);
    if (other == id && !displaced) return palette[preferred_index(id)];
    if (other < id && displaced) ++displaced_before;
  }
  // Displaced devices share out the free colours, the unreserved ones first. After those, colours repeat.
  const std::size_t end = reserved.size() + palette.size();
  for (std::size_t index = reserved.size(); index < end; ++index) {
    if (taken[index % palette.size()]) continue;
    if (displaced_before == 0) return palette_colour(index);
    --displaced_before;
  }
  return palette_colour(end + displaced_before);
}

Colour device_colour(const Analysis& analysis, std::size_t cell) {
  return device_colour(analysis.results().devices, analysis.cell(cell).device);
}

}  // namespace kl
