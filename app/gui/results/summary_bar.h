#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QToolButton;

namespace kl::gui {

class Banner;
struct Session;

// The conclusion of the results on view, with a banner for whatever makes them doubtful.
class SummaryBar : public QWidget {
public:
  explicit SummaryBar(Session& session);

  void toggle_all_sentences();

private:
  void refresh();

  Session& session_;
  bool expanded_ = false;
  QString shown_doubts_;
  QComboBox* experiments_;
  QLabel *conclusion_, *further_, *origin_;
  QToolButton* more_;
  Banner* doubts_;
};

}  // namespace kl::gui
