#pragma once

#include <QTimer>
#include "app/gui/compare/selection_panel.h"
#include "core/editing/code_map.h"

class QComboBox;

namespace kl::gui {

class CodeView;
class ElidedLabel;
class EditorTabs;
class EmptyState;
class SourceEditor;
struct Session;

// The selected cell's generated code or, after an edit, the built-in driver's for the present text. Its lines
// share a colour with their source lines, and the cursor on either side marks the other.
class CodePanel : public SelectionPanel {
public:
  CodePanel(Session& session, EditorTabs& editors);

private:
  void refresh() override;
  std::pair<const Experiment*, const Variant*> variant_at_cursor() const;
  void follow_typing();
  void show_build(std::shared_ptr<const Build> build, std::vector<std::string> files);
  bool matches_text() const;
  void link(bool linked);
  void follow_source();
  void follow_code();
  SourceEditor* editor_of(int file) const;

  Session& session_;
  EditorTabs& editors_;
  std::shared_ptr<const Build> shown_;
  QString label_;
  std::vector<std::string> files_;
  std::vector<CodeMap::Origin> origins_;
  bool linked_ = false;
  QString wanted_language_ = "Assembly";
  QComboBox* language_;
  ElidedLabel* title_;
  CodeView* view_;
  EmptyState* state_;
  bool is_live_ = false;
  Files live_files_;
  std::string live_variant_;
  QTimer pause_;
  Background job_, generator_;
};

}  // namespace kl::gui
