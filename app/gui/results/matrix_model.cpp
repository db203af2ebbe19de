#include "app/gui/results/matrix_model.h"

#include <QPainter>

#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"

namespace kl::gui {
namespace {

// The right-hand text has first claim on the width.
void write_line(QPainter& painter, const QRect& line, QFont font, const Entry& left, bool bold,
                const Entry& right) {
  constexpr int gap = 4;
  painter.setFont(font);
  painter.setPen(theme().ink(right.tone));
  painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter, qs(right.text));
  const int taken = right.text.empty() ? 0 : painter.fontMetrics().horizontalAdvance(qs(right.text)) + gap;
  font.setBold(bold);
  painter.setFont(font);
  painter.setPen(theme().ink(left.tone));
  painter.drawText(line, Qt::AlignLeft | Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(qs(left.text), Qt::ElideRight, line.width() - taken));
}

}  // namespace

bool MatrixModel::set_matrix(Matrix matrix) {
  if (matrix.rows() > 0 && matrix.same_places(matrix_)) {
    matrix_ = std::move(matrix);
    emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    return false;
  }
  beginResetModel();
  matrix_ = std::move(matrix);
  endResetModel();
  return true;
}

QVariant MatrixModel::data(const QModelIndex& index, int role) const {
  const std::optional<size_t> cell = matrix_.cell(index.row(), index.column());
  if (!cell) return {};
  if (role == Qt::ToolTipRole) return plain_tooltip(qs(matrix_.explain(*cell)));
  if (role != Qt::DisplayRole) return {};
  const CellView view = matrix_.view(*cell);
  return qs(view.time + " " + view.spread + " " + view.standing.text + " " + view.mark.text).simplified();
}

QVariant MatrixModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (section < 0 || section >= (orientation == Qt::Vertical ? rowCount() : columnCount())) return {};
  if (orientation == Qt::Vertical) {
    if (role == Qt::ToolTipRole) return plain_tooltip(matrix_.row_label(section));
    return role == Qt::DisplayRole ? matrix_.row_label(section) : QVariant();
  }
  const Device& device = matrix_.device(section);
  if (role == Qt::DecorationRole)
    return device_icon(device_colour(matrix_.outcome()->results.devices, device.id));
  if (role == Qt::ToolTipRole) {
    return plain_tooltip(qs(device.id + ": " + device.name + "\n" + device.platform + " " +
                            device.driver_version + "\nClick to sort."));
  }
  return role == Qt::DisplayRole ? qs(device.id) : QVariant();
}

void MatrixDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                           const QModelIndex& index) const {
  const Matrix& matrix = static_cast<const MatrixModel*>(index.model())->matrix();
  const std::optional<size_t> cell = matrix.cell(index.row(), index.column());
  const CellView view = cell ? matrix.view(*cell) : CellView();
  const bool selected = option.state.testFlag(QStyle::State_Selected);
  painter->save();
  painter->fillRect(option.rect, cell ? theme().base : theme().alternate);
  const QRect inside = option.rect.adjusted(7, 3, -6, -3);
  const QRect top(inside.topLeft(), QSize(inside.width(), inside.height() / 2));
  const QRect bottom = top.translated(0, top.height());
  if (!view.time.empty()) {
    const QColor colour = theme().shade(device_colour(matrix.outcome()->analysis, *cell));
    const double length = std::max(view.bar * (top.width() + 5), 2.0);
    painter->fillRect(QRectF(top.left() - 3, top.top(), length, top.height()), theme().tint(colour, 0.27));
    write_line(*painter, top, option.font, {view.time}, view.winner, {view.spread, Tone::muted});
    const bool ticked = matrix.outcome()->analysis.mark(*cell) == Mark::correct;
    write_line(*painter, bottom, option.font, view.standing, false,
               ticked ? Entry{"✓", Tone::good} : view.mark);
  } else if (cell) {
    // A cell without a time has room for the start of its message.
    const std::string& message = matrix.outcome()->analysis.cell(*cell).message;
    if (view.mark.tone == Tone::bad) painter->fillRect(option.rect, theme().tint(theme().bad, 0.08));
    write_line(*painter, top, option.font, view.mark, false, {});
    write_line(*painter, bottom, option.font, {message.substr(0, message.find('\n')), Tone::muted}, false,
               {});
  }
  if (selected || option.state.testFlag(QStyle::State_HasFocus)) {
    painter->setPen(
        QPen(theme().accent, 2, selected ? Qt::SolidLine : Qt::DotLine, Qt::SquareCap, Qt::MiterJoin));
    painter->drawRect(QRectF(option.rect).adjusted(1, 1, -1, -1));
  }
  painter->restore();
}

}  // namespace kl::gui
