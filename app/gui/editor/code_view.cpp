#include "app/gui/editor/code_view.h"

#include <Qsci/qscicommandset.h>
#include <Qsci/qscilexer.h>

#include <QKeyEvent>

#include "app/gui/support/appearance.h"

namespace kl::gui {

CodeView::CodeView(Language language) : language_(language) {
  setUtf8(true);
  setReadOnly(true);
  setFrameShape(QFrame::NoFrame);
  setTabWidth(language == Language::assembly ? 8 : 4);
  setScrollWidth(1);
  setScrollWidthTracking(true);
  setMarginWidth(1, 0);
  setMarginType(0, NumberMargin);
  constexpr int shade_markers = (1 << shade_count) - 1,
                all_but_fold_markers = (1 << SC_MARKNUM_FOLDEREND) - 1;
  setMarginMarkerMask(1, all_but_fold_markers & ~shade_markers);
  setMinimumSize(80, 40);
  viewport()->setAcceptDrops(false);  // a dropped file is the window's to open
  setAcceptDrops(false);
  SendScintilla(SCI_SETIDLESTYLING, SC_IDLESTYLING_TOVISIBLE);
  for (int shade = 0; shade < shade_count; ++shade) markerDefine(Background, shade);
  // Scintilla would take these keys from the window's actions.
  for (const QKeyCombination keys :
       {Qt::CTRL | Qt::Key_L, Qt::CTRL | Qt::Key_T, Qt::CTRL | Qt::Key_U, Qt::CTRL | Qt::Key_Slash,
        Qt::CTRL | Qt::Key_Plus, Qt::CTRL | Qt::Key_Minus, Qt::CTRL | Qt::SHIFT | Qt::Key_L,
        Qt::CTRL | Qt::SHIFT | Qt::Key_T, Qt::CTRL | Qt::SHIFT | Qt::Key_U, Qt::CTRL | Qt::Key_BracketLeft,
        Qt::CTRL | Qt::Key_BracketRight}) {
    if (QsciCommand* command = standardCommands()->boundTo(keys.toCombined())) command->setKey(0);
  }
  connect(this, &QsciScintilla::linesChanged, this, &CodeView::fit_margin);
  connect(this, &QsciScintillaBase::SCN_ZOOM, this, &CodeView::fit_margin);
  connect(&Appearance::instance(), &Appearance::changed, this, [this] { apply_theme(); });
  CodeView::apply_theme();
}

std::string CodeView::bytes() const {
  return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
          static_cast<size_t>(length())};
}

void CodeView::set_bytes(std::string_view bytes) {
  const bool read_only = isReadOnly();
  setReadOnly(false);
  set_shades({});
  SendScintilla(SCI_CLEARALL);
  SendScintilla(SCI_APPENDTEXT, bytes.size(), bytes.data());
  SendScintilla(SCI_EMPTYUNDOBUFFER);
  SendScintilla(SCI_SETSAVEPOINT);
  setScrollWidth(1);
  setReadOnly(read_only);
}

void CodeView::set_language(Language language) {
  if (std::exchange(language_, language) != language) apply_theme();
}

void CodeView::apply_theme() {
  const charts::Theme& colours = theme();
  QsciLexer* old = lexer();
  setLexer(make_lexer(language_, this));
  delete old;
  // The editor cannot know the -D values, so it must not grey out what it takes for unused branches.
  SendScintilla(SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
  setMarginsFont(code_font());
  setMarginsBackgroundColor(colours.base);
  setMarginsForegroundColor(colours.tint(colours.muted, 0.7));
  setCaretForegroundColor(colours.text);
  setSelectionBackgroundColor(colours.selection);
  resetSelectionForegroundColor();
  // Blue, orange, green, pink, yellow, violet: faint enough to read through.
  static constexpr QRgb hues[band_count] = {0x3d9ee0, 0xf08a2a, 0x1fbf92, 0xdd72ac, 0xd8c820, 0x9486e8};
  for (int i = 0; i < band_count; ++i) setMarkerBackgroundColor(colours.tint(hues[i], 0.11), band + i);
  setMarkerBackgroundColor(colours.tint(0xe8702a, 0.17), removed);
  setMarkerBackgroundColor(colours.tint(0x2f9be0, 0.17), added);
  setMarkerBackgroundColor(colours.window, absent);
  setMarkerBackgroundColor(colours.tint(0xf0c020, colours.dark ? 0.22 : 0.3), linked);
  fit_margin();
}

void CodeView::fit_margin() {
  const qsizetype digits = QString::number(std::max({lines(), largest_number_, 10})).size();
  const bool numbered = language_ != Language::log && language_ != Language::plain;
  setMarginWidth(0, numbered ? QString(digits + 1, '9') : QString());
  SendScintilla(SCI_SETMARGINLEFT, 0UL, 5L);
}

int CodeView::cursor_line() const {
  return static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, SendScintilla(SCI_GETCURRENTPOS))) + 1;
}

void CodeView::go_to(int line, int column) {
  line = std::clamp(line, 1, lines());
  reveal(line);
  const long start = SendScintilla(SCI_POSITIONFROMLINE, line - 1);
  SendScintilla(SCI_GOTOPOS,
                std::min(start + std::max(column, 1) - 1, SendScintilla(SCI_GETLINEENDPOSITION, line - 1)));
}

void CodeView::reveal(int line) {
  SendScintilla(SCI_ENSUREVISIBLE, line - 1);
  const long shown = SendScintilla(SCI_VISIBLEFROMDOCLINE, line - 1);
  const long height = SendScintilla(SCI_LINESONSCREEN);
  if (shown < firstVisibleLine() || shown >= firstVisibleLine() + height) {
    setFirstVisibleLine(static_cast<int>(std::max(shown - height / 3, 0L)));
  }
}

void CodeView::set_shades(std::vector<int> shades) {
  if (shades.empty() && pending_shades_.empty()) return;
  for (int shade = 0; shade < shade_count; ++shade) markerDeleteAll(shade);
  pending_shades_ = std::move(shades);
  viewport()->update();
}

void CodeView::set_numbers(std::vector<int> numbers) {
  setMarginType(0, TextMarginRightJustified);
  clearMarginText();
  largest_number_ = numbers.empty() ? 0 : std::ranges::max(numbers);
  pending_numbers_ = std::move(numbers);
  fit_margin();
}

void CodeView::set_linked(const std::vector<int>& lines) {
  markerDeleteAll(linked);
  for (const int line : lines) markerAdd(line - 1, linked);
}

void CodeView::paintEvent(QPaintEvent* event) {
  const long first = firstVisibleLine();
  for (long shown = first; shown <= first + SendScintilla(SCI_LINESONSCREEN); ++shown) {
    const auto line = static_cast<size_t>(SendScintilla(SCI_DOCLINEFROMVISIBLE, shown));
    if (line < pending_shades_.size() && pending_shades_[line] >= 0) {
      markerAdd(static_cast<int>(line), std::exchange(pending_shades_[line], -1));
    }
    if (line < pending_numbers_.size() && pending_numbers_[line] > 0) {
      SendScintilla(SCI_MARGINSETTEXT, line,
                    std::to_string(std::exchange(pending_numbers_[line], 0)).c_str());
      SendScintilla(SCI_MARGINSETSTYLE, line, static_cast<long>(STYLE_LINENUMBER));
    }
  }
  QsciScintilla::paintEvent(event);
}

bool CodeView::event(QEvent* event) {
  // Escape closes a completion list or signature; otherwise it is the window's.
  if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape) {
    event->setAccepted(isListActive() || isCallTipActive());
    return true;
  }
  return QsciScintilla::event(event);
}

}  // namespace kl::gui
