#pragma once

#include <QWidget>
#include <filesystem>
#include <functional>
#include <memory>

#include "core/model/capture.h"

class QLabel;
class QPushButton;

namespace kl::gui {

class TableView;
class TimelineView;

// One capture: its conclusion, its timeline and its kernels.
class CaptureView : public QWidget {
public:
  using Open = std::function<void(const std::filesystem::path& experiment)>;
  explicit CaptureView(Open open);

  // Throws Error, and then shows what it did before.
  void load(const std::filesystem::path& folder);
  // Empty until a capture is on view.
  const std::filesystem::path& folder() const { return folder_; }
  const Capture& capture() const { return *capture_; }

private:
  const CapturedWork* selected() const;
  void follow_selection();
  void open_selected() const;

  Open open_;
  std::filesystem::path folder_;
  std::shared_ptr<const Capture> capture_ = std::make_shared<Capture>();
  QLabel* conclusion_;
  TimelineView* timeline_;
  TableView* table_;
  QLabel* detail_;
  QPushButton* open_button_;
};

}  // namespace kl::gui
