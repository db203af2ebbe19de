#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "app/gui/buffers/buffer_pair.h"

namespace kl::gui {

// A page of a buffer's elements, one a row, each number beside its reference. Qt's views keep state for every
// row, so they are never shown a whole large buffer.
class BufferModel : public QAbstractTableModel {
public:
  static constexpr uint64_t page_size = 10'000;

  using QAbstractTableModel::QAbstractTableModel;

  // Shows the page that holds `element`, and returns that number's place in it. `pair` may be null.
  QModelIndex show(std::shared_ptr<const BufferPair> pair, uint64_t element = 0, size_t component = 0);
  uint64_t element_at(int row) const { return first_ + static_cast<uint64_t>(std::max(row, 0)); }

  int rowCount(const QModelIndex& = {}) const override;
  int columnCount(const QModelIndex& = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  int columns_per_number() const { return pair_->reference ? 3 : 1; }

  std::shared_ptr<const BufferPair> pair_;
  uint64_t first_ = 0;
};

}  // namespace kl::gui
