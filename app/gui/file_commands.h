#pragma once

#include "app/gui/session/autosave.h"
#include "app/gui/session/session.h"

namespace kl::gui {

class Banner;
class EditorTabs;

// Opening, saving and recovering projects. Failures go to the banner, and never cost unsaved text.
class FileCommands : public QObject {
public:
  FileCommands(Session& session, EditorTabs& editors, Banner& banner);

  // A kernel or an experiment, or any number of results files, which are merged. A bundled experiment opens
  // as the user's own copy. Returns whether the project is now open or on its way.
  bool open(const std::vector<std::filesystem::path>& files);
  void open_template(int index);
  // Reopens what a window that died was working on, if there is any.
  void recover();
  void ask_to_open();
  void ask_to_merge();
  void ask_to_compare();

  bool save();
  void ask_to_save_copy();
  // Makes the stored experiment on view the user's own, to edit.
  void edit_copy();
  // The library's folder that the project is a copy of; empty if it is none.
  std::filesystem::path bundled_folder() const;
  void revert_to_bundled();
  // Asks what to do with unsaved text. Returns whether the project may be closed.
  bool may_close();

private:
  void open_project(const std::filesystem::path& file, const std::optional<WorkInProgress>& recovered);
  void open_results(const std::vector<std::filesystem::path>& files,
                    const std::shared_ptr<const Outcome>& merge_into);
  void save_copy_in(const std::filesystem::path& folder, const std::string& name = {});
  void leave_project();

  Session& session_;
  EditorTabs& editors_;
  Banner& banner_;
  Autosave autosave_;
  Background job_;
};

}  // namespace kl::gui
