#pragma once

#include <QImage>
#include <optional>
#include <stop_token>

#include "core/data/compare.h"
#include "core/data/picture.h"

namespace kl::gui {

// An output and, if there is one, what it is compared with.
struct BufferPair {
  BufferData actual;
  std::optional<BufferData> reference;  // of the same type and size
  Difference difference;
  uint64_t width = 1;                   // of a row of its picture, in elements
  std::optional<PictureLayout> layout;  // if its numbers can be read as colours
  bool is_other_cell = false;           // the "reference" is only another cell's output

  // Infinite where only one side is a number.
  double error(uint64_t element, size_t component) const;
  bool mismatch(uint64_t element, size_t component) const;
  // The number in full, as its type holds it.
  static QString text(const BufferData& data, uint64_t element, size_t component);
};

// `launch_width` is the first global extent of a 2-D launch, or 0. It shapes a buffer that has only a count.
BufferPair pair_up(BufferData actual, std::optional<BufferData> reference, const Tolerance& tolerance,
                   uint64_t launch_width);

struct BufferPicture {
  QImage image;
  uint64_t step = 1;  // a pixel stands for a square of this many elements a side
  double low = 0, high = 0;
};

// Colours of pixels that the scale cannot show.
inline constexpr QRgb not_finite_colour = 0xffff00ff, mismatch_colour = 0xffff3b30;

// One component's values, or the errors. A pixel of errors shows the worst of its square, so that one wrong
// element in millions is still seen.
BufferPicture draw_buffer(const BufferPair& pair, size_t component, bool errors, const std::stop_token& stop);

}  // namespace kl::gui
