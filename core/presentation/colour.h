#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace kl {

class Analysis;
struct Device;

/// One colour, as 0xRRGGBB, in the shade that reads on a light background and the shade for a dark one.
struct Colour {
  std::uint32_t light = 0x777777;
  std::uint32_t dark = 0xaaaaaa;

  bool operator==(const Colour&) const = default;
};

/// The colour-blind-safe palette. Indices wrap round.
Colour palette_colour(std::size_t index);

/// Each of `devices` has a colour of its own. It follows from the id, so it is the same in the device list
/// and in every results file, unless another of them claims the same one.
Colour device_colour(const std::vector<Device>& devices, std::string_view id);
/// Of the device that the cell ran on.
Colour device_colour(const Analysis& analysis, std::size_t cell);

}  // namespace kl
