#pragma once

#include <QTimer>
#include <mutex>

#include "app/gui/support/background.h"
#include "core/formats/recovery.h"

namespace kl::gui {

class Project;

// Records unsaved text soon after it is typed, so that it survives a crash or a kill.
class Autosave : public QObject {
public:
  Autosave(Project& project, Background::Failed failed);

  // The work that a dead window left on `target`, or on anything if that is empty. Throws Error.
  std::optional<WorkInProgress> recover(const std::filesystem::path& target = {});

private:
  void record();

  Project& project_;
  Background::Failed failed_;
  bool failing_ = false;
  std::mutex mutex_;
  Recovery recovery_;
  QTimer timer_;
  Background writer_;
};

}  // namespace kl::gui
