#include "app/gui/buffers/picture_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "app/gui/support/appearance.h"

namespace kl::gui {
namespace {

constexpr int margin = 8;
constexpr int scale_width = 96;

/// The mismatches alone, each grown so that it survives scaling down; a null image if there are none.
QImage mismatch_marks(const QImage& image) {
  const int reach = std::max(image.width(), image.height()) / 160;
  QImage marks;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      if (image.pixel(x, y) != mismatch_colour) continue;
      if (marks.isNull()) (marks = image).fill(Qt::transparent);
      const QRect mark = QRect(x, y, 1, 1).adjusted(-reach, -reach, reach, reach) & image.rect();
      for (int row = mark.top(); row <= mark.bottom(); ++row)
        std::fill_n(reinterpret_cast<QRgb*>(marks.scanLine(row)) + mark.left(), mark.width(),
                    mismatch_colour);
    }
  }
  return marks;
}

}  // namespace

void PictureView::set_picture(BufferPicture picture, uint64_t row_width, bool errors) {
  picture_ = std::move(picture);
  marks_ = errors ? mismatch_marks(picture_.image) : QImage();
  row_width_ = row_width;
  errors_ = errors;
  update();
}

void PictureView::mark(uint64_t element) {
  marked_ = element;
  update();
}

QRectF PictureView::image_area() const {
  const QSizeF room(width() - scale_width - 2 * margin, height() - 2 * margin);
  // A very thin buffer is stretched, or it could not be seen.
  const QSizeF size = QSizeF(picture_.image.size()).scaled(room, Qt::KeepAspectRatio).expandedTo({24, 24});
  return {QPointF(margin, margin), size};
}

void PictureView::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().base);
  painter.setPen(theme().muted);
  if (picture_.image.isNull()) {
    painter.drawText(rect(), Qt::AlignCenter, "Drawing…");
    return;
  }
  const QRectF area = image_area();
  // Beside mismatches, differences within the tolerance fade.
  const double strength = marks_.isNull() ? 1 : 0.3;
  painter.setOpacity(strength);
  painter.drawImage(area, picture_.image);
  painter.setOpacity(1);
  painter.drawImage(area, marks_);

  const int line = fontMetrics().height();
  const QRectF scale(area.right() + margin, margin, 10, height() - 2 * margin - line - 6);
  QLinearGradient gradient(scale.bottomLeft(), scale.topLeft());
  for (int stop = 0; stop <= 4; ++stop) gradient.setColorAt(stop / 4.0, charts::scale_colour(stop / 4.0));
  painter.setOpacity(strength);
  painter.fillRect(scale, gradient);
  painter.setOpacity(1);
  const QRectF labels(scale.right() + 4, scale.top(), scale_width, scale.height());
  painter.drawText(labels, Qt::AlignTop, QString::number(picture_.high, 'g', 3));
  painter.drawText(labels, Qt::AlignBottom, QString::number(picture_.low, 'g', 3));
  painter.fillRect(QRectF(scale.left(), scale.bottom() + 9, 10, 10),
                   QColor(errors_ ? mismatch_colour : not_finite_colour));
  painter.drawText(QRectF(labels.left(), scale.bottom() + 6, scale_width, line),
                   errors_ ? "mismatch" : "not finite");

  const uint64_t column = marked_ % row_width_ / picture_.step, row = marked_ / row_width_ / picture_.step;
  const QPointF centre(
      area.left() + (static_cast<double>(column) + 0.5) * area.width() / picture_.image.width(),
      area.top() + (static_cast<double>(row) + 0.5) * area.height() / picture_.image.height());
  painter.setRenderHint(QPainter::Antialiasing);
  for (const QPen& pen : {QPen(Qt::black, 3), QPen(Qt::white, 1.5)}) {
    painter.setPen(pen);
    painter.drawEllipse(centre, 6, 6);
  }
}

void PictureView::mousePressEvent(QMouseEvent* event) {
  const QRectF area = image_area();
  if (picture_.image.isNull() || !area.contains(event->position())) return;
  const QPointF at = event->position() - area.topLeft();
  const auto column = static_cast<uint64_t>(at.x() / area.width() * picture_.image.width());
  const auto row = static_cast<uint64_t>(at.y() / area.height() * picture_.image.height());
  on_click(row * picture_.step * row_width_ + std::min(column * picture_.step, row_width_ - 1));
}

}  // namespace kl::gui
