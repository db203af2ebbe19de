#include "app/gui/exchange_commands.h"

#include <sys/wait.h>

#include <QDesktopServices>
#include <QUrl>

#include "app/gui/file_commands.h"
#include "app/gui/report_dialog.h"
#include "app/gui/start/templates.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/editing/own_copy.h"
#include "core/formats/results_file.h"
#include "core/support/files.h"
#include "core/support/paths.h"
#include "core/support/process.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

namespace fs = std::filesystem;

const QStringList report_formats = {"Web page (*.html)", "PDF (*.pdf)", "Markdown (*.md)", "Table (*.csv)",
                                    "Results file (*.json)"};

// Throws Error with its complaint. Status 1 is a finding, such as a regression.
void run_command_line(const QStringList& arguments, const std::stop_token& stop) {
  std::vector<std::string> words{program_path("kernel-lab")};
  for (const QString& argument : arguments) words.push_back(to_path(argument));
  const auto [succeeded, status, output] = run_process({.arguments = words}, stop);
  if (WIFEXITED(status) && WEXITSTATUS(status) <= 1) return;
  constexpr std::string_view prefix = "kernel-lab: ";
  const size_t complaint = output.find(prefix);
  throw Error(complaint == std::string::npos ? "kernel-lab " + describe_exit(status) + "."
                                             : std::string(trim(output.substr(complaint + prefix.size()))));
}

// The command line makes the folder itself, and refuses one that exists.
fs::path free_folder(const fs::path& parent, const std::string& name) {
  fs::path folder = make_new_folder(parent, name);
  fs::remove(folder);
  return folder;
}

}  // namespace

void ExchangeCommands::ask_to_save_results() {
  ask_where_to_save(banner_.window(), "Save the results", qs(session_.results.experiment()),
                    report_formats.last(1), [this](const fs::path& file, int) { export_report(file); });
}

void ExchangeCommands::ask_to_export_report() {
  ask_for_report_style(banner_.window(), style_, [this](const report::Style& style) {
    style_ = style;
    ask_where_to_save(banner_.window(), "Export a report", qs(session_.results.experiment()), report_formats,
                      [this](const fs::path& file, int) { export_report(file); });
  });
}

void ExchangeCommands::export_report(const fs::path& file) {
  QStringList style;
  const auto add = [&](const QString& option, const std::string& value) {
    if (!value.empty()) style.push_back(option + "=" + qs(value));
  };
  add("--title", style_.title);
  add("--notes", style_.notes);
  add("--sections", join(style_.sections, ","));
  if (const std::string extension = lower_case(file.extension().string());
      extension == ".csv" || extension == ".json")
    style.clear();
  write(file, [file, style](const QString& results, const QString&) {
    return QStringList{"report", results, "-o", path_text(file)} + style;
  });
}

void ExchangeCommands::ask_to_export_comparison() {
  ask_where_to_save(banner_.window(), "Export the comparison with the pinned run",
                    qs(session_.results.experiment()) + "-changes", report_formats.first(4),
                    [this](const fs::path& file, int) {
                      write(file, [file](const QString& results, const QString& pinned) {
                        return QStringList{"compare", pinned, results, "-o", path_text(file)};
                      });
                    });
}

void ExchangeCommands::ask_to_export_for_tool() {
  const Cell cell = *session_.results.current();
  ask_where_to_save(banner_.window(), "Export for another tool", qs(cell.experiment),
                    {"Google Benchmark (*.json)", "T4 tuning results of " + qs(cell.device) + " (*.json)"},
                    [this, cell](const fs::path& file, int filter) {
                      const QStringList format =
                          filter == 0 ? QStringList{"--format=benchmark"}
                                      : QStringList{"--format=t4", "--experiment=" + qs(cell.experiment),
                                                    "--device=" + qs(cell.device)};
                      write(file, [file, format](const QString& results, const QString&) {
                        return QStringList{"export", results, "-o", path_text(file)} + format;
                      });
                    });
}

void ExchangeCommands::ask_to_export_host_program() {
  ask_for_folder(banner_.window(), "Choose where the program's folder goes", [this](const fs::path& parent) {
    banner_.attempt([&] {
      if (!session_.results.current()) return;
      const fs::path folder = free_folder(parent, session_.results.experiment() + "-host");
      write(folder,
            [folder, cell = session_.results.selection().back()](const QString& results, const QString&) {
              return QStringList{"export", results,          "--format=host", QString("--cell=%1").arg(cell),
                                 "-o",     path_text(folder)};
            });
    });
  });
}

void ExchangeCommands::ask_to_import_t1() {
  ask_what_to_open(banner_.window(), "Import a Kernel Tuner T1 file", {"T1 (*.json)"},
                   [this](const std::vector<fs::path>& files) { import_from(files.front()); });
}

void ExchangeCommands::ask_to_import_capture() {
  ask_for_folder(banner_.window(), "Import a launch captured by the OpenCL Intercept Layer",
                 [this](const fs::path& folder) { import_from(folder); });
}

void ExchangeCommands::import_from(const fs::path& source) {
  job_.start(
      [source](const std::stop_token& stop) {
        const fs::path folder = free_folder(own_experiments_folder(), source.stem().string());
        run_command_line({"import", path_text(source), "-o", path_text(folder)}, stop);
        return folder / "experiment.toml";
      },
      [this](const fs::path& experiment) { files_.open({experiment}); },
      [this](const QString& message) { banner_.show_error(message); });
}

void ExchangeCommands::write(const fs::path& file, const Arguments& arguments) {
  if (!session_.results.outcome()) return;
  banner_.show_message(Banner::Tone::note, "Writing " + path_text(file) + "…");
  job_.start(
      [view = session_.results.view(), arguments](const std::stop_token& stop) {
        const TemporaryFolder folder;
        const fs::path results = folder.path() / "results.json", pinned = folder.path() / "pinned.json";
        save_results(view.outcome->results, results);
        if (view.pinned) save_results(view.pinned->results, pinned);
        run_command_line(arguments(path_text(results), path_text(pinned)), stop);
        return true;
      },
      [this, file](bool) {
        banner_.show_message(
            Banner::Tone::note, "Wrote " + path_text(file),
            {{"Open", [file] { QDesktopServices::openUrl(QUrl::fromLocalFile(path_text(file))); }}});
      },
      [this](const QString& message) { banner_.show_error(message); });
}

}  // namespace kl::gui
