#include "app/report/qt/pdf.h"

#include <QtGui>
#include <functional>

#include "app/charts/render.h"
#include "core/support/names.h"

// Lengths are in 96ths of an inch, which is what charts are drawn in.
namespace kl::report {
namespace {

constexpr int dots_per_inch = 96;
constexpr double footer_height = 28;
constexpr double paragraph_gap = 5;
constexpr double cell_padding = 3;
constexpr QRgb warning_fill = 0xfff3d9;
constexpr double longest_bar = 64;
constexpr int chart_width = 820;  // Wider than the page, so that its labels come out smaller than the text.
constexpr int title_size = 24, section_size = 16, part_size = 12, body_size = 11, note_size = 10,
              small_size = 9;

const charts::Theme& theme() {
  return charts::light_theme();
}

QTextCharFormat style(int pixels, Tone tone = Tone::plain, bool bold = false,
                      const char* family = "DejaVu Sans") {
  QFont font(family);
  font.setPixelSize(pixels);
  font.setBold(bold);
  font.setHintingPreference(QFont::PreferNoHinting);
  font.setStyleStrategy(QFont::PreferNoShaping);  // A search would miss words with ligatures.
  QTextCharFormat format;
  format.setFont(font);
  format.setForeground(theme().ink(tone));
  return format;
}

}  // namespace

// Vector drawings that stand in the text like characters.
class Drawings : public QObject, public QTextObjectInterface {
  Q_OBJECT
  Q_INTERFACES(QTextObjectInterface)

public:
  using Paint = std::function<void(QPainter&, const QRectF&)>;

  void insert(QTextCursor& cursor, QSizeF size, Paint paint) {
    QTextCharFormat format = style(small_size);
    format.setObjectType(QTextFormat::UserObject);
    format.setProperty(QTextFormat::UserProperty, static_cast<int>(drawings_.size()));
    drawings_.emplace_back(size, std::move(paint));
    cursor.insertText(QString(QChar::ObjectReplacementCharacter), format);
  }
  QSizeF intrinsicSize(QTextDocument*, int, const QTextFormat& format) override {
    return drawings_[format.intProperty(QTextFormat::UserProperty)].first;
  }
  void drawObject(QPainter* painter, const QRectF& box, QTextDocument*, int,
                  const QTextFormat& format) override {
    // Qt also asks for what only touches the page, and a chart sets its own clip.
    if (!painter->clipBoundingRect().contains(box.center())) return;
    painter->save();
    drawings_[format.intProperty(QTextFormat::UserProperty)].second(*painter, box);
    painter->restore();
  }

private:
  std::vector<std::pair<QSizeF, Paint>> drawings_;
};

namespace {

// Builds a Qt text document, which wraps the lines, sizes the columns and breaks the pages.
class Pages {
public:
  explicit Pages(const Document& document) {
    text_.setUndoRedoEnabled(false);
    text_.setUseDesignMetrics(true);
    text_.setDocumentMargin(0);
    text_.setIndentWidth(18);
    text_.setDefaultFont(style(small_size).font());
    cursor_.insertText(QString::fromStdString(document.title), style(title_size, Tone::plain, true));
    (*this)(Paragraph{document.subtitle, true});
  }

  void operator()(const Heading& heading) {
    const int size = heading.level == 1 ? section_size : part_size;
    add_heading(heading.text, size, size);
  }

  void operator()(const Paragraph& paragraph) {
    add_block(paragraph.text, paragraph.note ? style(note_size, Tone::muted) : style(body_size));
  }

  void operator()(const List& list) {
    QTextBlockFormat format;
    if (list.warning) format.setBackground(QColor(warning_fill));
    for (const std::string& item : list.items) {
      add_block(item, style(list.warning ? note_size : body_size), format);
      cursor_.createList(QTextListFormat::ListDisc);
    }
  }

  void operator()(const Table& table) {
    QTextTableFormat format;
    format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
    format.setHeaderRowCount(1);
    format.setBorder(0);
    format.setBorderCollapse(true);
    format.setCellPadding(cell_padding);
    format.setTopMargin(paragraph_gap);
    const int columns = static_cast<int>(table.columns.size());
    QTextTable* grid = cursor_.insertTable(static_cast<int>(table.rows.size()) + 1, columns, format);
    for (int row = 0; row < grid->rows(); ++row) {
      for (int column = 0; column < columns; ++column) {
        const Column& of = table.columns[column];
        fill(grid->cellAt(row, column), row == 0 ? Entry{of.title} : table.rows[row - 1][column], of);
      }
    }
    cursor_.movePosition(QTextCursor::End);
  }

  void operator()(const Chart& chart) {
    const QSize natural = charts::natural_size(chart, chart_width);
    // A heading must still fit above the tallest chart.
    const QSizeF room = page_size() - QSizeF(1, 4 * section_size);
    add_block("", style(body_size));
    drawings_.insert(cursor_, QSizeF(natural).scaled(room, Qt::KeepAspectRatio),
                     [&chart, natural](QPainter& painter, const QRectF& box) {
                       painter.translate(box.topLeft());
                       painter.scale(box.width() / natural.width(), box.height() / natural.height());
                       charts::paint(painter, QRect({}, natural), chart);
                     });
  }

  void operator()(const Listings& listings) {
    for (const Note& listing : listings.items) {
      QTextBlockFormat shaded;
      shaded.setBackground(theme().window);
      add_heading(listing.title, small_size, 2 * paragraph_gap, shaded);
      // One block, so that its lines have no gaps between them.
      QString lines = QString::fromStdString(listing.text);
      while (lines.endsWith('\n')) lines.chop(1);
      add_block("", style(small_size));
      cursor_.insertText(lines.replace('\t', "    ").replace('\n', QChar::LineSeparator),
                         style(small_size, Tone::plain, false, "DejaVu Sans Mono"));
    }
  }

  static QPageLayout layout() {
    return {QPageSize(QPageSize::A4), QPageLayout::Portrait, {14, 15, 14, 10}, QPageLayout::Millimeter};
  }

  void print(QPdfWriter& writer) {
    text_.documentLayout()->setPaintDevice(&writer);
    text_.documentLayout()->registerHandler(QTextFormat::UserObject, &drawings_);
    lay_out();
    keep_headings_with_what_follows();

    QPainter painter(&writer);
    const QRectF footer(QPointF(0, page_size().height()), QSizeF(page_size().width(), footer_height));
    const QFont font = style(note_size).font();
    const QString title = QFontMetricsF(font).elidedText(writer.title() + " · Kernel Lab", Qt::ElideRight,
                                                         footer.width() - 2 * footer_height);
    for (int page = 0; page < text_.pageCount(); ++page) {
      if (page > 0) writer.newPage();
      painter.setFont(font);
      painter.setPen(theme().muted);
      painter.drawText(footer, Qt::AlignBottom | Qt::AlignLeft, title);
      painter.drawText(footer, Qt::AlignBottom | Qt::AlignRight, QString::number(page + 1));
      const QRectF shown(QPointF(0, page * page_size().height()), page_size());
      painter.save();
      painter.translate(-shown.topLeft());
      text_.drawContents(&painter, shown);
      painter.restore();
    }
  }

private:
  static QSizeF page_size() {
    return QSizeF(layout().paintRectPixels(dots_per_inch).size()) - QSizeF(0, footer_height);
  }

  void add_block(const std::string& words, const QTextCharFormat& characters, QTextBlockFormat format = {}) {
    format.setTopMargin(std::max(format.topMargin(), paragraph_gap));
    cursor_.insertBlock(format, characters);
    cursor_.insertText(QString::fromStdString(words).replace('\n', QChar::LineSeparator), characters);
  }

  void add_heading(const std::string& words, int size, double gap_above, QTextBlockFormat format = {}) {
    format.setTopMargin(gap_above);
    add_block(words, style(size, Tone::plain, true), format);
    headings_.push_back(cursor_.block());
  }

  void fill(QTextTableCell cell, const Entry& entry, const Column& column) {
    const bool is_header = cell.row() == 0;
    QTextTableCellFormat frame;
    frame.setBottomBorder(0.5);
    frame.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    frame.setBottomBorderBrush(theme().border);
    if (is_header) frame.setBackground(theme().window);
    cell.setFormat(frame);

    QTextBlockFormat line;
    line.setAlignment(column.numeric ? Qt::AlignRight : Qt::AlignLeft);
    QTextCursor cursor = cell.firstCursorPosition();
    cursor.setBlockFormat(line);
    QColor colour(entry.colour.value_or(Colour{}).light);
    if (entry.colour && entry.bar <= 0) {
      QTextCharFormat dot = style(small_size);
      dot.setForeground(colour);
      cursor.insertText("●\u00a0", dot);
    }
    QString words = QString::fromStdString(entry.text);
    if (column.numeric && !is_header) words.replace(' ', QChar::Nbsp).replace("–", "–\u2060");
    cursor.insertText(words, style(small_size, entry.tone, is_header));
    if (entry.bar <= 0) return;
    // The bar takes no room: it reaches back from the end of the text.
    colour.setAlphaF(0.28F);
    drawings_.insert(
        cursor, {0, small_size}, [colour, share = entry.bar](QPainter& painter, const QRectF& end) {
          painter.fillRect(QRectF(end.left() - longest_bar, end.top(), longest_bar * share, end.height() + 2),
                           colour);
        });
  }

  // All of it, and now. Qt's partial layout after a change loses blocks between tables.
  void lay_out() {
    text_.setPageSize(page_size());
    text_.pageCount();
  }

  int page_of(const QTextBlock& block) const {
    const double top = text_.documentLayout()->blockBoundingRect(block).top();
    const QTextLine line = block.layout()->lineAt(0);
    return static_cast<int>((top + (line.isValid() ? line.rect().center().y() : 0)) / page_size().height());
  }

  // Qt has no such rule, so a run of headings that would end a page is sent to the next.
  void keep_headings_with_what_follows() {
    for (const QTextBlock& heading : headings_) {
      if (has(headings_, heading.previous())) continue;
      QTextBlock content = heading;
      while (has(headings_, content) && content.next().isValid()) content = content.next();
      if (const QTextTable* table = QTextCursor(content).currentTable())
        content = table->cellAt(1, 0).firstCursorPosition().block();
      if (page_of(content) == page_of(heading)) continue;
      QTextBlockFormat on_new_page;
      on_new_page.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
      QTextCursor(heading).mergeBlockFormat(on_new_page);
      lay_out();
    }
  }

  Drawings drawings_;
  QTextDocument text_;
  QTextCursor cursor_{&text_};
  std::vector<QTextBlock> headings_;
};

}  // namespace

std::string to_pdf(const Document& document) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter writer(&buffer);
  writer.setTitle(QString::fromStdString(document.title));
  writer.setCreator("Kernel Lab");
  writer.setResolution(dots_per_inch);
  writer.setPageLayout(Pages::layout());
  Pages pages(document);
  for (const Block& block : document.blocks) std::visit(pages, block);
  pages.print(writer);
  return buffer.data().toStdString();
}

}  // namespace kl::report

#include "pdf.moc"
