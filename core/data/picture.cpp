#include "core/data/picture.h"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>

#include "core/support/error.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::uint64_t most_pixels = std::uint64_t{1} << 27;

/// The number that stands for white.
double white(Scalar scalar) {
  if (is_float(scalar)) return 1;
  return scalar == Scalar::u16 ? 65535 : scalar == Scalar::i8 ? 127 : 255;
}

}  // namespace

bool is_picture_name(const std::string& name) {
  return has(std::array{".png", ".jpg", ".jpeg"},
             lower_case(std::filesystem::path(name).extension().string()));
}

BufferData parse_picture(std::string_view bytes, const std::string& file, const ElementType& type,
                         std::optional<std::uint64_t> wanted_bytes) {
  const auto fail = [&](const std::string& why) { return Error({file}, "", why); };
  if (!bytes.starts_with("\x89PNG") && !bytes.starts_with("\xFF\xD8"))
    throw fail("this is neither a PNG nor a JPEG picture");
  if (!builtin_type(type.name) || type.components.size() > 4)
    throw fail("a picture fills scalars or vectors of up to four numbers, not " + type.name);
  const auto* start = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto length = static_cast<int>(std::min<std::size_t>(bytes.size(), INT32_MAX));
  int width = 0;
  int height = 0;
  int stored_channels = 0;
  stbi_info_from_memory(start, length, &width, &height, &stored_channels);
  const std::uint64_t pixels = static_cast<std::uint64_t>(width) * static_cast<std::uint64_t>(height);
  if (pixels > most_pixels)
    throw fail("the picture has more pixels than the limit of " + std::to_string(most_pixels));

  const std::size_t parts = type.components.size();
  std::size_t channels = parts;
  for (const std::size_t colours : {3, 4}) {
    if (parts == 1 && wanted_bytes == pixels * colours * type.size) channels = colours;
  }
  const std::unique_ptr<stbi_us, decltype(&stbi_image_free)> levels(
      stbi_load_16_from_memory(start, length, &width, &height, &stored_channels, static_cast<int>(channels)),
      stbi_image_free);
  if (!levels) throw fail(std::string("the picture is damaged: ") + stbi_failure_reason());

  BufferData data{file, type, {static_cast<std::uint64_t>(width), static_cast<std::uint64_t>(height)}, {}};
  if (channels > parts) data.shape.insert(data.shape.begin(), channels);
  data.bytes.resize(pixels * channels / parts * type.size);
  const Scalar scalar = type.components[0].scalar;
  for (std::uint64_t i = 0; i < pixels * channels; ++i) {
    const double value = levels.get()[i] / 65535.0 * white(scalar);
    store_scalar(scalar, is_float(scalar) ? value : std::round(value),
                 &data.bytes[i / parts * type.size + type.components[i % parts].offset]);
  }
  return data;
}

std::optional<PictureLayout> picture_layout(const BufferData& data, PictureSize input) {
  const std::size_t parts = data.type.components.size();
  if (!builtin_type(data.type.name) || parts == 2 || parts > 4) return std::nullopt;
  for (const std::size_t channels : {1, 3, 4}) {
    const bool fits_type = parts == 1 || parts == channels;
    if (fits_type && input.width > 0 && data.count() * parts == input.width * input.height * channels)
      return PictureLayout{input, channels};
  }
  if (parts > 1 && data.shape.size() == 2) return PictureLayout{{data.shape[0], data.shape[1]}, parts};
  if (parts == 1 && data.shape.size() == 3 && (data.shape[0] == 3 || data.shape[0] == 4))
    return PictureLayout{{data.shape[1], data.shape[2]}, data.shape[0]};
  return std::nullopt;
}

std::uint8_t channel_of(const BufferData& data, const PictureLayout& layout, std::uint64_t pixel,
                        std::size_t channel) {
  const std::size_t parts = data.type.components.size();
  const std::uint64_t number = pixel * layout.channels + std::min(channel, layout.channels - 1);
  const double level = data.value(number / parts, number % parts) / white(data.type.components[0].scalar);
  return level > 0 ? static_cast<std::uint8_t>(std::lround(std::min(level, 1.0) * 255)) : 0;
}

std::string to_png(const BufferData& data, const PictureLayout& layout) {
  const auto [width, height] = layout.size;
  if (width * height > most_pixels)
    throw Error(data.name + " has more pixels than the limit of " + std::to_string(most_pixels));
  const std::size_t channels = std::min<std::size_t>(layout.channels, 3);
  std::vector<std::uint8_t> levels(width * height * channels);
  for (std::size_t i = 0; i < levels.size(); ++i)
    levels[i] = channel_of(data, layout, i / channels, i % channels);
  std::string png;
  const auto append = [](void* file, void* bytes, int count) {
    static_cast<std::string*>(file)->append(static_cast<const char*>(bytes), count);
  };
  if (stbi_write_png_to_func(append, &png, static_cast<int>(width), static_cast<int>(height),
                             static_cast<int>(channels), levels.data(), 0) == 0)
    throw Error("there is not enough memory for a picture of " + data.name);
  return png;
}

}  // namespace kl
