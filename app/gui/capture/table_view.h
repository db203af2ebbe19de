#pragma once

#include <QTableWidget>

#include "core/presentation/table.h"

namespace kl::gui {

// Draws a table of the core's, with its dots and bars. One row is selected at a time.
class TableView : public QTableWidget {
public:
  explicit TableView(const char* name);
  void set_table(Table table);

private:
  void fill();

  Table table_;
};

}  // namespace kl::gui
