#include "app/charts/heading.h"

#include "app/charts/series_style.h"

namespace kl::charts {
namespace {

constexpr int margin = 10;
constexpr int swatch_width = 22;
constexpr int most_legend_rows = 5;

}  // namespace

void Heading::set_chart(const Chart& chart, const Theme& theme) {
  chart_ = &chart;
  theme_ = &theme;
}

int Heading::lay_out(const QRect& area, QCPPainter* painter) const {
  if (!chart_) return 0;
  const int left = area.left() + margin;
  const int width = std::max(area.width() - 2 * margin, 100);
  int y = area.top() + 6;
  const auto write = [&](const QString& text, const QFont& font, const QColor& colour, const QRect& box) {
    if (!painter) return;
    painter->setFont(font);
    painter->setPen(colour);
    painter->drawText(box, Qt::TextWordWrap | Qt::TextDontClip, text);
  };
  const auto paragraph = [&](const std::string& content, const QFont& font, const QColor& colour) {
    if (content.empty()) return;
    const QString text = QString::fromStdString(content);
    const int height = QFontMetrics(font).boundingRect({0, 0, width, 0}, Qt::TextWordWrap, text).height();
    write(text, font, colour, {left, y, width, height});
    y += height + 1;
  };
  const QFontMetrics metrics(chart_font()), title_metrics(chart_font(13, true));
  const QString subtitle = QString::fromStdString(chart_->subtitle);
  const int indent = title_metrics.horizontalAdvance(QString::fromStdString(chart_->title)) + 12;
  const bool one_line = indent + metrics.horizontalAdvance(subtitle) < width;
  if (one_line) {
    write(subtitle, chart_font(), theme_->muted,
          {left + indent, y + title_metrics.ascent() - metrics.ascent(), width, metrics.height()});
  }
  paragraph(chart_->title, chart_font(13, true), theme_->text);
  if (!one_line) paragraph(chart_->subtitle, chart_font(), theme_->muted);
  if (chart_->form == ChartForm::heat_map) return y - area.top();

  const int row_height = metrics.height() + 2;
  int x = 0, rows = 0;
  y += 2;
  for (const Series& series : chart_->series) {
    if (series.name.empty()) continue;
    const QString name =
        metrics.elidedText(QString::fromStdString(series.name), Qt::ElideMiddle, width - swatch_width);
    const int entry_width = swatch_width + metrics.horizontalAdvance(name);
    if (rows == 0 || x + entry_width > width) {
      x = 0;
      ++rows;
    }
    const int top = y + (rows - 1) * row_height;
    if (rows > most_legend_rows) {
      write("More series than fit here; their points have tooltips.", chart_font(), theme_->muted,
            {left, top, width, row_height});
      break;
    }
    if (painter) draw_swatch(*painter, series, QRectF(left + x, top, swatch_width - 4, metrics.height()));
    write(name, chart_font(), theme_->text, {left + x + swatch_width, top, width, row_height});
    x += entry_width + 14;
  }
  return y + rows * row_height - area.top();
}

void Heading::draw_swatch(QCPPainter& painter, const Series& series, const QRectF& box) const {
  painter.setAntialiasing(true);
  if (chart_->form == ChartForm::bars || chart_->form == ChartForm::stacked_bars) {
    painter.setPen(theme_->shade(series.colour));
    painter.setBrush(bar_colour(series, *theme_));
    painter.drawRect(box.adjusted(5, 2, -2, -2));
    return;
  }
  const bool lines = chart_->form == ChartForm::lines;
  if (lines && series.style != SeriesStyle::markers) {
    painter.setPen(line_pen(series, *theme_));
    painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()));
  }
  if (!lines || series.style != SeriesStyle::line) {
    const QCPScatterStyle style = marker(series, *theme_);
    style.applyTo(&painter, style.pen());
    style.drawShape(&painter, box.center());
  }
}

}  // namespace kl::charts
