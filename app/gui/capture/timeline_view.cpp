#include "app/gui/capture/timeline_view.h"

#include <QtWidgets>

#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "core/presentation/capture/summary.h"
#include "core/support/units.h"

namespace kl::gui {
namespace {

constexpr int margin = 10;
constexpr int tick_spacing = 110;
// A command that takes next to none of its pixel's time is still drawn this high.
constexpr double least_height = 0.3;
// How far from a thin bar the pointer still means it.
constexpr int reach = 3;
constexpr double shortest_range_ns = 1000;
constexpr double zoom_step = 1.5;

// 1, 2 or 5 times a power of ten.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

// With as many decimals as tell it from its neighbours.
QString tick_label(double ns, double step, double latest) {
  const auto [unit, name] = latest >= 1e9   ? std::pair(1e9, "s")
                            : latest >= 1e6 ? std::pair(1e6, "ms")
                                            : std::pair(1e3, "µs");
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step / unit) - 1e-9)));
  return QString::number(ns / unit, 'f', decimals) + " " + name;
}

}  // namespace

TimelineView::TimelineView() {
  setObjectName("timeline");
  setAccessibleName("Timeline");
  setFocusPolicy(Qt::StrongFocus);
  connect(&Appearance::instance(), &Appearance::changed, this, qOverload<>(&QWidget::update));
}

void TimelineView::set_capture(std::shared_ptr<const Capture> capture) {
  capture_ = std::move(capture);
  highlighted_.reset();
  setFixedHeight(static_cast<int>(capture_->lanes.size()) * lane_height() + fontMetrics().height() +
                 2 * margin);
  show_range(0, capture_->wall_ns);
}

void TimelineView::highlight(std::optional<size_t> work) {
  highlighted_ = work;
  update();
}

int TimelineView::lane_height() const {
  return fontMetrics().height() * (capture_->lanes.size() <= 4 ? 2 : 1) + 2;
}

QRect TimelineView::plot() const {
  int labels = 0;
  for (const std::string& lane : capture_->lanes)
    labels = std::max(labels, fontMetrics().horizontalAdvance(qs(lane)));
  const int left = std::min(labels, width() / 3) + 2 * margin;
  return {left, margin, std::max(1, width() - left - margin), static_cast<int>(rows_.size()) * lane_height()};
}

double TimelineView::time_at(double x) const {
  return from_ns_ + (x - plot().left()) / plot().width() * visible_ns();
}

std::optional<size_t> TimelineView::work_at(QPoint point) const {
  const QRect area = plot();
  if (!area.contains(point)) return std::nullopt;
  const std::vector<TimelineRow::Slice>& slices = rows_[(point.y() - area.top()) / lane_height()].slices;
  for (int distance = 0; distance <= reach; ++distance) {
    for (const int x : {point.x() - area.left() - distance, point.x() - area.left() + distance}) {
      if (x >= 0 && x < std::ssize(slices) && slices[x].work) return slices[x].work;
    }
  }
  return std::nullopt;
}

void TimelineView::show_range(double from_ns, double length_ns) {
  const double whole_ns = std::max(capture_->wall_ns, shortest_range_ns);
  length_ns = std::clamp(length_ns, shortest_range_ns, whole_ns);
  from_ns_ = std::clamp(from_ns, 0.0, whole_ns - length_ns);
  to_ns_ = from_ns_ + length_ns;
  rows_ = timeline(*capture_, TimelineRows::by_lane, from_ns_, to_ns_, plot().width());
  update();
}

void TimelineView::zoom(double factor, double around_ns) {
  factor = std::min(factor, visible_ns() / shortest_range_ns);
  show_range(around_ns - (around_ns - from_ns_) / factor, visible_ns() / factor);
}

void TimelineView::draw_axis(QPainter& painter) const {
  const QRect area = plot();
  const double step = round_step(visible_ns() * tick_spacing / area.width());
  for (auto tick = static_cast<int64_t>(std::ceil(from_ns_ / step));
       static_cast<double>(tick) * step <= to_ns_; ++tick) {
    const double ns = static_cast<double>(tick) * step;
    const int x = area.left() + static_cast<int>((ns - from_ns_) / visible_ns() * area.width());
    painter.setPen(theme().grid);
    painter.drawLine(x, area.top(), x, area.bottom() + 3);
    const QString label = tick_label(ns, step, to_ns_);
    const int label_width = fontMetrics().horizontalAdvance(label);
    painter.setPen(theme().muted);
    painter.drawText(std::min(x - label_width / 2, width() - label_width - 2),
                     area.bottom() + 4 + fontMetrics().ascent(), label);
  }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().base);
  draw_axis(painter);
  const QRect area = plot();
  int top = area.top();
  for (const TimelineRow& row : rows_) {
    const int bottom = top + lane_height();
    painter.setPen(theme().text);
    painter.drawText(QRect(margin, top, area.left() - 2 * margin, lane_height()), Qt::AlignVCenter,
                     qs(row.label));
    painter.setPen(theme().border);
    painter.drawLine(area.left(), bottom, area.right(), bottom);
    int x = area.left();
    for (const TimelineRow::Slice& slice : row.slices) {
      if (slice.work) {
        const QColor colour = theme().shade(work_colour(*capture_, *slice.work));
        const int height =
            static_cast<int>((least_height + (1 - least_height) * slice.busy) * (lane_height() - 4));
        painter.fillRect(x, bottom - height, 1, height,
                         !highlighted_ || highlighted_ == slice.work ? colour : theme().tint(colour, 0.4));
      }
      ++x;
    }
    top = bottom;
  }
  if (!hasFocus()) return;
  painter.setPen(theme().accent);
  painter.drawRect(rect().adjusted(0, 0, -1, -1));
}

bool TimelineView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  std::string text = "Scroll, or press + and -, to zoom. Drag to move. Double-click, or press 0, to see all.";
  if (const std::optional<size_t> index = work_at(help->pos())) {
    const CapturedWork& work = capture_->work[*index];
    text = work_label(work) + "\n" + format_count(work.count) + " in " + format_time(work.time_ns);
  }
  QToolTip::showText(help->globalPos(), plain_tooltip(qs(text)), this);
  return true;
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
  show_range(from_ns_, visible_ns());
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  zoom(std::pow(zoom_step, event->angleDelta().y() / double{QWheelEvent::DefaultDeltasPerStep}),
       time_at(event->position().x()));
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    zoom(key == Qt::Key_Minus ? 1 / zoom_step : zoom_step, (from_ns_ + to_ns_) / 2);
  } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
    show_range(from_ns_ + visible_ns() / (key == Qt::Key_Left ? -5 : 5), visible_ns());
  } else if (key == Qt::Key_0) {
    show_range(0, capture_->wall_ns);
  } else {
    QWidget::keyPressEvent(event);
  }
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  grabbed_ns_ = time_at(event->position().x());
  if (const std::optional<size_t> work = work_at(event->pos()); work && chosen) chosen(*work);
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  show_range(from_ns_ + grabbed_ns_ - time_at(event->position().x()), visible_ns());
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  show_range(0, capture_->wall_ns);
}

}  // namespace kl::gui
