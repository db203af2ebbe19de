#include "app/gui/session/problem.h"

#include <map>

namespace kl::gui {

std::vector<Problem> merge_problems(const std::vector<Problem>& problems) {
  std::map<std::tuple<Severity, std::filesystem::path, int, QString>, Problem> merged;
  for (const Problem& problem : problems) {
    const auto [entry, is_new] =
        merged.try_emplace({problem.severity, problem.file, problem.line, problem.message}, problem);
    if (is_new) continue;
    entry->second.sources += problem.sources;
    entry->second.sources.removeDuplicates();
  }
  std::vector<Problem> ordered;
  ordered.reserve(merged.size());
  for (auto& entry : merged) ordered.push_back(std::move(entry.second));
  return ordered;
}

}  // namespace kl::gui
