#include "app/gui/editor/source_editor.h"

#include <QHelpEvent>
#include <QRegularExpression>
#include <QToolTip>
#include <map>

#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "core/formats/spirv_text.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
// Markers, indicators and annotation styles each come in three: note, warning, error. Where a line has
// several markers, the last is on top.
constexpr int first_marker = CodeView::shade_count;
constexpr int first_indicator = 8;
constexpr int first_annotation_style = 200;

int rank_of(Severity severity) {
  return severity == Severity::error ? 2 : severity == Severity::warning ? 1 : 0;
}

std::string_view without_mark(std::string_view file) {
  return file.starts_with(byte_order_mark) ? file.substr(byte_order_mark.size()) : file;
}

}  // namespace

SourceEditor::SourceEditor(std::filesystem::path path)
    : CodeView(language_of(path_text(path))),
      path_(std::move(path)),
      follows_disk_(true),
      on_disk_(read_disk()) {
  setReadOnly(is_module_);
  differs_from_disk_ = !on_disk_;
  set_up();
  if (!on_disk_) return;
  adopt_conventions(*on_disk_);
  set_bytes(without_mark(*on_disk_));
}

SourceEditor::SourceEditor(std::filesystem::path path, std::string_view text)
    : CodeView(language_of(path_text(path))), path_(std::move(path)) {
  set_up();
  set_bytes(text);
}

void SourceEditor::set_up() {
  setAutoIndent(true);
  setIndentationsUseTabs(false);
  setIndentationWidth(2);
  setBackspaceUnindents(true);
  setBraceMatching(SloppyBraceMatch);
  setCaretLineVisible(true);
  setCaretLineFrameWidth(1);
  setMarginWidth(1, 12);
  setFolding(PlainFoldStyle, 2);
  setAnnotationDisplay(AnnotationIndented);
  setAutoCompletionSource(language() == Language::opencl ? AcsAPIs : AcsNone);
  setAutoCompletionThreshold(3);
  setCallTipsStyle(CallTipsNoContext);
  for (int rank = 0; rank < 3; ++rank) {
    markerDefine(rank == 0 ? RightTriangle : Circle, first_marker + rank);
    indicatorDefine(SquigglePixmapIndicator, first_indicator + rank);
  }
  style_editing_aids();
}

void SourceEditor::apply_theme() {
  CodeView::apply_theme();
  style_editing_aids();
}

void SourceEditor::style_editing_aids() {
  const charts::Theme& colours = theme();
  setCaretLineBackgroundColor(colours.border);
  setFoldMarginColors(colours.base, colours.base);
  for (unsigned marker = SC_MARKNUM_FOLDEREND; marker <= SC_MARKNUM_FOLDEROPEN; ++marker) {
    SendScintilla(SCI_MARKERSETFORE, marker, colours.base);
    SendScintilla(SCI_MARKERSETBACK, marker, colours.tint(colours.muted, 0.6));
  }
  setMatchedBraceBackgroundColor(colours.selection);
  setMatchedBraceForegroundColor(colours.text);
  setUnmatchedBraceBackgroundColor(colours.base);
  setUnmatchedBraceForegroundColor(colours.bad);
  setCallTipsBackgroundColor(colours.window);
  setCallTipsForegroundColor(colours.muted);
  setCallTipsHighlightColor(colours.accent);
  const QColor by_rank[] = {colours.accent, colours.warning, colours.bad};
  for (int rank = 0; rank < 3; ++rank) {
    setMarkerBackgroundColor(by_rank[rank], first_marker + rank);
    setMarkerForegroundColor(by_rank[rank], first_marker + rank);
    setIndicatorForegroundColor(by_rank[rank], first_indicator + rank);
    SendScintilla(SCI_STYLESETFORE, first_annotation_style + rank, by_rank[rank]);
    SendScintilla(SCI_STYLESETBACK, first_annotation_style + rank, colours.tint(by_rank[rank], 0.1));
  }
}

std::optional<std::string> SourceEditor::read_disk() {
  std::error_code ignored;
  if (!std::filesystem::exists(path_, ignored)) return std::nullopt;
  std::string file = read_file(path_, limits::source_bytes);
  is_module_ = is_spirv_binary(file);
  if (is_module_) return disassemble_spirv(file, path_.string());
  clean_text(file, path_.string());  // refuses UTF-16 and binary data
  return file;
}

void SourceEditor::adopt_conventions(std::string_view file) {
  byte_order_mark_ = file.starts_with(byte_order_mark);
  setEolMode(contains(file, "\r\n") ? EolWindows : EolUnix);
  setIndentationsUseTabs(contains(file, "\n\t"));
  const bool by_four = contains(file, "\n    ") &&
                       !QString::fromLatin1(QByteArrayView(file)).contains(QRegularExpression("\n  \\S"));
  setIndentationWidth(indentationsUseTabs() || by_four ? 4 : 2);
}

std::string SourceEditor::file_bytes() const {
  return std::string(byte_order_mark_ ? byte_order_mark : "") + bytes();
}

void SourceEditor::replace_file_bytes(std::string_view wanted) {
  wanted = without_mark(wanted);
  const std::string current = bytes();
  const auto inside_character = [](std::string_view text, size_t at) {
    return at < text.size() && (text[at] & 0xC0) == 0x80;
  };
  size_t head = std::ranges::mismatch(current, wanted).in1 - current.begin();
  if (head == current.size() && head == wanted.size()) return;
  while (head > 0 && inside_character(current, head)) --head;
  size_t tail = std::mismatch(current.rbegin(), current.rend() - static_cast<long>(head), wanted.rbegin(),
                              wanted.rend() - static_cast<long>(head))
                    .first -
                current.rbegin();
  while (tail > 0 && inside_character(current, current.size() - tail)) --tail;
  SendScintilla(SCI_SETTARGETRANGE, head, static_cast<long>(current.size() - tail));
  SendScintilla(SCI_REPLACETARGET, wanted.size() - head - tail, wanted.data() + head);
}

void SourceEditor::save() {
  std::string file = file_bytes();
  write_file_atomically(path_, file);
  on_disk_ = std::move(file);
  differs_from_disk_ = false;
  SendScintilla(SCI_SETSAVEPOINT);
}

void SourceEditor::reload() {
  on_disk_ = read_disk();
  differs_from_disk_ = !on_disk_;
  if (!on_disk_) return;
  adopt_conventions(*on_disk_);
  setReadOnly(false);
  replace_file_bytes(*on_disk_);
  setReadOnly(is_module_);
  SendScintilla(SCI_SETSAVEPOINT);
}

bool SourceEditor::notice_disk_change() {
  if (!follows_disk_) return false;
  std::optional<std::string> now = read_disk();
  if (now == on_disk_) return false;
  on_disk_ = std::move(now);
  differs_from_disk_ = on_disk_ != file_bytes();
  return differs_from_disk_;
}

void SourceEditor::show_problems(const std::vector<Problem>& problems) {
  std::vector<Problem> own;
  std::ranges::copy_if(problems, std::back_inserter(own),
                       [this](const Problem& problem) { return problem.file == path_ && problem.line > 0; });
  if (own.empty() && problems_.empty()) return;
  problems_ = std::move(own);
  clearAnnotations();
  marker_notes_.clear();
  for (int rank = 0; rank < 3; ++rank) {
    markerDeleteAll(first_marker + rank);
    SendScintilla(SCI_SETINDICATORCURRENT, first_indicator + rank);
    SendScintilla(SCI_INDICATORCLEARRANGE, 0UL, static_cast<long>(length()));
  }
  std::map<int, std::pair<int, QStringList>> annotations;
  for (const Problem& problem : problems_) {
    const int line = std::min(problem.line, lines()) - 1;
    const int rank = rank_of(problem.severity);
    marker_notes_.emplace_back(markerAdd(line, first_marker + rank), problem.labelled());
    if (rank == 0) continue;
    underline(problem);
    auto& [worst, texts] = annotations[line];
    worst = std::max(worst, rank);
    constexpr int most_per_line = 4;
    if (texts.size() < most_per_line) texts.push_back(problem.labelled().section('\n', 0, 0));
  }
  for (const auto& [line, annotation] : annotations) {
    annotate(line, annotation.second.join('\n'), first_annotation_style + annotation.first);
  }
}

void SourceEditor::show_overlay(const LineOverlay& overlay) {
  overlay_ = overlay.part_for(path_);
  overlay_.fit_margin(*this);
  viewport()->update();
}

void SourceEditor::paintEvent(QPaintEvent* event) {
  CodeView::paintEvent(event);
  overlay_.paint(*this);
}

void SourceEditor::underline(const Problem& problem) {
  const int line = std::min(problem.line, lines()) - 1;
  const long line_start = SendScintilla(SCI_POSITIONFROMLINE, line);
  long start = SendScintilla(SCI_GETLINEINDENTPOSITION, line);
  long end = SendScintilla(SCI_GETLINEENDPOSITION, line);
  if (problem.column > 0) {
    start = std::max(std::min(line_start + problem.column, end) - 1, line_start);
    end = std::max(SendScintilla(SCI_WORDENDPOSITION, start, 1L), start + 1);
  }
  SendScintilla(SCI_SETINDICATORCURRENT, first_indicator + rank_of(problem.severity));
  SendScintilla(SCI_INDICATORFILLRANGE, start, end - start);
}

bool SourceEditor::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return CodeView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const long line =
      SendScintilla(SCI_LINEFROMPOSITION, SendScintilla(SCI_POSITIONFROMPOINT, help->x(), help->y()));
  QStringList notes;
  for (const auto& [handle, note] : marker_notes_) {
    if (markerLine(handle) == line) notes.push_back(note);
  }
  if (const QString figures = overlay_.note_at(static_cast<int>(line) + 1); !figures.isEmpty())
    notes.push_back(figures);
  QToolTip::showText(help->globalPos(), plain_tooltip(notes.join('\n')), this);
  return true;
}

std::pair<int, int> SourceEditor::selected_lines() const {
  const long start = SendScintilla(SCI_GETSELECTIONSTART);
  // A selection that ends at the start of a line does not include that line.
  const long last = std::max(SendScintilla(SCI_GETSELECTIONEND) - 1, start);
  return {SendScintilla(SCI_LINEFROMPOSITION, start), SendScintilla(SCI_LINEFROMPOSITION, last)};
}

void SourceEditor::toggle_comment() {
  const QString marker = comment_marker(language());
  const auto [first, last] = selected_lines();
  bool commented = true;
  int column = INT_MAX;
  for (int line = first; line <= last; ++line) {
    if (text(line).trimmed().isEmpty()) continue;
    commented = commented && text(line).trimmed().startsWith(marker);
    column = std::min(column, indentation(line));
  }
  beginUndoAction();
  for (int line = first; line <= last; ++line) {
    const QString content = text(line).trimmed();
    if (content.isEmpty()) continue;
    if (commented) {
      SendScintilla(SCI_DELETERANGE, SendScintilla(SCI_GETLINEINDENTPOSITION, line),
                    static_cast<long>(marker.size()) + (content.startsWith(marker + ' ') ? 1 : 0));
    } else {
      SendScintilla(SCI_INSERTTEXT, SendScintilla(SCI_FINDCOLUMN, line, column),
                    (marker + ' ').toUtf8().constData());
    }
  }
  endUndoAction();
}

void SourceEditor::indent_lines(bool deeper) {
  const auto [first, last] = selected_lines();
  beginUndoAction();
  for (int line = first; line <= last; ++line) deeper ? indent(line) : unindent(line);
  endUndoAction();
}

}  // namespace kl::gui
