#include "app/gui/file_commands.h"

#include <QtWidgets>

#include "app/gui/editor/editor_tabs.h"
#include "app/gui/start/start_page.h"
#include "app/gui/start/templates.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/analysis/merge.h"
#include "core/editing/own_copy.h"
#include "core/formats/experiment_file.h"
#include "core/formats/replacing.h"
#include "core/formats/results_file.h"
#include "core/formats/spirv_text.h"
#include "core/support/files.h"
#include "core/support/paths.h"

namespace kl::gui {
namespace {

namespace fs = std::filesystem;

bool is_results(const fs::path& file) {
  return file.extension() == ".json";
}

// A file of the library stands for its whole experiment.
std::optional<fs::path> bundled_experiment(const fs::path& file) {
  std::error_code ignored;
  if (!fs::equivalent(file.parent_path().parent_path(), kernels_folder(), ignored)) return std::nullopt;
  return file.parent_path() / "experiment.toml";
}

// Brings the data files that lie beside an experiment into it.
void embed_data(Experiment& experiment) {
  for (const Fill* fill : experiment.file_fills()) {
    if (fs::path(fill->file).is_relative())
      experiment.data[fill->file] = read_file(experiment.path.parent_path() / fill->file);
  }
}

}  // namespace

FileCommands::FileCommands(Session& session, EditorTabs& editors, Banner& banner)
    : session_(session),
      editors_(editors),
      banner_(banner),
      autosave_(session.project, [this](const QString& message) { banner_.show_error(message); }) {}

bool FileCommands::open(const std::vector<fs::path>& files) {
  if (files.empty() || !may_close()) return false;
  return banner_.attempt([&] {
    if (std::ranges::all_of(files, is_results)) {
      open_results(files, nullptr);
      return;
    }
    if (files.size() > 1)
      throw Error("Open one kernel or experiment at a time. Only results files can be merged.");
    fs::path file = fs::absolute(resolve_target(files.front())).lexically_normal();
    if (const auto bundled = bundled_experiment(file)) file = own_copy(*bundled, own_experiments_folder());
    const std::optional<WorkInProgress> recovered = autosave_.recover(file);
    const fs::path saved = recovered || file.extension() == ".toml" ? fs::path() : experiment_beside(file);
    if (saved.empty()) return open_project(file, recovered);
    open_project(saved, autosave_.recover(saved));
    if (!banner_.text().isEmpty()) return;
    const auto open_alone = [this, file] {
      if (may_close()) banner_.attempt([&] { open_project(file, std::nullopt); });
    };
    banner_.show_message(
        Banner::Tone::note,
        "This is " + path_text(saved.filename()) + ", the experiment that was saved beside the kernel.",
        {{"Guess afresh", open_alone}});
  });
}

void FileCommands::open_template(int index) {
  if (may_close()) banner_.attempt([&] { open_project(instantiate(templates().at(index)), std::nullopt); });
}

void FileCommands::recover() {
  banner_.attempt([this] {
    const std::optional<WorkInProgress> work = autosave_.recover();
    if (!work || work->target.empty() || is_results(work->target)) return;
    if (!work->unsaved.empty() || fs::exists(work->target)) open_project(work->target, work);
  });
}

void FileCommands::leave_project() {
  job_.abandon();
  session_.runner.abandon();
  session_.results.clear();
  banner_.hide();
}

void FileCommands::open_project(const fs::path& file, const std::optional<WorkInProgress>& recovered) {
  session_.project.open(recovered ? recovered->target : file, recovered ? recovered->unsaved : Overlay());
  leave_project();
  StartPage::add_recent(session_.project.path());
  if (recovered && !recovered->unsaved.empty()) {
    banner_.show_message(
        Banner::Tone::note,
        "Kernel Lab was not closed properly. Your unsaved text is back; Undo returns to what is on disk.");
  }
}

void FileCommands::open_results(const std::vector<fs::path>& files,
                                const std::shared_ptr<const Outcome>& merge_into) {
  job_.start(
      [files, merge_into](const std::stop_token&) {
        std::vector<Results> runs;
        if (merge_into) runs.push_back(merge_into->results);
        for (const fs::path& file : files) runs.push_back(load_results(file));
        return std::make_shared<Results>(runs.size() == 1 ? std::move(runs.front())
                                                          : merge_results(std::move(runs)));
      },
      [this, files, merge_into](const std::shared_ptr<Results>& results) {
        const fs::path file = fs::absolute(files.front()).lexically_normal();
        // Merging into a project's results keeps the project open.
        if (!merge_into || session_.project.kind() == Project::Kind::results) {
          leave_project();
          session_.project.open_stored(file, results->experiments);
          StartPage::add_recent(file);
        }
        const size_t count = files.size() + (merge_into ? 1 : 0);
        session_.results.load([results] { return std::move(*results); },
                              count > 1 ? counted(count, "run") + " merged" : path_text(file.filename()));
      },
      [this](const QString& message) { banner_.show_error(message); });
}

void FileCommands::ask_to_open() {
  ask_what_to_open(banner_.window(), "Open",
                   {"Kernels, experiments and results (*.cl *.spv *.spvasm *.toml *.json)", "All files (*)"},
                   [this](const std::vector<fs::path>& files) { open(files); });
}

void FileCommands::ask_to_merge() {
  ask_what_to_open(banner_.window(), "Merge results into those on view", {"Results (*.json)"},
                   [this](const std::vector<fs::path>& files) {
                     if (session_.results.outcome()) {
                       open_results(files, session_.results.outcome());
                     } else {
                       open(files);
                     }
                   });
}

void FileCommands::ask_to_compare() {
  ask_what_to_open(banner_.window(), "Compare with earlier results", {"Results (*.json)"},
                   [this](const std::vector<fs::path>& files) {
                     job_.start(
                         [file = files.front()](const std::stop_token&) {
                           return std::make_shared<const Outcome>(load_results(file));
                         },
                         [this](std::shared_ptr<const Outcome> earlier) {
                           session_.results.set_pinned(std::move(earlier));
                         },
                         [this](const QString& message) { banner_.show_error(message); });
                   });
}

bool FileCommands::save() {
  return banner_.attempt([this] { editors_.save_all(); });
}

void FileCommands::ask_to_save_copy() {
  const Project& project = session_.project;
  if (project.kind() != Project::Kind::kernel) {
    const fs::path own =
        project.path().stem() == "experiment" ? project.folder().filename() : project.path().stem();
    ask_for_new_folder(
        banner_.window(), "Save a copy as the folder", path_text(own) + "-copy",
        [this](const fs::path& folder) { save_copy_in(folder.parent_path(), folder.filename()); });
    return;
  }
  ask_where_to_save(
      banner_.window(), "Save the kernel as", path_text(project.path().stem()) + "-copy",
      {is_spirv_source(project.path().string()) ? "SPIR-V assembly (*.spvasm)" : "OpenCL C (*.cl)"},
      [this](const fs::path& file, int) {
        banner_.attempt([&] {
          Paths inputs = files_read_by(std::array{session_.project.with_headers()});
          std::erase(inputs, session_.project.path());
          require_replaceable(file, FileKind::kernel, inputs);
          write_file_atomically(file, editors_.find(session_.project.path())->file_bytes());
          // Edits of its headers are not in the copy.
          const Overlay unsaved = editors_.unsaved();
          if (unsaved.size() == unsaved.count(session_.project.path()) || may_close())
            open_project(file, std::nullopt);
        });
      });
}

void FileCommands::edit_copy() {
  save_copy_in(own_experiments_folder());
}

void FileCommands::save_copy_in(const fs::path& folder, const std::string& name) {
  banner_.attempt([&] {
    const Project& project = session_.project;
    if (!project.experiment()) throw Error("There is no experiment to copy.");
    const bool stored = project.kind() == Project::Kind::results;
    Experiment experiment = stored ? *project.experiment() : project.with_headers();
    if (!stored) embed_data(experiment);
    if (!name.empty()) experiment.name = name;
    open_project(write_experiment(experiment, folder), std::nullopt);
  });
}

fs::path FileCommands::bundled_folder() const {
  const fs::path folder = session_.project.folder();
  const fs::path bundled = kernels_folder() / folder.filename();
  return folder.parent_path() == own_experiments_folder() && fs::exists(bundled) ? bundled : fs::path();
}

void FileCommands::revert_to_bundled() {
  banner_.attempt([this] {
    const fs::path folder = session_.project.folder();
    const fs::path bundled = bundled_folder();
    for (SourceEditor* editor : editors_.editors()) {
      const fs::path original = bundled / editor->path().lexically_relative(folder);
      if (fs::exists(original)) editor->replace_file_bytes(read_file(original));
    }
  });
}

bool FileCommands::may_close() {
  QStringList names;
  for (const auto& file : editors_.unsaved()) names.push_back(path_text(file.first.filename()));
  if (names.empty()) return true;
  QMessageBox question(QMessageBox::Question, "Unsaved changes",
                       "Save the changes to " + names.join(", ") + "?",
                       QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, banner_.window());
  question.setTextFormat(Qt::PlainText);
  const int answer = question.exec();
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

}  // namespace kl::gui
