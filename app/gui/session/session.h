#pragma once

#include "app/gui/session/runner.h"

namespace kl::gui {

// The state of one window, which its panels share.
struct Session {
  // Lets the matrix, logs and lists send the user to a line. A file outside the project is left alone.
  void show_line(const std::filesystem::path& file, int line, int column);
  // Whether the results on view came from the sources in the editor, so that their line numbers hold.
  bool results_match_text() const;

  OpenFiles& files;
  Engine engine;
  Project project{engine, files};
  ResultsStore results;
  Runner runner{engine, project, results};
};

}  // namespace kl::gui
