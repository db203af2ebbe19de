#pragma once

#include <QWidget>

#include "core/model/experiment.h"
#include "core/model/profile.h"

class QComboBox;
class QLabel;
class QListWidget;
class QTableWidget;

namespace kl::gui {

class EditorTabs;
class EmptyState;
struct Session;

// The profile of the selected cell's launch: advice, and each line's figures, here and in the editor's
// margin. It comes from the last Profile, or else from the run.
class ProfilePanel : public QWidget {
public:
  ProfilePanel(Session& session, EditorTabs& editors);

  // For the GPU that is chosen here.
  void start();

private:
  void adopt(Experiment experiment, std::vector<Profile> profiles);
  void follow_selection();
  void show_chosen();
  void list_advice(const Profile& profile);
  void list_lines(const Profile& profile);
  void show_heat(const Profile& profile);
  void go_to(const Location& location);

  Session& session_;
  EditorTabs& editors_;
  Experiment experiment_;
  std::vector<Profile> profiles_;
  bool was_asked_for_ = false;  // and so is not to give way to the run's
  QComboBox *gpu_, *launch_;
  QListWidget* advice_;
  QTableWidget* lines_;
  EmptyState* state_;
  std::vector<Location> advice_places_, line_places_;
};

}  // namespace kl::gui
