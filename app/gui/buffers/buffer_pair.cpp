#include "app/gui/buffers/buffer_pair.h"

#include <QLocale>
#include <charconv>
#include <cmath>
#include <cstring>

#include "app/charts/theme.h"

namespace kl::gui {
namespace {

constexpr uint64_t largest_side = 512;

const char* address_of(const BufferData& data, uint64_t element, size_t component) {
  return data.bytes.data() + element * data.type.size + data.type.components[component].offset;
}

template <class Integer>
QString integer_at(const char* address) {
  Integer value = 0;
  std::memcpy(&value, address, sizeof value);
  return QString::number(value);
}

}  // namespace

double BufferPair::error(uint64_t element, size_t component) const {
  const double got = actual.value(element, component), wanted = reference->value(element, component);
  if (got == wanted || (std::isnan(got) && std::isnan(wanted))) return 0;
  return std::isfinite(got) && std::isfinite(wanted) ? std::abs(got - wanted) : HUGE_VAL;
}

bool BufferPair::mismatch(uint64_t element, size_t component) const {
  if (!reference || difference.mismatches == 0) return false;
  const Scalar scalar = actual.type.components[component].scalar;
  if (!is_float(scalar)) {
    return std::memcmp(address_of(actual, element, component), address_of(*reference, element, component),
                       size_of(scalar)) != 0;
  }
  const double off = error(element, component);
  return std::isinf(off) ||
         off > difference.atol + difference.rtol * std::abs(reference->value(element, component));
}

QString BufferPair::text(const BufferData& data, uint64_t element, size_t component) {
  const double value = data.value(element, component);
  switch (data.type.components[component].scalar) {
    case Scalar::i64:
      return integer_at<qint64>(address_of(data, element, component));
    case Scalar::u64:
      return integer_at<quint64>(address_of(data, element, component));
    case Scalar::f16:
    case Scalar::f32: {
      // The shortest digits that identify the float, not the double that it widens to.
      char digits[32];
      return QString::fromLatin1(
          digits, std::to_chars(digits, std::end(digits), static_cast<float>(value)).ptr - digits);
    }
    case Scalar::f64:
      return QString::number(value, 'g', QLocale::FloatingPointShortest);
    default:
      return QString::number(static_cast<qint64>(value));
  }
}

BufferPair pair_up(BufferData actual, std::optional<BufferData> reference, const Tolerance& tolerance,
                   uint64_t launch_width) {
  BufferPair pair{.actual = std::move(actual)};
  if (reference && reference->type == pair.actual.type &&
      reference->bytes.size() == pair.actual.bytes.size()) {
    pair.reference = std::move(reference);
    pair.difference = compare_buffers(pair.actual, *pair.reference, tolerance);
  }
  const uint64_t count = pair.actual.count();
  const bool has_launch_shape = launch_width > 0 && count % launch_width == 0;
  pair.width = has_launch_shape ? launch_width : static_cast<uint64_t>(std::ceil(std::sqrt(count)));
  if (pair.actual.shape.size() > 1) pair.width = pair.actual.shape.front();
  pair.width = std::max<uint64_t>(pair.width, 1);
  return pair;
}

BufferPicture draw_buffer(const BufferPair& pair, size_t component, bool errors,
                          const std::stop_token& stop) {
  const uint64_t count = pair.actual.count();
  const uint64_t height = (count + pair.width - 1) / pair.width;
  const uint64_t step =
      std::max<uint64_t>((std::max(pair.width, height) + largest_side - 1) / largest_side, 1);
  const uint64_t columns = (pair.width + step - 1) / step, rows = (height + step - 1) / step;

  struct Pixel {
    double value = 0;
    bool present = false, mismatch = false;
  };
  std::vector<Pixel> pixels(columns * rows);
  const uint64_t stride = errors ? 1 : step;
  for (uint64_t y = 0; y < height && !stop.stop_requested(); y += stride) {
    for (uint64_t x = 0; x < pair.width && y * pair.width + x < count; x += stride) {
      const uint64_t element = y * pair.width + x;
      Pixel& pixel = pixels[y / step * columns + x / step];
      pixel.present = true;
      pixel.value = errors ? std::max(pixel.value, pair.error(element, component))
                           : pair.actual.value(element, component);
      pixel.mismatch = pixel.mismatch || (errors && pair.mismatch(element, component));
    }
  }

  BufferPicture picture{QImage(static_cast<int>(columns), static_cast<int>(rows), QImage::Format_ARGB32),
                        step, HUGE_VAL, -HUGE_VAL};
  for (const Pixel& pixel : pixels) {
    if (!pixel.present || pixel.mismatch || !std::isfinite(pixel.value)) continue;
    picture.low = std::min(picture.low, pixel.value);
    picture.high = std::max(picture.high, pixel.value);
  }
  if (picture.low > picture.high) picture.low = picture.high = 0;
  for (uint64_t i = 0; i < pixels.size(); ++i) {
    const Pixel& pixel = pixels[i];
    const double share = picture.high > picture.low
                             ? (pixel.value / 2 - picture.low / 2) / (picture.high / 2 - picture.low / 2)
                             : 0;
    QRgb colour = std::isfinite(pixel.value) ? charts::scale_colour(share) : not_finite_colour;
    if (pixel.mismatch) colour = mismatch_colour;
    picture.image.setPixel(static_cast<int>(i % columns), static_cast<int>(i / columns),
                           pixel.present ? colour : 0);
  }
  return picture;
}

}  // namespace kl::gui
