#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kl {

/// One colour, as 0xRRGGBB, in the shade that reads on a light background and the shade for a dark one.
struct Colour {
  std::uint32_t light = 0x777777;
  std::uint32_t dark = 0xaaaaaa;

  bool operator==(const Colour&) const = default;
};

/// The colour-blind-safe palette. Indices wrap round.
Colour palette_colour(std::size_t index);

/// Gives each device a colour of its own. A device's colour follows from its id, so it is the same in the
/// device list and in every results file, unless another device in `ids` claims the same one.
class DeviceColours {
public:
  DeviceColours() = default;
  explicit DeviceColours(std::vector<std::string> ids);

  /// Grey for an id that was not given.
  Colour operator[](std::string_view id) const;

private:
  std::map<std::string, Colour, std::less<>> colours_;
};

}  // namespace kl
