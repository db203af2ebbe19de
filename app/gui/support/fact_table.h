#pragma once

#include <QTableWidget>

#include "core/presentation/colour.h"

namespace kl::gui {

struct FactColumn {
  QString title;
  Colour colour;
  std::vector<std::pair<QString, QString>> facts;  // name and value
};

// Named facts about several things, one column each. A fact that a thing lacks is a dash.
class FactTable : public QTableWidget {
public:
  explicit FactTable(bool shade_differences);

  void set_columns(const std::vector<FactColumn>& columns);
  void filter(const QString& text, bool only_differences);

protected:
  void resizeEvent(QResizeEvent* event) override;

private:
  bool differs(int row) const;

  bool shade_differences_;
};

}  // namespace kl::gui
