#include "app/gui/session/session.h"

namespace kl::gui {

void Session::show_line(const std::filesystem::path& file, int line, int column) {
  const auto* sources = project.parsed_files();
  const auto is_it = [&](const auto& source) {
    return (project.folder() / source.first).lexically_normal() == file;
  };
  if (project.kind() != Project::Kind::results && sources && std::ranges::any_of(*sources, is_it)) {
    try {
      files.add(file);
    } catch (const Error& error) {
      emit engine.failed(error.what());
    }
  }
  files.go_to(file, line, column);
}

bool Session::results_match_text() const {
  const Experiment* ran =
      results.outcome() ? results.outcome()->results.find_experiment(results.experiment()) : nullptr;
  return ran && project.parsed_files() && std::ranges::includes(*project.parsed_files(), ran->files);
}

}  // namespace kl::gui
