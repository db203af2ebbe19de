#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/buffer_data.h"

/// PNG and JPEG pictures as buffers' contents, and buffers as pictures. Mistakes throw Error, naming the
/// file.
namespace kl {

bool is_picture_name(const std::string& name);

/// A pixel is one element: grey, grey and alpha, RGB or RGBA, by the type's components. Where `wanted_bytes`
/// asks for three or four scalars a pixel, those are its colours. Floats run from 0 to 1.
BufferData parse_picture(std::string_view bytes, const std::string& file, const ElementType& type,
                         std::optional<std::uint64_t> wanted_bytes = {});

struct PictureSize {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
};

/// How a buffer's numbers make a picture.
struct PictureLayout {
  PictureSize size;
  std::size_t channels = 1;
};

/// By the size of the experiment's input picture where the buffer fits that, and else by its own shape.
/// Nothing for a buffer that is no picture.
std::optional<PictureLayout> picture_layout(const BufferData& data, PictureSize input = {});

/// One channel of a pixel, from 0 to 255. Floats are taken from 0 to 1, and grey gives every colour.
std::uint8_t channel_of(const BufferData& data, const PictureLayout& layout, std::uint64_t pixel,
                        std::size_t channel);

/// Without alpha, which kernels often leave at 0.
std::string to_png(const BufferData& data, const PictureLayout& layout);

}  // namespace kl
