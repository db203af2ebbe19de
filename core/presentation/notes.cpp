#include "core/presentation/notes.h"

#include <fmt/format.h>

#include <map>

#include "core/presentation/findings.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::size_t most_named_cells = 2;

/// The title is only what goes before the cells' names. The text is empty when the cell has no such note.
Note note_of(const Cell& cell, NoteKind kind) {
  const std::string status = std::string(to_string(cell.status)) + ": ";
  std::string log(cell.build ? trim(cell.build->log) : "");
  const bool failed = is_failure(cell.status);
  switch (kind) {
    case NoteKind::failure:
      if (!failed) return {};
      if (cell.status == Status::build_failed && cell.build && !cell.build->diagnostics.empty())
        return {status, log};
      if (cell.status == Status::wrong || cell.status == Status::disputed) return {status, cell.message};
      return {status, cell.message + "\n\n" + log};
    case NoteKind::omission:
      return failed ? Note{} : Note{status, cell.message};
    case NoteKind::build_log:
      if (failed || !cell.build) return {};
      if (!cell.build->specialised.empty()) log += "\nSpecialised for " + cell.build->specialised;
      return {"", log.empty() ? "(The log is empty.)" : log};
    case NoteKind::findings:
      return {"findings: ", cell.inspection ? list_findings(cell.inspection->findings) : ""};
    case NoteKind::printed:
      break;
  }
  return {"printf: ", cell.printed};
}

std::string first_lines(std::string_view text, std::size_t most) {
  std::vector<std::string> lines = split(trim(text), '\n');
  if (const std::size_t count = lines.size(); count > most) {
    lines.resize(most);
    lines.push_back(fmt::format("[{} more lines are in the results file]", count - most));
  }
  return join(lines, "\n");
}

}  // namespace

std::vector<Note> gather_notes(const Analysis& analysis, const Cells& cells, NoteKind kind, NoteLimits most) {
  const Facets facets = analysis.varying(cells) | facet::device;
  std::vector<Note> notes;
  std::vector<std::vector<std::string>> names;  // Of each note's cells.
  std::map<std::string, std::size_t> positions;
  for (const std::size_t index : cells) {
    const Note note = note_of(analysis.cell(index), kind);
    if (trim(note.text).empty()) continue;
    const auto [entry, added] = positions.try_emplace(content_hash(note.title + note.text), positions.size());
    if (entry->second >= most.notes) continue;
    if (added) {
      notes.push_back({note.title, first_lines(note.text, most.lines)});
      names.emplace_back();
    }
    names[entry->second].push_back(cell_label(analysis, index, facets));
  }
  for (std::size_t i = 0; i < notes.size(); ++i) notes[i].title += listed(names[i], most_named_cells);
  if (positions.size() > most.notes)
    notes.push_back({"More", fmt::format("{} more are in the results file.", positions.size() - most.notes)});
  return notes;
}

}  // namespace kl
