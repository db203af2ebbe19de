#include "app/gui/buffers/colour_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "app/gui/support/appearance.h"

namespace kl::gui {
namespace {

constexpr uint64_t largest_shown_side = 1024;
constexpr int colour_margin = 8;

QImage colours_of(const BufferData& data, const PictureLayout& layout) {
  const auto [width, height] = layout.size;
  const uint64_t step = (std::max(width, height) + largest_shown_side - 1) / largest_shown_side;
  QImage image(static_cast<int>((width + step - 1) / step), static_cast<int>((height + step - 1) / step),
               QImage::Format_RGB32);
  for (int y = 0; y < image.height(); ++y) {
    auto* row = reinterpret_cast<QRgb*>(image.scanLine(y));
    for (int x = 0; x < image.width(); ++x) {
      const uint64_t pixel = (y * width + x) * step;
      row[x] = qRgb(channel_of(data, layout, pixel, 0), channel_of(data, layout, pixel, 1),
                    channel_of(data, layout, pixel, 2));
    }
  }
  return image;
}

// A pixel shows the worst error of those that it stands for, against the worst of all.
CaptionedPicture difference_of(const BufferPair& pair, QSize size) {
  const auto [width, height] = pair.layout->size;
  const size_t parts = pair.actual.type.components.size(), channels = pair.layout->channels;
  const double worst = pair.difference.max_absolute;
  QImage image(size, QImage::Format_RGB32);
  image.fill(Qt::black);
  for (uint64_t number = 0; worst > 0 && number < width * height * channels; ++number) {
    const double error = pair.error(number / parts, number % parts);
    if (error == 0) continue;
    const uint64_t pixel = number / channels;
    QRgb& shown = reinterpret_cast<QRgb*>(image.scanLine(
        static_cast<int>(pixel / width * size.height() / height)))[pixel % width * size.width() / width];
    const int level = error == worst ? 255 : static_cast<int>(255 * error / worst);
    const auto raised = [&](int old, size_t colour) {
      return channels == 1 || number % channels == colour || number % channels == 3 ? std::max(old, level)
                                                                                    : old;
    };
    shown = qRgb(raised(qRed(shown), 0), raised(qGreen(shown), 1), raised(qBlue(shown), 2));
  }
  return {worst == 0 ? "No difference" : QString("Difference, up to %1").arg(worst, 0, 'g', 3), image};
}

}  // namespace

std::vector<CaptionedPicture> draw_in_colour(const BufferPair& pair) {
  const QImage output = colours_of(pair.actual, *pair.layout);
  if (!pair.reference) return {{"Output", output}};
  return {{"Output", output},
          {pair.is_other_cell ? "The other cell" : "Reference", colours_of(*pair.reference, *pair.layout)},
          difference_of(pair, output.size())};
}

uint64_t element_shown_at(const BufferPair& pair, QPointF place) {
  const auto [width, height] = pair.layout->size;
  const size_t parts = pair.actual.type.components.size(), channels = pair.layout->channels;
  const uint64_t pixel = static_cast<uint64_t>(place.y() * static_cast<double>(height)) * width +
                         static_cast<uint64_t>(place.x() * static_cast<double>(width));
  for (uint64_t number = pixel * channels; number < (pixel + 1) * channels; ++number) {
    if (pair.mismatch(number / parts, number % parts)) return number / parts;
  }
  return pixel * channels / parts;
}

int ColourView::column_width() const {
  return (width() - colour_margin) / static_cast<int>(pictures_.size());
}

QRect ColourView::area_of(size_t picture) const {
  const int top = fontMetrics().height() + colour_margin;
  return {QPoint(colour_margin + static_cast<int>(picture) * column_width(), top),
          pictures_[picture].image.size().scaled(column_width() - colour_margin,
                                                 height() - top - colour_margin, Qt::KeepAspectRatio)};
}

void ColourView::mousePressEvent(QMouseEvent* event) {
  for (size_t picture = 0; picture < pictures_.size(); ++picture) {
    const QRect area = area_of(picture);
    if (!area.contains(event->pos())) continue;
    const QPointF inside = event->pos() - area.topLeft();
    on_click({inside.x() / area.width(), inside.y() / area.height()});
    return;
  }
}

void ColourView::set_pictures(std::vector<CaptionedPicture> pictures) {
  pictures_ = std::move(pictures);
  update();
}

void ColourView::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().base);
  painter.setPen(theme().muted);
  if (pictures_.empty()) {
    painter.drawText(rect(), Qt::AlignCenter, "Drawing…");
    return;
  }
  const int room = column_width() - colour_margin;
  for (size_t picture = 0; picture < pictures_.size(); ++picture) {
    const auto& [caption, image] = pictures_[picture];
    const QRect area = area_of(picture);
    painter.drawText(QRect(area.left(), colour_margin / 2, room, fontMetrics().height()),
                     fontMetrics().elidedText(caption, Qt::ElideRight, room));
    const bool shrinks = area.width() < image.width();
    painter.drawImage(area.topLeft(),
                      image.scaled(area.size(), Qt::IgnoreAspectRatio,
                                   shrinks ? Qt::SmoothTransformation : Qt::FastTransformation));
  }
}

}  // namespace kl::gui
