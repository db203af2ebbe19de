#include "core/presentation/table.h"

#include <algorithm>

namespace kl {

void Table::add_plain_row(const std::vector<std::string>& texts) {
  std::vector<Entry>& row = rows.emplace_back();
  for (const std::string& text : texts) row.push_back({text});
}

Table without_empty_columns(Table table) {
  for (auto column = std::ssize(table.columns) - 1; column >= 0; --column) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return !row[column].text.empty(); })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

}  // namespace kl
