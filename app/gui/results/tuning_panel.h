#pragma once

#include <QWidget>

#include "app/gui/support/background.h"

class QMenu;
class QSpinBox;
class QTextBrowser;

namespace kl::gui {

class Banner;
class EmptyState;
struct Session;

// Starts a search, and shows its best so far, what mattered, and the winners to take home.
class TuningPanel : public QWidget {
public:
  explicit TuningPanel(Session& session);

  void tune();
  void fill_menu(QMenu& menu);

protected:
  void showEvent(QShowEvent* event) override;

private:
  void go_on();
  void copy_winners();
  void ask_to_save_winners();
  void update_actions();
  void refresh();

  Session& session_;
  QSpinBox* tries_;
  QAction *go_on_, *copy_, *save_;
  Banner* banner_;
  QTextBrowser* page_;
  EmptyState* state_;
  std::vector<std::string> notes_;  // of the search on view, if this window proposed it
  bool has_winners_ = false;
  bool stale_ = false;
  Background writer_;
};

}  // namespace kl::gui
