#include "app/gui/editor/line_overlay.h"

#include <QPainter>

#include "app/gui/editor/code_view.h"
#include "app/gui/support/appearance.h"

namespace kl::gui {
namespace {

// After those for numbers, problems and folding.
constexpr int heat_margin = 3;

// Empty for a line that is folded away or does not exist.
QRect row_of_line(CodeView& view, int line) {
  if (line < 1 || line > view.lines() || !view.SendScintilla(CodeView::SCI_GETLINEVISIBLE, line - 1))
    return {};
  const long start = view.SendScintilla(CodeView::SCI_POSITIONFROMLINE, line - 1);
  return {0, static_cast<int>(view.SendScintilla(CodeView::SCI_POINTYFROMPOSITION, 0UL, start)),
          view.viewport()->width(), view.textHeight(line - 1)};
}

QFont zoomed_font(CodeView& view, double scale) {
  QFont font = code_font();
  font.setPointSizeF(std::max(
      scale * (font.pointSizeF() + static_cast<double>(view.SendScintilla(CodeView::SCI_GETZOOM))), 4.0));
  return font;
}

}  // namespace

LineOverlay LineOverlay::part_for(const std::filesystem::path& file) const {
  LineOverlay part{.step = step && step->file == file ? step : std::nullopt};
  std::ranges::copy_if(heat, std::back_inserter(part.heat),
                       [&](const LineHeat& line) { return line.file == file; });
  return part;
}

void LineOverlay::fit_margin(CodeView& view) const {
  view.setMarginMarkerMask(heat_margin, 0);
  view.setMarginWidth(heat_margin,
                      heat.empty() ? 0 : QFontMetrics(zoomed_font(view, 1)).horizontalAdvance("100% "));
}

void LineOverlay::paint(CodeView& view) const {
  if (heat.empty() && !step) return;
  const charts::Theme& colours = theme();
  QPainter painter(view.viewport());
  int left = 0;
  for (int margin = 0; margin < heat_margin; ++margin) left += view.marginWidth(margin);
  const int width = view.marginWidth(heat_margin);
  painter.setFont(zoomed_font(view, 0.85));
  painter.setPen(colours.text);
  for (const LineHeat& line : heat) {
    const QRect row = row_of_line(view, line.line);
    const int percent = qRound(100 * line.share);
    if (row.isEmpty() || (percent == 0 && !line.has_advice)) continue;
    const QRect box(left, row.top() + 1, width - 2, row.height() - 2);
    const QColor& hue = line.has_advice ? colours.warning : colours.accent;
    painter.fillRect(box, colours.tint(hue, 0.1));
    painter.fillRect(box.left(), box.top(), std::max(qRound(box.width() * line.share), 1), box.height(),
                     colours.tint(hue, 0.5));
    painter.drawText(box.adjusted(0, 0, -2, 0), Qt::AlignRight | Qt::AlignVCenter,
                     QString("%1%").arg(percent));
  }
  QRect row = step ? row_of_line(view, step->line) : QRect();
  if (row.isEmpty()) return;
  row.setLeft(left + width);
  QColor wash = colours.accent;
  wash.setAlphaF(0.14F);
  painter.fillRect(row, wash);
  const long end = view.SendScintilla(CodeView::SCI_GETLINEENDPOSITION, step->line - 1);
  row.setLeft(
      std::max(row.left(), static_cast<int>(view.SendScintilla(CodeView::SCI_POINTXFROMPOSITION, 0UL, end))) +
      row.height());
  painter.setFont(zoomed_font(view, 0.95));
  painter.setPen(colours.accent);
  painter.drawText(row, Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(step->text, Qt::ElideRight, row.width()));
}

QString LineOverlay::note_at(int line) const {
  if (step && step->line == line) return step->text;
  const auto found = std::ranges::find(heat, line, &LineHeat::line);
  return found == heat.end() ? QString() : found->note;
}

}  // namespace kl::gui
