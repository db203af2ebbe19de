#include "app/charts/render.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QPicture>
#include <QSvgGenerator>

#include "app/charts/plot.h"

namespace kl::charts {
namespace {

// QCustomPlot wants to open the paint device itself, with a painter of its own class.
void draw_on(QPaintDevice& device, const Chart& chart, QSize size, const Theme& theme) {
  Plot plot;
  plot.set_chart(chart, theme);
  QCPPainter painter(&device);
  painter.setMode(QCPPainter::pmVectorized);
  painter.setMode(QCPPainter::pmNonCosmetic);
  plot.fit_to(size);
  plot.toPainter(&painter, size.width(), size.height());
}

}  // namespace

QSize natural_size(const Chart& chart, int width) {
  Plot plot;
  plot.set_chart(chart, light_theme());
  const bool upright = chart.form == ChartForm::lines || chart.form == ChartForm::heat_map;
  return {width, std::max(plot.height_for_rows(width, Plot::roomy_bar), upright ? width / 2 : 0)};
}

void paint(QPainter& painter, const QRect& area, const Chart& chart, const Theme& theme) {
  QPicture picture;
  draw_on(picture, chart, area.size(), theme);
  painter.save();
  painter.translate(area.topLeft());
  // Playing a picture scales it by the ratio of the devices' resolutions, which is the caller's business.
  painter.scale(static_cast<double>(picture.logicalDpiX()) / painter.device()->logicalDpiX(),
                static_cast<double>(picture.logicalDpiY()) / painter.device()->logicalDpiY());
  picture.play(&painter);
  painter.restore();
}

std::string render_svg(const Chart& chart, QSize size, const Theme& theme) {
  QBuffer file;
  QSvgGenerator svg;
  svg.setOutputDevice(&file);
  svg.setResolution(96);
  svg.setSize(size);
  svg.setViewBox(QRect({}, size));
  // Qt 6.4 writes these two without escaping them.
  svg.setTitle(QString::fromStdString(chart.title).toHtmlEscaped());
  svg.setDescription(QString::fromStdString(chart.subtitle).toHtmlEscaped());
  draw_on(svg, chart, size, theme);
  return file.data().toStdString();
}

std::string render_png(const Chart& chart, QSize size, const Theme& theme) {
  QImage image(size * 2, QImage::Format_RGB32);
  image.setDevicePixelRatio(2);
  image.fill(theme.base);
  draw_on(image, chart, size, theme);
  QBuffer file;
  image.save(&file, "PNG");
  return file.data().toStdString();
}

std::string render_pdf(const Chart& chart, QSize size, const Theme& theme) {
  QBuffer file;
  file.open(QIODevice::WriteOnly);
  QPdfWriter pdf(&file);
  pdf.setTitle(QString::fromStdString(chart.title));
  pdf.setCreator("Kernel Lab");
  pdf.setResolution(96);
  pdf.setPageSize(QPageSize(QSizeF(size) / 96, QPageSize::Inch, {}, QPageSize::ExactMatch));
  pdf.setPageMargins({});
  draw_on(pdf, chart, size, theme);
  return file.data().toStdString();
}

}  // namespace kl::charts
