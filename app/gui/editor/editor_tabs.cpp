#include "app/gui/editor/editor_tabs.h"

#include <QtWidgets>

#include "app/gui/editor/find_bar.h"
#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/support/names.h"

namespace kl::gui {

EditorTabs::EditorTabs()
    : tabs_(new QTabWidget),
      banner_(new Banner("disk_banner")),
      find_bar_(new FindBar([this] { return current(); })),
      zoom_(preference("editor/zoom", 0).toInt()) {
  tabs_->setMovable(true);
  tabs_->setElideMode(Qt::ElideNone);
  QVBoxLayout* column = column_in(this);
  column->addWidget(banner_);
  column->addWidget(tabs_, 1);
  column->addWidget(find_bar_);
  connect(tabs_, &QTabWidget::currentChanged, this, &EditorTabs::cursor_moved);

  // Other programs save in several steps, so the file is read once they have paused.
  disk_timer_.setSingleShot(true);
  disk_timer_.setInterval(100);
  connect(&disk_timer_, &QTimer::timeout, this, &EditorTabs::check_disk);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &disk_timer_, qOverload<>(&QTimer::start));
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, &disk_timer_, qOverload<>(&QTimer::start));
}

EditorTabs::~EditorTabs() {
  // The tabs outlive this part of the object, and signal as they go.
  tabs_->disconnect(this);
}

SourceEditor& EditorTabs::open(const std::filesystem::path& path) {
  if (SourceEditor* editor = find(path)) return *editor;
  SourceEditor& editor = add_tab(new SourceEditor(path));
  watcher_.addPath(path_text(path.parent_path()));
  if (!editor.unsaved()) watcher_.addPath(path_text(path));
  return editor;
}

void EditorTabs::add_read_only(const std::filesystem::path& path, std::string_view text) {
  if (!find(path)) add_tab(new SourceEditor(path, text));
}

void EditorTabs::edit(const std::filesystem::path& path, std::string_view bytes) {
  open(path).replace_file_bytes(bytes);
}

SourceEditor& EditorTabs::add_tab(SourceEditor* editor) {
  editor->zoomTo(zoom_);
  editor->show_problems(problems_);
  editor->show_overlay(overlay_);
  tabs_->setTabToolTip(tabs_->addTab(editor, {}), plain_tooltip(path_text(editor->path())));
  connect(editor, &QsciScintilla::textChanged, this, &EditorTabs::edited);
  connect(editor, &QsciScintilla::modificationChanged, this, &EditorTabs::update_titles);
  connect(editor, &QsciScintilla::cursorPositionChanged, this, &EditorTabs::cursor_moved);
  update_titles();
  return *editor;
}

void EditorTabs::close_tab(SourceEditor* editor) {
  tabs_->removeTab(tabs_->indexOf(editor));
  delete editor;
}

void EditorTabs::close_all_but(const std::vector<std::filesystem::path>& wanted) {
  for (SourceEditor* editor : editors()) {
    if (!editor->unsaved() && editor != current() && !has(wanted, editor->path())) close_tab(editor);
  }
}

void EditorTabs::close_all() {
  for (SourceEditor* editor : editors()) close_tab(editor);
  const QStringList watched = watcher_.files() + watcher_.directories();
  if (!watched.empty()) watcher_.removePaths(watched);
  problems_.clear();
  banner_->hide();
  find_bar_->hide();
}

std::vector<SourceEditor*> EditorTabs::editors() const {
  std::vector<SourceEditor*> all(static_cast<size_t>(tabs_->count()));
  for (int i = 0; i < tabs_->count(); ++i) all[i] = static_cast<SourceEditor*>(tabs_->widget(i));
  return all;
}

SourceEditor* EditorTabs::find(const std::filesystem::path& path) const {
  for (SourceEditor* editor : editors()) {
    if (editor->path() == path) return editor;
  }
  return nullptr;
}

SourceEditor* EditorTabs::current() const {
  return static_cast<SourceEditor*>(tabs_->currentWidget());
}

void EditorTabs::activate(const std::filesystem::path& path) {
  if (SourceEditor* editor = find(path)) tabs_->setCurrentWidget(editor);
}

void EditorTabs::go_to(const std::filesystem::path& path, int line, int column) {
  SourceEditor* editor = find(path);
  if (!editor) return;
  tabs_->setCurrentWidget(editor);
  if (line > 0) editor->go_to(line, column);
  editor->setFocus();
}

Overlay EditorTabs::unsaved() const {
  Overlay overlay;
  for (const SourceEditor* editor : editors()) {
    if (editor->unsaved()) overlay[editor->path()] = editor->file_bytes();
  }
  return overlay;
}

void EditorTabs::save_all() {
  for (SourceEditor* editor : editors()) {
    if (editor->unsaved()) editor->save();
    update_titles();
  }
  banner_->hide();
  emit saved();
}

void EditorTabs::save(const std::filesystem::path& open_file) {
  find(open_file)->save();
  update_titles();
  emit saved();
}

void EditorTabs::show_problems(const std::vector<Problem>& problems) {
  problems_ = problems;
  for (SourceEditor* editor : editors()) editor->show_problems(problems);
}

void EditorTabs::show_heat(std::vector<LineHeat> heat) {
  overlay_.heat = std::move(heat);
  for (SourceEditor* editor : editors()) editor->show_overlay(overlay_);
}

void EditorTabs::show_step(std::optional<LineValues> step) {
  overlay_.step = std::move(step);
  for (SourceEditor* editor : editors()) editor->show_overlay(overlay_);
}

void EditorTabs::update_titles() {
  for (SourceEditor* editor : editors()) {
    tabs_->setTabText(tabs_->indexOf(editor),
                      plain_caption(path_text(editor->path().filename())) + (editor->unsaved() ? " •" : ""));
  }
}

void EditorTabs::check_disk() {
  bool reloaded = false;
  for (SourceEditor* editor : editors()) {
    const QString name = path_text(editor->path().filename());
    const bool exists = QFileInfo::exists(path_text(editor->path()));
    // A file that was replaced by renaming is no longer watched.
    if (exists && editor->follows_disk()) watcher_.addPath(path_text(editor->path()));
    const bool had_edits = editor->unsaved();
    const auto reload = [this, editor = QPointer<SourceEditor>(editor)] {
      try {
        if (editor) editor->reload();
      } catch (const Error& error) {
        banner_->show_message(Banner::Tone::error, error.what());
      }
      update_titles();
    };
    try {
      if (!editor->notice_disk_change()) continue;
    } catch (const Error& error) {
      banner_->show_message(Banner::Tone::error, error.what());
      continue;
    }
    if (!exists) {
      banner_->show_message(Banner::Tone::warning, name + " was removed from the disk." +
                                                       (editor->isReadOnly() ? "" : " Save to put it back."));
    } else if (had_edits) {
      banner_->show_message(Banner::Tone::warning, name + " changed on disk, and you have unsaved edits.",
                            {{"Reload", reload}, {"Keep mine", [] {}}});
    } else {
      reload();
      reloaded = true;
    }
  }
  update_titles();
  if (reloaded) emit saved();
}

void EditorTabs::set_zoom(int steps) {
  zoom_ = std::clamp(steps, -5, 20);
  set_preference("editor/zoom", zoom_);
  for (SourceEditor* editor : editors()) editor->zoomTo(zoom_);
}

void EditorTabs::fill_menu(QMenu& menu, QWidget* owner) {
  const auto add = [&](const char* name, const QString& text, const char* keys, const QString& help,
                       const std::function<void(SourceEditor&)>& act) {
    menu.addAction(make_action(owner, {name, text, keys, help}, [this, act] {
      if (current() && isVisible()) act(*current());
    }));
  };
  add("undo", "&Undo", "Ctrl+Z", "Undo the last edit of this file", &SourceEditor::undo);
  add("redo", "&Redo", "Ctrl+Shift+Z", "Redo the edit", &SourceEditor::redo);
  menu.addSeparator();
  add("find", "&Find…", "Ctrl+F", "Find text", [this](auto&) { find_bar_->open(FindBar::Mode::find); });
  add("find_next", "Find &Next", "F3", "Go to the next match", [this](auto&) { find_bar_->find_next(true); });
  add("find_previous", "Find &Previous", "Shift+F3", "Go to the previous match",
      [this](auto&) { find_bar_->find_next(false); });
  add("replace", "R&eplace…", "Ctrl+H", "Find and replace",
      [this](auto&) { find_bar_->open(FindBar::Mode::replace); });
  add("go_to_line", "&Go to Line…", "Ctrl+G", "Go to a line by its number",
      [this](auto&) { find_bar_->open(FindBar::Mode::line); });
  menu.addSeparator();
  add("complete", "Complete &Word", "Ctrl+Space", "Offer built-ins and words of this file",
      &SourceEditor::autoCompleteFromAll);
  // Elsewhere these keys select, in lists and tables.
  menu.actions().back()->setShortcutContext(Qt::WidgetWithChildrenShortcut);
  owner->removeAction(menu.actions().back());
  addAction(menu.actions().back());
  add("signature", "Show &Signature", "Ctrl+Shift+Space", "Show the signature of the built-in being called",
      &SourceEditor::callTip);
  add("comment", "Toggle &Comment", "Ctrl+/", "Comment or uncomment the lines",
      &SourceEditor::toggle_comment);
  add("indent", "&Indent", "Ctrl+]", "Indent the lines", [](auto& editor) { editor.indent_lines(true); });
  add("unindent", "Unin&dent", "Ctrl+[", "Unindent the lines",
      [](auto& editor) { editor.indent_lines(false); });
  add("fold", "Fold or Unfold &Block", "Ctrl+.", "Fold or unfold the block at the cursor",
      [](auto& editor) { editor.SendScintilla(QsciScintilla::SCI_TOGGLEFOLD, editor.cursor_line() - 1); });
  add("fold_all", "Fold or Unfold &All", "Ctrl+,", "Fold or unfold every function",
      [](auto& editor) { editor.foldAll(); });
  menu.addSeparator();
  add("zoom_in", "Larger Text", "Ctrl+=", "Enlarge the editor's text",
      [this](auto&) { set_zoom(zoom_ + 1); });
  add("zoom_out", "Smaller Text", "Ctrl+-", "Shrink the editor's text",
      [this](auto&) { set_zoom(zoom_ - 1); });
  add("zoom_reset", "Normal Text", "Ctrl+0", "Restore the editor's text size",
      [this](auto&) { set_zoom(0); });
  add("next_file", "Next Fi&le", "Ctrl+PgDown", "Show the next tab", [this](auto&) {
    tabs_->setCurrentIndex((tabs_->currentIndex() + 1) % tabs_->count());
    current()->setFocus();
  });
}

}  // namespace kl::gui
