#pragma once

#include <QWidget>
#include <functional>
#include <memory>

#include "core/presentation/capture/timeline.h"

namespace kl::gui {

// A capture's lanes over time. The wheel, + and - zoom; dragging and the arrow keys move; 0 shows all.
class TimelineView : public QWidget {
public:
  TimelineView();

  void set_capture(std::shared_ptr<const Capture> capture);
  // Everything else is drawn paler.
  void highlight(std::optional<size_t> work);
  double visible_ns() const { return to_ns_ - from_ns_; }

  // Called with the work that was clicked.
  std::function<void(size_t)> chosen;

protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
  QRect plot() const;
  int lane_height() const;
  double time_at(double x) const;
  std::optional<size_t> work_at(QPoint point) const;
  void show_range(double from_ns, double length_ns);
  void zoom(double factor, double around_ns);
  void draw_axis(QPainter& painter) const;

  std::shared_ptr<const Capture> capture_ = std::make_shared<Capture>();
  std::vector<TimelineRow> rows_;  // a slice for each pixel
  std::optional<size_t> highlighted_;
  double from_ns_ = 0;
  double to_ns_ = 1;
  double grabbed_ns_ = 0;
};

}  // namespace kl::gui
