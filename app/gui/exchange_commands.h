#pragma once

#include "app/gui/session/session.h"
#include "app/report/style.h"

namespace kl::gui {

class Banner;
class FileCommands;

// Reports and other tools' formats. The command line does the work, in a process of its own: the files are
// the same as it writes, and drawing a long report does not stall the window.
class ExchangeCommands : public QObject {
public:
  ExchangeCommands(Session& session, FileCommands& files, Banner& banner)
      : session_(session), files_(files), banner_(banner) {}

  void ask_to_save_results();
  void ask_to_export_report();
  // Of the results on view against the pinned run.
  void ask_to_export_comparison();
  void ask_to_export_for_tool();
  // A stand-alone program that repeats the selected cell.
  void ask_to_export_host_program();
  // The import becomes one of the user's own experiments.
  void ask_to_import_t1();
  void ask_to_import_capture();

private:
  using Arguments = std::function<QStringList(const QString& results, const QString& pinned)>;
  // Saves the results on view and the pinned ones, and runs kernel-lab with the arguments made from their
  // paths.
  void write(const std::filesystem::path& file, const Arguments& arguments);

  void export_report(const std::filesystem::path& file);
  void import_from(const std::filesystem::path& source);

  Session& session_;
  FileCommands& files_;
  Banner& banner_;
  report::Style style_;
  Background job_;
};

}  // namespace kl::gui
