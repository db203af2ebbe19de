#pragma once

#include <QStyledItemDelegate>

namespace kl::gui {

// Draws an item's text with muted detail under it, each elided to fit.
class TwoLineDelegate : public QStyledItemDelegate {
public:
  static constexpr int detail_role = Qt::UserRole + 1;

  // With more than one line, the detail wraps.
  explicit TwoLineDelegate(QObject* parent, int detail_lines = 1)
      : QStyledItemDelegate(parent), detail_lines_(detail_lines) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
  int detail_lines_;
};

}  // namespace kl::gui
