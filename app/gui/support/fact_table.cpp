#include "app/gui/support/fact_table.h"

#include <QHeaderView>

#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"

namespace kl::gui {

FactTable::FactTable(bool shade_differences) : shade_differences_(shade_differences) {
  set_up_table(this);
  setWordWrap(true);
  setVerticalScrollMode(ScrollPerPixel);
  horizontalHeader()->setMinimumSectionSize(130);
}

void FactTable::set_columns(const std::vector<FactColumn>& columns) {
  // A name that only a later column has goes after the name that it follows there.
  QStringList names;
  for (const FactColumn& column : columns) {
    qsizetype next = 0;
    for (const auto& [name, value] : column.facts) {
      if (!names.contains(name)) names.insert(next, name);
      next = names.indexOf(name) + 1;
    }
  }
  clear();
  setRowCount(static_cast<int>(names.size()));
  setColumnCount(static_cast<int>(columns.size()) + 1);
  setHorizontalHeaderItem(0, new QTableWidgetItem);
  for (int row = 0; row < rowCount(); ++row) setItem(row, 0, new QTableWidgetItem(names[row]));
  for (int i = 1; i < columnCount(); ++i) {
    const FactColumn& column = columns[i - 1];
    setHorizontalHeaderItem(i, new QTableWidgetItem(device_icon(column.colour), column.title));
    horizontalHeaderItem(i)->setToolTip(plain_tooltip(column.title));
    for (int row = 0; row < rowCount(); ++row) setItem(row, i, new QTableWidgetItem("–"));
    for (const auto& [name, value] : column.facts) {
      QTableWidgetItem* fact = item(static_cast<int>(names.indexOf(name)), i);
      constexpr int longest = 600;
      fact->setText(value.size() > longest ? value.left(longest) + "…" : value);
      fact->setToolTip(plain_tooltip(value));
    }
  }
  // Translucent, so that it suits either theme.
  const QColor shade(0xf0, 0xb0, 0x20, 34);
  for (int row = 0; row < rowCount(); ++row) {
    for (int i = 0; shade_differences_ && i < columnCount() && differs(row); ++i)
      item(row, i)->setBackground(shade);
  }
  horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  horizontalHeader()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  resizeRowsToContents();
}

bool FactTable::differs(int row) const {
  for (int column = 2; column < columnCount(); ++column) {
    if (item(row, column)->text() != item(row, 1)->text()) return true;
  }
  return false;
}

void FactTable::filter(const QString& text, bool only_differences) {
  for (int row = 0; row < rowCount(); ++row) {
    setRowHidden(row, !item(row, 0)->text().contains(text, Qt::CaseInsensitive) ||
                          (only_differences && !differs(row)));
  }
}

void FactTable::resizeEvent(QResizeEvent* event) {
  QTableWidget::resizeEvent(event);
  resizeRowsToContents();
}

}  // namespace kl::gui
