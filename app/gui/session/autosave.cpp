#include "app/gui/session/autosave.h"

#include "app/gui/session/project.h"
#include "core/support/paths.h"

namespace kl::gui {

Autosave::Autosave(Project& project, Background::Failed failed)
    : project_(project), failed_(std::move(failed)), recovery_(data_folder() / "recovery") {
  timer_.setSingleShot(true);
  timer_.setInterval(700);
  connect(&timer_, &QTimer::timeout, this, &Autosave::record);
  // More typing does not put the timer back, or steady typing would never be recorded.
  const auto soon = [this] {
    if (!timer_.isActive()) timer_.start();
  };
  connect(&project, &Project::edited, this, soon);
  connect(&project, &Project::saved, this, &Autosave::record);
  connect(&project, &Project::opened, this, &Autosave::record);
}

std::optional<WorkInProgress> Autosave::recover(const std::filesystem::path& target) {
  const std::scoped_lock lock(mutex_);
  return recovery_.adopt(target);
}

void Autosave::record() {
  Target target = project_.target();
  writer_.start(
      [this, work = WorkInProgress{target.path, std::move(target.unsaved)}](const std::stop_token&) {
        const std::scoped_lock lock(mutex_);
        recovery_.record(work);
        return true;
      },
      [this](bool) { failing_ = false; },
      [this](const QString& message) {
        if (!std::exchange(failing_, true)) failed_("Unsaved text would not survive a crash: " + message);
      });
}

}  // namespace kl::gui
