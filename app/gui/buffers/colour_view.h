#pragma once

#include <QImage>
#include <QWidget>
#include <functional>

#include "app/gui/buffers/buffer_pair.h"

namespace kl::gui {

struct CaptionedPicture {
  QString caption;
  QImage image;
};

// The output in its own colours and, if it has a reference, that and their difference. The pair has a layout.
std::vector<CaptionedPicture> draw_in_colour(const BufferPair& pair);

// The element of the pixel at `place`, from 0 to 1 along each side: a wrong one, if the pixel has any.
uint64_t element_shown_at(const BufferPair& pair, QPointF place);

// Pictures side by side, each as large as fits.
class ColourView : public QWidget {
public:
  void set_pictures(std::vector<CaptionedPicture> pictures);
  const std::vector<CaptionedPicture>& pictures() const { return pictures_; }
  QRect area_of(size_t picture) const;

  std::function<void(QPointF place)> on_click;

protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

private:
  int column_width() const;

  std::vector<CaptionedPicture> pictures_;
};

}  // namespace kl::gui
