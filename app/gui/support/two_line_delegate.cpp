#include "app/gui/support/two_line_delegate.h"

#include <QtWidgets>

#include "app/gui/support/appearance.h"

namespace kl::gui {

void TwoLineDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const {
  QStyleOptionViewItem item = option;
  initStyleOption(&item, index);
  item.rect.adjust(4, 0, -4, 0);
  const QStyle& style = *item.widget->style();
  const QRect area =
      style.subElementRect(QStyle::SE_ItemViewItemText, &item, item.widget).adjusted(3, 4, -3, -4);
  const QString title = std::exchange(item.text, {});
  style.drawControl(QStyle::CE_ItemViewItem, &item, painter, item.widget);

  painter->save();
  painter->setFont(item.font);
  painter->setPen(theme().text);
  painter->drawText(area, Qt::AlignTop,
                    painter->fontMetrics().elidedText(title, Qt::ElideRight, area.width()));
  painter->setFont(option.font);
  painter->setPen(theme().muted);
  QString rest = index.data(detail_role).toString().simplified();
  for (int line = 1; line <= detail_lines_ && !rest.isEmpty(); ++line) {
    QString shown = option.fontMetrics.elidedText(rest, Qt::ElideRight, area.width());
    if (shown != rest && line < detail_lines_) shown.truncate(shown.lastIndexOf(' '));
    painter->drawText(area.adjusted(0, line * (option.fontMetrics.height() + 1), 0, 0), Qt::AlignTop, shown);
    rest = rest.mid(shown.size()).trimmed();
  }
  painter->restore();
}

QSize TwoLineDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
  const int lines = 1 + (index.data(detail_role).isValid() ? detail_lines_ : 0);
  return {100, lines * (option.fontMetrics.height() + 1) + 9};
}

}  // namespace kl::gui
