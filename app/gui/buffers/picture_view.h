#pragma once

#include <QWidget>
#include <functional>

#include "app/gui/buffers/buffer_pair.h"

namespace kl::gui {

// A buffer's picture, as large as fits, with its colour scale and a ring round one element.
class PictureView : public QWidget {
public:
  PictureView() { setMinimumSize(140, 60); }

  void set_picture(BufferPicture picture, uint64_t row_width, bool errors);
  const QImage& image() const { return picture_.image; }
  void mark(uint64_t element);

  std::function<void(uint64_t element)> on_click;

protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

private:
  QRectF image_area() const;

  BufferPicture picture_;
  QImage marks_;
  uint64_t row_width_ = 1, marked_ = 0;
  bool errors_ = false;
};

}  // namespace kl::gui
