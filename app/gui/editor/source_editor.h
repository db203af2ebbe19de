#pragma once

#include <filesystem>
#include <optional>

#include "app/gui/editor/code_view.h"
#include "app/gui/editor/line_overlay.h"
#include "app/gui/session/problem.h"

namespace kl::gui {

// One file being edited. It holds the file's own bytes, so that saving keeps its byte-order mark, line ends
// and encoding wherever the user did not type.
class SourceEditor : public CodeView {
public:
  // Loads the file if it exists. A SPIR-V module is shown read-only, as assembly. Throws Error for any other
  // file that is not text.
  explicit SourceEditor(std::filesystem::path path);
  // Text that is only shown, such as a source inside a results file.
  SourceEditor(std::filesystem::path path, std::string_view text);

  const std::filesystem::path& path() const { return path_; }
  bool follows_disk() const { return follows_disk_; }
  bool unsaved() const { return !isReadOnly() && (isModified() || differs_from_disk_); }
  // What saving would write.
  std::string file_bytes() const;
  // One step of undo, which touches only the part that differs.
  void replace_file_bytes(std::string_view wanted);

  // These throw Error and change nothing.
  void save();
  void reload();
  // Whether another program has changed or removed the file since the last call, load or save.
  bool notice_disk_change();

  void show_problems(const std::vector<Problem>& problems);
  // Keeps the part that is about this file.
  void show_overlay(const LineOverlay& overlay);
  const LineOverlay& overlay() const { return overlay_; }
  void toggle_comment();
  void indent_lines(bool deeper);

protected:
  void apply_theme() override;
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

private:
  void set_up();
  void style_editing_aids();
  std::optional<std::string> read_disk();
  void adopt_conventions(std::string_view file);
  std::pair<int, int> selected_lines() const;
  void underline(const Problem& problem);

  std::filesystem::path path_;
  bool follows_disk_ = false;
  bool is_module_ = false;
  std::optional<std::string> on_disk_;
  bool differs_from_disk_ = false;
  bool byte_order_mark_ = false;
  std::vector<Problem> problems_;
  LineOverlay overlay_;
  std::vector<std::pair<int, QString>> marker_notes_;  // by marker handle, which follows its line
};

}  // namespace kl::gui
