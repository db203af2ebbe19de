#pragma once

#include <QString>
#include <QStringList>
#include <filesystem>
#include <vector>

#include "core/model/build.h"
#include "core/model/findings.h"

namespace kl::gui {

// The work-item to trace, and in which cell.
struct Culprit {
  Cell cell;
  TraceRequest request;
};

// A diagnostic at a place in an open or openable file, with all who reported it.
struct Problem {
  Severity severity = Severity::error;
  std::filesystem::path file;  // empty when it is not about the user's files
  int line = 0;
  int column = 0;
  QString message;
  QStringList sources;                       // device ids, "check"; empty for the lab's own
  std::shared_ptr<const Culprit> culprit{};  // of a finding

  QString labelled() const { return sources.empty() ? message : sources.join(", ") + ": " + message; }
  bool operator==(const Problem&) const = default;
};

// Joins the problems that differ only in their source, and puts the gravest first.
std::vector<Problem> merge_problems(const std::vector<Problem>& problems);

}  // namespace kl::gui
