// The plot's axes and interaction. The data is added in plot_series.cpp.

#include "app/charts/plot.h"

#include <cmath>
#include <set>

#include "app/charts/heading.h"
#include "app/charts/overlay.h"
#include "app/charts/series_style.h"
#include "app/charts/tickers.h"

namespace kl::charts {
namespace {

// The span of the values that an axis can show.
class Extent {
public:
  explicit Extent(bool log) : log_(log) {}
  void add(double value) {
    if (log_ && value <= 0) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }
  QCPRange range() const { return low_ <= high_ ? QCPRange(low_, high_) : QCPRange(1, 10); }

private:
  bool log_;
  double low_ = HUGE_VAL, high_ = -HUGE_VAL;
};

// Widens a range by shares of its length, as the axis's scale measures length.
QCPRange padded(QCPRange range, bool log, double below, double above) {
  if (log) {
    const double ratio = std::max(range.upper / range.lower, 2.0);
    return {range.lower / std::pow(ratio, below), range.upper * std::pow(ratio, above)};
  }
  const double size = range.size() > 0 ? range.size() : std::max(range.upper, 1.0);
  return {range.lower - size * below, range.upper + size * above};
}

QCPRange category_range(const Axis& axis) {
  return {-0.5, static_cast<double>(axis.categories.size()) - 0.5};
}

}  // namespace

Plot::Plot()
    : heading_(new Heading(this)),
      overlay_(new Overlay(this)),
      band_(new QRubberBand(QRubberBand::Rectangle, this)) {
  plotLayout()->insertRow(0);
  plotLayout()->addElement(0, 0, heading_);
  auto* body = new QCPLayoutGrid;
  QCPAxisRect* area = axisRect();
  plotLayout()->take(area);
  plotLayout()->addElement(1, 0, body);
  body->addElement(0, 0, area);
  plotLayout()->setRowSpacing(0);
  area->setMinimumMargins({10, 6, 26, 6});
  setAutoAddPlottableToLegend(false);
  setPlottingHint(QCP::phCacheLabels, false);  // cached labels are blurred on scaled screens
}

void Plot::set_chart(Chart chart, const Theme& theme) {
  zoomed_ = zoomed_ && chart.title == chart_.title && chart.subtitle == chart_.subtitle &&
            chart.value.log == chart_.value.log && chart.value.unit == chart_.value.unit;
  clearPlottables();
  if (scale_) {
    QCPLayout* body = scale_->layout();
    body->remove(std::exchange(scale_, nullptr));
    body->simplify();
  }
  chart_ = std::move(chart);
  theme_ = &theme;
  heading_->set_chart(chart_, theme);
  overlay_->set_chart(chart_, theme);
  setBackground(theme.base);

  Extent keys(chart_.key.log), values(chart_.value.log);
  std::set<double> distinct_keys;
  for (const Series& series : chart_.series) {
    for (const ChartPoint& point : series.points) {
      keys.add(point.key);
      distinct_keys.insert(point.key);
      for (const double value : {point.low, point.value, point.high}) values.add(value);
    }
  }
  for (const Guide& guide : chart_.guides) (guide.on_key_axis ? keys : values).add(guide.position);
  if (chart_.form != ChartForm::heat_map && chart_.form != ChartForm::strips) values.add(chart_.bar_origin);
  keys_ = keys.range();
  values_ = values.range();

  // A sweep's own values make better ticks than round numbers.
  constexpr size_t most_ticks = 16;
  QVector<double> ticks;
  if (!in_rows() && chart_.kind != ChartKind::roofline && distinct_keys.size() <= most_ticks)
    ticks = QVector<double>(distinct_keys.begin(), distinct_keys.end());
  const Axis& upright = chart_.form == ChartForm::lines ? chart_.value : chart_.second_key;
  set_up_axis(*xAxis, in_rows() ? chart_.value : chart_.key, ticks);
  set_up_axis(*yAxis, in_rows() ? chart_.key : upright);
  yAxis->setRangeReversed(in_rows());
  if (in_rows()) yAxis->setLabel({});

  switch (chart_.form) {
    case ChartForm::bars:
      add_bars();
      break;
    case ChartForm::stacked_bars:
      add_stacked_bars();
      break;
    case ChartForm::strips:
      add_strips();
      break;
    case ChartForm::lines:
      add_lines();
      break;
    case ChartForm::heat_map:
      add_tiles();
      break;
  }
  fit_to(size());
  replot(rpQueuedReplot);
}

void Plot::set_up_axis(QCPAxis& axis, const Axis& description, const QVector<double>& ticks) {
  const bool numeric = description.categories.empty();
  axis.setVisible(!chart_.series.empty());
  axis.setScaleType(description.log && numeric ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  axis.setNumberFormat("g");  // no label is taken for a power of ten and rewritten
  axis.setLabel(QString::fromStdString(description.label));
  axis.setLabelFont(chart_font());
  axis.setLabelColor(theme_->muted);
  axis.setLabelPadding(3);
  axis.setTickLabelFont(chart_font());
  axis.setTickLabelColor(numeric ? theme_->muted : theme_->text);
  axis.setBasePen(QPen(theme_->border));
  axis.setTickPen(Qt::NoPen);
  axis.grid()->setVisible(numeric && !chart_.series.empty());
  axis.grid()->setPen(QPen(theme_->grid));
  axis.grid()->setZeroLinePen(Qt::NoPen);
  set_ticker(axis, description, ticks);
}

int Plot::height_for_rows(int width, int bar) const {
  constexpr int axis_height = 48;
  int body = 130;
  if (in_rows() && !chart_.series.empty()) {
    const std::vector<int> bars = bars_per_row();
    const int fullest = chart_.form == ChartForm::bars && !bars.empty() ? std::ranges::max(bars) : 1;
    body = static_cast<int>(bars.size()) * (fullest * bar + (fullest > 1 ? 4 : 0)) +
           (chart_.guides.empty() ? 0 : bar);
  } else if (chart_.form == ChartForm::heat_map) {
    body = std::clamp(static_cast<int>(chart_.second_key.categories.size()) * bar, body, 25 * bar);
  }
  return heading_->height_for(width) + body + axis_height;
}

void Plot::fit_to(QSize size) {
  const int height = heading_->height_for(size.width());
  heading_->setMinimumSize(0, height);
  heading_->setMaximumSize(QWIDGETSIZE_MAX, height);
  if (!zoomed_) fit_ranges(size.width());
}

double Plot::left_end() const {
  if (values_.lower == 0) return 0;
  const double room_for_shortest_bar = chart_.value.log ? 0.12 : 0.05;
  return padded(values_, chart_.value.log, room_for_shortest_bar, 0).lower;
}

void Plot::fit_ranges(int width) {
  const bool log = chart_.value.log;
  if (chart_.form == ChartForm::heat_map) {
    xAxis->setRange(category_range(chart_.key));
    yAxis->setRange(category_range(chart_.second_key));
  } else if (chart_.form == ChartForm::lines) {
    xAxis->setRange(chart_.key.categories.empty() ? padded(keys_, chart_.key.log, 0.04, 0.04)
                                                  : category_range(chart_.key));
    yAxis->setRange(padded(values_, log, values_.lower == 0 ? 0 : 0.08, 0.08));
  } else {
    // The labels beside the bars need room inside the axes.
    int label_width = 0;
    const QFontMetrics metrics(chart_font());
    for (const Spot& spot : overlay_->spots()) {
      if (spot.point->label.empty()) continue;
      label_width =
          std::max(label_width, metrics.horizontalAdvance(QString::fromStdString(spot.point->label)));
    }
    constexpr double label_gap = 12, largest_share = 0.6;
    const double axis_length = std::max(width, 200) * 0.6 - 40;  // Row names and margins take the rest.
    const double share = std::min((label_width + label_gap) / axis_length, largest_share);
    xAxis->setRange(padded({left_end(), values_.upper}, log, 0, share / (1 - share)));
    QCPRange rows = category_range(chart_.key);
    if (!chart_.guides.empty()) rows.lower -= 0.5;  // for the guide's label
    yAxis->setRange(rows);
  }
}

void Plot::select(std::vector<size_t> cells) {
  overlay_->select(std::move(cells));
  replot(rpQueuedReplot);
}

void Plot::zoom(double factor, std::optional<QPointF> centre) {
  const QPointF at = centre.value_or(axisRect()->center());
  xAxis->scaleRange(1 / factor, xAxis->pixelToCoord(at.x()));
  if (!in_rows()) yAxis->scaleRange(1 / factor, yAxis->pixelToCoord(at.y()));
  zoomed_ = true;
  replot(rpQueuedReplot);
}

void Plot::reset_zoom() {
  zoomed_ = false;
  fit_to(size());
  replot(rpQueuedReplot);
}

std::optional<QPoint> Plot::position_of(size_t cell) const {
  for (const Spot& spot : overlay_->spots()) {
    if (spot.point->cell != cell) continue;
    const QRectF box = overlay_->pixels(spot);
    return QPointF(box.right(), box.center().y()).toPoint();
  }
  return std::nullopt;
}

const Spot* Plot::spot_at(QPointF position) const {
  const Spot* nearest = nullptr;
  double distance = 10;
  for (const Spot& spot : overlay_->spots()) {
    const QRectF box = overlay_->pixels(spot);
    const double away = std::hypot(position.x() - std::clamp(position.x(), box.left(), box.right()),
                                   position.y() - std::clamp(position.y(), box.top(), box.bottom()));
    if (away < distance) {
      distance = away;
      nearest = &spot;
    }
  }
  return nearest;
}

bool Plot::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QCustomPlot::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const Spot* spot = spot_at(help->pos());
  const QString text = spot ? QString::fromStdString(spot->point->tooltip).toHtmlEscaped() : QString();
  QToolTip::showText(help->globalPos(), text.isEmpty() ? text : "<p style='white-space:pre'>" + text + "</p>",
                     this);
  return true;
}

void Plot::resizeEvent(QResizeEvent* event) {
  fit_to(size());
  QCustomPlot::resizeEvent(event);
}

void Plot::wheelEvent(QWheelEvent* event) {
  // The plain wheel is left to scroll a tall chart.
  event->setAccepted(event->modifiers().testFlag(Qt::ControlModifier));
  if (event->isAccepted()) zoom(std::pow(1.25, event->angleDelta().y() / 120.0), event->position());
}

void Plot::mousePressEvent(QMouseEvent* event) {
  pressed_at_ = event->pos();
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
  const Spot* spot = spot_at(event->position());
  setCursor(spot && spot->point->cell ? Qt::PointingHandCursor : Qt::ArrowCursor);
  if (!event->buttons().testFlag(Qt::LeftButton)) return;
  QRect box = QRect::span(pressed_at_, event->pos());
  if (in_rows()) box = {box.left(), 0, box.width(), height()};
  box &= axisRect()->rect();
  band_->setGeometry(box);
  band_->setVisible(std::min(box.width(), box.height()) >= QApplication::startDragDistance());
}

void Plot::mouseReleaseEvent(QMouseEvent* event) {
  if (band_->isVisible()) {
    band_->hide();
    const QRect box = band_->geometry();
    xAxis->setRange(xAxis->pixelToCoord(box.left()), xAxis->pixelToCoord(box.right()));
    if (!in_rows()) yAxis->setRange(yAxis->pixelToCoord(box.bottom()), yAxis->pixelToCoord(box.top()));
    zoomed_ = true;
    replot(rpQueuedReplot);
  } else if (const Spot* spot = spot_at(event->position()); spot && spot->point->cell && on_cell_clicked) {
    on_cell_clicked(*spot->point->cell);
  }
}

}  // namespace kl::charts
