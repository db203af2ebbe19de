#pragma once

#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace kl {

/// A text of several lines, such as a log or a source.
struct Note {
  std::string title;
  std::string text;
};

enum class NoteKind {
  failure,    ///< The message and build log of a cell that failed.
  omission,   ///< Why a cell was skipped or did not finish.
  build_log,  ///< Of a cell that did not fail.
  printed,
  findings  ///< Of the watched run.
};

struct NoteLimits {
  std::size_t notes = 0;
  std::size_t lines = 0;  ///< Of each note.
};

/// One note for each different text among the cells, titled by the cells that have it.
std::vector<Note> gather_notes(const Analysis& analysis, const Cells& cells, NoteKind kind, NoteLimits most);

}  // namespace kl
