#pragma once

#include <QImage>
#include <QWidget>

#include "app/gui/buffers/buffer_pair.h"

namespace kl::gui {

struct CaptionedPicture {
  QString caption;
  QImage image;
};

// The output in its own colours and, if it has a reference, that and their difference. The pair has a layout.
std::vector<CaptionedPicture> draw_in_colour(const BufferPair& pair);

// Pictures side by side, each as large as fits.
class ColourView : public QWidget {
public:
  void set_pictures(std::vector<CaptionedPicture> pictures);
  const std::vector<CaptionedPicture>& pictures() const { return pictures_; }

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  std::vector<CaptionedPicture> pictures_;
};

}  // namespace kl::gui
