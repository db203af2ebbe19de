#pragma once

#include <QAbstractTableModel>
#include <QStyledItemDelegate>

#include "app/gui/results/matrix.h"

namespace kl::gui {

class MatrixModel : public QAbstractTableModel {
public:
  using QAbstractTableModel::QAbstractTableModel;

  const Matrix& matrix() const { return matrix_; }
  // Returns whether cells moved. If not, views keep their place and selection.
  bool set_matrix(Matrix matrix);

  int rowCount(const QModelIndex& = {}) const override { return matrix_.rows(); }
  int columnCount(const QModelIndex& = {}) const override { return matrix_.columns(); }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  Matrix matrix_;
};

// Draws a cell of a MatrixModel: time and spread over verdict and correctness, with a bar behind them.
class MatrixDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;
  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

}  // namespace kl::gui
