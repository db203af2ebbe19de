#include "app/gui/capture/table_view.h"

#include <QtWidgets>

#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"

namespace kl::gui {
namespace {

constexpr int bar_role = Qt::UserRole;
constexpr int bar_colour_role = Qt::UserRole + 1;
constexpr int bar_column_width = 130;
constexpr int widest_column = 320;

class BarDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    QRectF bar = option.rect.adjusted(2, 3, -2, -3);
    bar.setWidth(bar.width() * index.data(bar_role).toDouble());
    painter->fillRect(bar, index.data(bar_colour_role).value<QColor>());
  }
};

QTableWidgetItem* make_item(const Entry& entry, const Column& column) {
  auto* item = new QTableWidgetItem(qs(entry.text));
  item->setToolTip(plain_tooltip(item->text()));
  item->setForeground(theme().ink(entry.tone));
  item->setTextAlignment(Qt::AlignVCenter | (column.numeric ? Qt::AlignRight : Qt::AlignLeft));
  if (entry.colour && !column.numeric) item->setIcon(device_icon(*entry.colour));
  if (entry.colour && entry.bar > 0) {
    QColor colour = theme().shade(*entry.colour);
    colour.setAlphaF(0.3F);
    item->setData(bar_role, entry.bar);
    item->setData(bar_colour_role, colour);
  }
  return item;
}

}  // namespace

TableView::TableView(const char* name) {
  setObjectName(name);
  set_up_table(this);
  setSelectionBehavior(SelectRows);
  setSelectionMode(SingleSelection);
  setItemDelegate(new BarDelegate(this));
  setWordWrap(false);
  verticalHeader()->hide();
  horizontalHeader()->setStretchLastSection(true);
  connect(&Appearance::instance(), &Appearance::changed, this, &TableView::fill);
}

void TableView::set_table(Table table) {
  table_ = without_empty_columns(std::move(table));
  setRowCount(0);
  fill();
}

void TableView::fill() {
  setColumnCount(static_cast<int>(table_.columns.size()));
  setRowCount(static_cast<int>(table_.rows.size()));
  for (int column = 0; column < columnCount(); ++column) {
    const Column& description = table_.columns[column];
    setHorizontalHeaderItem(column, make_item({description.title}, description));
    bool has_bars = false;
    for (int row = 0; row < rowCount(); ++row) {
      setItem(row, column, make_item(table_.rows[row][column], description));
      has_bars |= table_.rows[row][column].bar > 0;
    }
    // The last one stretches.
    if (column + 1 == columnCount()) break;
    resizeColumnToContents(column);
    setColumnWidth(column, has_bars ? bar_column_width : std::min(columnWidth(column) + 12, widest_column));
  }
}

}  // namespace kl::gui
