#include "app/gui/results/matrix_model.h"

#include <QPainter>

#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"

namespace kl::gui {
namespace {

QColor colour_of(MatrixEntry::Tone tone) {
  switch (tone) {
    case MatrixEntry::Tone::muted:
      return theme().muted;
    case MatrixEntry::Tone::good:
      return theme().good;
    case MatrixEntry::Tone::warning:
      return theme().warning;
    case MatrixEntry::Tone::bad:
      return theme().bad;
    default:
      return theme().text;
  }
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
  if (role == Qt::ToolTipRole) return plain_tooltip(matrix_.tooltip(*cell));
  if (role != Qt::DisplayRole) return {};
  const MatrixEntry entry = matrix_.entry(*cell);
  return QStringList{entry.time, entry.spread, entry.verdict, entry.correctness}.join(' ').simplified();
}

QVariant MatrixModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (section < 0 || section >= (orientation == Qt::Vertical ? rowCount() : columnCount())) return {};
  if (orientation == Qt::Vertical) {
    if (role == Qt::ToolTipRole) return plain_tooltip(matrix_.row_label(section));
    return role == Qt::DisplayRole ? matrix_.row_label(section) : QVariant();
  }
  const Device& device = matrix_.device(section);
  if (role == Qt::DecorationRole) return device_icon(matrix_.outcome()->analysis.colour(device.id));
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
  const MatrixEntry entry = cell ? matrix.entry(*cell) : MatrixEntry();
  const bool selected = option.state.testFlag(QStyle::State_Selected);
  painter->save();
  painter->fillRect(option.rect, entry.time_tone == MatrixEntry::Tone::bad ? theme().tint(theme().bad, 0.08)
                                 : cell                                    ? theme().base
                                                                           : theme().alternate);
  const QRect inside = option.rect.adjusted(7, 3, -6, -3);
  const QRect top(inside.topLeft(), QSize(inside.width(), inside.height() / 2));
  if (entry.bar > 0) {
    const QColor colour = theme().shade(matrix.outcome()->analysis.colour(matrix.device(index.column()).id));
    painter->fillRect(
        QRectF(top.left() - 3, top.top(), std::max(entry.bar * (top.width() + 5), 2.0), top.height()),
        theme().tint(colour, 0.27));
  }
  // The right-hand text has first claim on the width.
  const auto write = [&](const QRect& line, const QString& left, MatrixEntry::Tone left_tone, bool bold,
                         const QString& right, MatrixEntry::Tone right_tone) {
    QFont font = option.font;
    painter->setFont(font);
    painter->setPen(colour_of(right_tone));
    painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter, right);
    font.setBold(bold);
    painter->setFont(font);
    painter->setPen(colour_of(left_tone));
    const int room = line.width() - (right.isEmpty() ? 0 : option.fontMetrics.horizontalAdvance(right) + 4);
    painter->drawText(line, Qt::AlignLeft | Qt::AlignVCenter,
                      painter->fontMetrics().elidedText(left, Qt::ElideRight, room));
  };
  write(top, entry.time, entry.time_tone, entry.winner, entry.spread, MatrixEntry::Tone::muted);
  write(top.translated(0, top.height()), entry.verdict, entry.verdict_tone, false,
        entry.correctness_tone == MatrixEntry::Tone::good ? "✓" : entry.correctness, entry.correctness_tone);
  if (selected || option.state.testFlag(QStyle::State_HasFocus)) {
    painter->setPen(
        QPen(theme().accent, 2, selected ? Qt::SolidLine : Qt::DotLine, Qt::SquareCap, Qt::MiterJoin));
    painter->drawRect(QRectF(option.rect).adjusted(1, 1, -1, -1));
  }
  painter->restore();
}

}  // namespace kl::gui
