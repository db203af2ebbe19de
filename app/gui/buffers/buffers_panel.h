#pragma once

#include "app/gui/buffers/buffer_model.h"
#include "app/gui/compare/selection_panel.h"

class QComboBox;
class QLineEdit;
class QPushButton;
class QTableView;

namespace kl::gui {

class ColourView;
class ElidedLabel;
class EmptyState;
class PictureView;
struct Session;

// The selected cell's outputs as a table and a picture, beside another selected cell's or the reference's.
// Results keep no outputs, so loading them launches the kernel again: only ever when the user asks.
class BuffersPanel : public SelectionPanel {
public:
  explicit BuffersPanel(Session& session);

  // Loads the outputs unless they are on view, and goes to the worst mismatch.
  void show_worst();

private:
  struct Loaded {
    std::vector<BufferPair> buffers;
    QString description;
    bool has_input_picture = false;
  };

  void refresh() override;
  void unload(const QString& hint);
  void load();
  void choose_buffer();
  void draw();
  void go_to(uint64_t element, size_t component);
  void go_to_typed();
  // Of the current element.
  void trace_writer(bool only_if_wrong);
  void turn_page(int direction);
  void ask_to_save();
  std::shared_ptr<const BufferPair> pair() const;

  Session& session_;
  std::shared_ptr<const Loaded> loaded_;
  std::shared_ptr<const Outcome> loaded_for_;
  Cells loaded_cells_;
  QPushButton* load_;
  QComboBox *buffer_, *component_, *mode_;
  QLineEdit* element_;
  QWidget* controls_;
  ElidedLabel* description_;
  BufferModel* model_;
  QTableView* table_;
  PictureView* picture_;
  ColourView* colours_;
  EmptyState* state_;
  Background load_job_, draw_job_, save_job_;
};

}  // namespace kl::gui
