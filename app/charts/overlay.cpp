#include "app/charts/overlay.h"

#include "app/charts/series_style.h"

namespace kl::charts {
namespace {

// Takes the first place that lies inside `area` and is still free.
std::optional<QRectF> claim(std::initializer_list<QRectF> places, const QRectF& area,
                            std::vector<QRectF>& taken) {
  for (const QRectF& place : places) {
    const QRectF ink = place.adjusted(0, 2, 0, -2);
    if (area.contains(ink) &&
        std::ranges::none_of(taken, [&](const QRectF& r) { return r.intersects(ink); })) {
      taken.push_back(ink);
      return place;
    }
  }
  return std::nullopt;
}

}  // namespace

void Overlay::set_chart(const Chart& chart, const Theme& theme) {
  chart_ = &chart;
  theme_ = &theme;
  spots_.clear();
}

QRectF Overlay::pixels(const Spot& spot) const {
  const QCPAxis &x = *parentPlot()->xAxis, &y = *parentPlot()->yAxis;
  return QRectF(QPointF(x.coordToPixel(spot.x.lower), y.coordToPixel(spot.y.lower)),
                QPointF(x.coordToPixel(spot.x.upper), y.coordToPixel(spot.y.upper)))
      .normalized();
}

void Overlay::draw(QCPPainter* painter) {
  if (!chart_) return;
  painter->setFont(chart_font());
  std::vector<QRectF> taken;
  for (const Spot& spot : spots_) {
    if (spot.tile.isValid()) {
      const QRectF box = pixels(spot);
      const double gap = std::min(box.width(), box.height()) > 8 ? 1 : 0;
      painter->setPen(spot.point->doubtful ? QPen(theme_->bad) : QPen(Qt::NoPen));
      painter->setBrush(spot.point->doubtful ? theme_->base : spot.tile);
      painter->drawRect(box.adjusted(gap, gap, -gap, -gap));
    }
    if (!spot.point->label.empty()) draw_label(*painter, spot, taken);
  }
  for (const Guide& guide : chart_->guides) draw_guide(*painter, guide, taken);

  if (chart_->form == ChartForm::strips) return;
  painter->setBrush(Qt::NoBrush);
  painter->setPen(QPen(theme_->text, 1.5));
  for (const Spot& spot : spots_) {
    if (!spot.point->cell || std::ranges::find(selected_, *spot.point->cell) == selected_.end()) continue;
    const QRectF box = pixels(spot);
    if (box.isNull()) {
      painter->drawEllipse(box.center(), 7, 7);
    } else {
      painter->drawRect(box);
    }
  }
}

void Overlay::draw_label(QCPPainter& painter, const Spot& spot, std::vector<QRectF>& taken) const {
  const QRectF box = pixels(spot);
  const QFontMetricsF metrics(painter.font());
  if (spot.tile.isValid() && box.height() < metrics.height()) return;
  const QString text = QString::fromStdString(spot.point->label);
  QRectF label(0, 0, metrics.horizontalAdvance(text) + 2, metrics.height());
  label.moveCenter(box.center());
  painter.setPen(theme_->text);
  std::optional<QRectF> place;
  if (spot.tile.isValid()) {
    if (!spot.point->doubtful) painter.setPen(qGray(spot.tile.rgb()) > 130 ? Qt::black : Qt::white);
    if (box.contains(label)) place = label;
  } else if (box.isNull()) {
    const double dx = label.width() / 2 + 7;
    place = claim({label.translated(dx, 0), label.translated(-dx, 0), label.translated(0, 13),
                   label.translated(0, -13)},
                  clipRect(), taken);
  } else {
    const bool stacked = chart_->form == ChartForm::stacked_bars;
    const double end = stacked ? box.right() : parentPlot()->xAxis->coordToPixel(spot.point->high);
    label.moveLeft(std::max(box.right(), end) + 4);
    // In a stack, only the row's last bar has room beside it.
    const auto follows = [&](const Spot& other) { return other.y == spot.y && other.x.upper > spot.x.upper; };
    if (!stacked || std::ranges::none_of(spots_, follows)) place = claim({label}, clipRect(), taken);
  }
  if (place) painter.drawText(*place, Qt::AlignCenter | Qt::TextDontClip, text);
}

void Overlay::draw_guide(QCPPainter& painter, const Guide& guide, std::vector<QRectF>& taken) const {
  const QRectF area = clipRect();
  const bool vertical = guide.on_key_axis == (chart_->form == ChartForm::lines);
  const double at = (vertical ? parentPlot()->xAxis : parentPlot()->yAxis)->coordToPixel(guide.position);
  painter.setPen(QPen(theme_->muted, 1, Qt::DashLine));
  painter.drawLine(vertical ? QLineF(at, area.top(), at, area.bottom())
                            : QLineF(area.left(), at, area.right(), at));
  const QString text = QString::fromStdString(guide.label);
  const QSizeF size = QFontMetricsF(painter.font()).size(Qt::TextSingleLine, text);
  const QRectF first(vertical ? QPointF(at + 4, area.top()) : QPointF(area.left() + 4, at - size.height()),
                     size);
  const QRectF second =
      vertical ? first.translated(-size.width() - 8, 0) : first.translated(0, size.height());
  if (const auto place = claim({first, second, first.translated(0, size.height())}, area, taken)) {
    painter.drawText(*place, Qt::AlignCenter | Qt::TextDontClip, text);
  }
}

}  // namespace kl::charts
