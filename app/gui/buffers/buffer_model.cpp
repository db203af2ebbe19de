#include "app/gui/buffers/buffer_model.h"

#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"

namespace kl::gui {

QModelIndex BufferModel::show(std::shared_ptr<const BufferPair> pair, uint64_t element, size_t component) {
  const uint64_t first = element - element % page_size;
  if (pair != pair_ || first != first_) {
    beginResetModel();
    pair_ = std::move(pair);
    first_ = first;
    endResetModel();
  }
  return pair_ ? index(static_cast<int>(element - first), static_cast<int>(component) * columns_per_number())
               : QModelIndex();
}

int BufferModel::rowCount(const QModelIndex&) const {
  return pair_ ? static_cast<int>(std::min(page_size, pair_->actual.count() - first_)) : 0;
}

int BufferModel::columnCount(const QModelIndex&) const {
  return pair_ ? static_cast<int>(pair_->actual.type.components.size()) * columns_per_number() : 0;
}

QVariant BufferModel::data(const QModelIndex& index, int role) const {
  const uint64_t element = element_at(index.row());
  const auto component = static_cast<size_t>(index.column() / columns_per_number());
  const int part = index.column() % columns_per_number();
  switch (role) {
    case Qt::DisplayRole:
      return part == 2 ? QString::number(pair_->error(element, component), 'g', 3)
                       : BufferPair::text(part == 0 ? pair_->actual : *pair_->reference, element, component);
    case Qt::ForegroundRole:
      return pair_->mismatch(element, component) ? theme().bad : part == 0 ? theme().text : theme().muted;
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    default:
      return {};
  }
}

QVariant BufferModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (!pair_ || section < 0) return {};
  if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Vertical) {
    const uint64_t element = element_at(section);
    if (pair_->actual.shape.size() < 2) return QString::number(element);
    return QString("%1 (%2, %3)").arg(element).arg(element % pair_->width).arg(element / pair_->width);
  }
  const int part = section % columns_per_number();
  if (part > 0) return part == 1 ? "reference" : "error";
  const std::string& name = pair_->actual.type.components[section / columns_per_number()].name;
  return name.empty() ? "value" : qs(name);
}

}  // namespace kl::gui
