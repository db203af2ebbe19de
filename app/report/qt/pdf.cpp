#include "app/report/qt/pdf.h"

#include <QBuffer>
#include <QFontMetricsF>
#include <QPainter>
#include <QPdfWriter>
#include <QTextLayout>
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "app/charts/render.h"

// Lengths are in 96ths of an inch, which is what charts are drawn in.
namespace kl::report {
namespace {

constexpr double footer_height = 28;
constexpr double cell_padding = 4;
constexpr QRgb ink = 0x1d232b, muted = 0x5d6773, rule = 0xdde1e6, shade = 0xf5f6f8;
constexpr QRgb warning_edge = 0xe69f00, warning_fill = 0xfff7e6;
constexpr std::array<QRgb, 4> tones{ink, 0x00694d, 0xb3261e, muted};

QFont make_font(int pixels, bool bold = false, const char* family = "DejaVu Sans") {
  QFont font(family);
  font.setPixelSize(pixels);
  font.setBold(bold);
  font.setHintingPreference(QFont::PreferNoHinting);
  font.setStyleStrategy(QFont::PreferNoShaping);  // a search would miss words with ligatures
  return font;
}

double line_height(const QFont& font) {
  return font.pixelSize() * 1.4;
}

QStringList wrap(const std::string& text, const QFont& font, double width) {
  QStringList lines;
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  option.setUseDesignMetrics(true);
  for (const QString& paragraph : QString::fromStdString(text).replace('\t', "    ").split('\n')) {
    QTextLayout layout(paragraph, font);
    layout.setTextOption(option);
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
      line.setLineWidth(width);
      lines.push_back(paragraph.mid(line.textStart(), line.textLength()));
    }
    layout.endLayout();
  }
  return lines;
}

bool has_dot(const Entry& entry) {
  return entry.colour && entry.bar <= 0;
}

constexpr double dot_room = 10;

// Every column gets its longest word. What is left goes to those that would otherwise wrap.
std::vector<double> column_widths(const Table& table, const QFont& body, const QFont& header, double width) {
  std::vector<double> least(table.columns.size());
  std::vector<double> most(table.columns.size());
  const auto measure = [&](std::size_t column, const Entry& entry, const QFont& font, bool may_wrap) {
    const QFontMetricsF metrics(font);
    const QString text = QString::fromStdString(entry.text);
    const double extra = 2 * cell_padding + 1 + (has_dot(entry) ? dot_room : 0);
    for (const QString& piece : may_wrap ? text.split(' ') : QStringList{text}) {
      least[column] = std::max(least[column], std::min(metrics.horizontalAdvance(piece) + extra, width / 4));
    }
    most[column] = std::max({most[column], least[column],
                             may_wrap && &font == &header ? 0 : metrics.horizontalAdvance(text) + extra});
  };
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    measure(i, {table.columns[i].title}, header, true);
    for (const auto& row : table.rows) measure(i, row[i], body, !table.columns[i].numeric);
  }

  const double least_total = std::accumulate(least.begin(), least.end(), 0.0);
  const double most_total = std::accumulate(most.begin(), most.end(), 0.0);
  for (std::size_t i = 0; i < most.size(); ++i) {
    if (most_total <= width) {
      most[i] *= width / most_total;
    } else if (least_total >= width) {
      most[i] = least[i] * width / least_total;
    } else {
      most[i] = least[i] + (most[i] - least[i]) * (width - least_total) / (most_total - least_total);
    }
  }
  return most;
}

// Lays blocks out from top to bottom. No row or chart is split, and no heading ends a page.
class Pages {
public:
  Pages(QPdfWriter& writer, const Document& document)
      : writer_(writer),
        painter_(&writer),
        title_(document.title),
        width_(writer.width()),
        bottom_(writer.height() - footer_height) {
    footer();
    text(document.title, make_font(24, true), ink);
    text(document.subtitle, note_font_, muted);
  }

  void operator()(const Heading& heading) { headings_.push_back(heading); }

  void operator()(const Paragraph& paragraph) {
    text(paragraph.text, paragraph.note ? note_font_ : body_font_, paragraph.note ? muted : ink);
    y_ += 6;
  }

  void operator()(const List& list) {
    const QFont& font = list.warning ? note_font_ : body_font_;
    const double indent = list.warning ? 22 : 14;
    for (const std::string& item : list.items) {
      const QStringList lines = wrap(item, font, width_ - indent - 6);
      reserve(std::min<double>(lines.size(), 5) * line_height(font) + 4);
      for (qsizetype i = 0; i < lines.size(); ++i) {
        const double above = i == 0 ? 2 : 0;
        const double height = above + line_height(font) + (i + 1 == lines.size() ? 2 : 0);
        reserve(height);
        if (list.warning) {
          painter_.fillRect(QRectF(0, y_, width_, height + 0.3), QColor(warning_fill));
          painter_.fillRect(QRectF(0, y_, 3, height + 0.3), QColor(warning_edge));
        }
        if (i == 0) draw_line("•", font, ink, indent - 11, y_ + above);
        draw_line(lines[i], font, ink, indent, y_ + above);
        y_ += height;
      }
    }
    y_ += 6;
  }

  void operator()(const Table& table) {
    const std::vector<double> widths = column_widths(table, table_font_, header_font_, width_);
    std::vector<Entry> titles;
    titles.reserve(table.columns.size());
    for (const Column& column : table.columns) titles.push_back({column.title});
    const Row header = lay_out(titles, widths, header_font_);

    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      const Row row = lay_out(table.rows[i], widths, table_font_);
      // A short table stays whole, and a long one does not start with only a row or two.
      const double needed =
          i == 0 ? header.height + row.height * std::min<double>(table.rows.size(), 6) : row.height;
      if (reserve(needed) || i == 0) {
        painter_.fillRect(QRectF(0, y_, width_, header.height), QColor(shade));
        draw_row(header, titles, table, widths, header_font_);
      }
      draw_row(row, table.rows[i], table, widths, table_font_);
    }
    y_ += 10;
  }

  void operator()(const Chart& chart) {
    const QSize size = charts::natural_size(chart, 820);
    const double scale = std::min(width_ / size.width(), (bottom_ - 60) / size.height());
    reserve(size.height() * scale);
    painter_.save();
    painter_.translate((width_ - size.width() * scale) / 2, y_);
    painter_.scale(scale, scale);
    charts::paint(painter_, QRect({}, size), chart);
    painter_.restore();
    y_ += size.height() * scale + 14;
  }

  void operator()(const Listings& listings) {
    for (const Listing& listing : listings.items) {
      const QStringList title = wrap(listing.title, header_font_, width_ - 2 * cell_padding);
      QStringList lines = wrap(listing.text, code_font_, width_ - 2 * cell_padding);
      while (!lines.empty() && lines.back().isEmpty()) lines.pop_back();
      const double title_height = title.size() * line_height(header_font_) + 4;
      reserve(title_height + 3 + std::min<double>(lines.size(), 5) * line_height(code_font_));
      painter_.fillRect(QRectF(0, y_, width_, title_height), QColor(shade));
      for (qsizetype i = 0; i < title.size(); ++i)
        draw_line(title[i], header_font_, ink, cell_padding, y_ + 2 + i * line_height(header_font_));
      y_ += title_height + 3;
      flow(lines, code_font_, ink, cell_padding);
      y_ += 8;
    }
  }

private:
  struct Row {
    std::vector<QStringList> lines;
    double height = 0;
  };

  void footer() {
    const QString number = QString::number(++page_);
    const QFontMetricsF metrics(note_font_);
    const double top = bottom_ + footer_height - line_height(note_font_);
    draw_line(
        metrics.elidedText(QString::fromStdString(title_) + " · Kernel Lab", Qt::ElideRight, width_ - 60),
        note_font_, muted, 0, top);
    draw_line(number, note_font_, muted, width_ - metrics.horizontalAdvance(number), top);
  }

  // Makes room for `height` and the headings that wait for it, and draws those. True on starting a page.
  bool reserve(double height) {
    const std::vector<Heading> headings = std::exchange(headings_, {});
    const bool turn = y_ > 0 && y_ + height + 44 * static_cast<double>(headings.size()) > bottom_;
    if (turn) {
      writer_.newPage();
      footer();
      y_ = 0;
    }
    for (const Heading& heading : headings) {
      const bool section = heading.level == 1;
      if (y_ > 0) y_ += section ? 12 : 4;
      text(heading.text, make_font(section ? 16 : 12, true), ink);
      if (section) painter_.fillRect(QRectF(0, y_ + 1, width_, 0.7), QColor(rule));
      y_ += section ? 8 : 3;
    }
    return turn;
  }

  void draw_line(const QString& line, const QFont& font, QRgb colour, double left, double top) {
    painter_.setFont(font);
    painter_.setPen(QColor(colour));
    painter_.drawText(QPointF(left, top + font.pixelSize() * 1.05), line);
  }

  void flow(const QStringList& lines, const QFont& font, QRgb colour, double left) {
    for (const QString& line : lines) {
      reserve(line_height(font));
      draw_line(line, font, colour, left, y_);
      y_ += line_height(font);
    }
  }

  void text(const std::string& words, const QFont& font, QRgb colour) {
    flow(wrap(words, font, width_), font, colour, 0);
  }

  static Row lay_out(const std::vector<Entry>& entries, const std::vector<double>& widths,
                     const QFont& font) {
    Row row;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      row.lines.push_back(
          wrap(entries[i].text, font, widths[i] - 2 * cell_padding - (has_dot(entries[i]) ? dot_room : 0)));
      row.height = std::max(row.height, row.lines.back().size() * line_height(font) + 5);
    }
    return row;
  }

  void draw_row(const Row& row, const std::vector<Entry>& entries, const Table& table,
                const std::vector<double>& widths, const QFont& font) {
    const QFontMetricsF metrics(font);
    double left = 0;
    for (std::size_t i = 0; i < entries.size(); left += widths[i++]) {
      const Entry& entry = entries[i];
      if (entry.colour) {
        QColor colour(entry.colour->light);
        if (has_dot(entry)) {
          painter_.setPen(Qt::NoPen);
          painter_.setBrush(colour);
          painter_.drawEllipse(QPointF(left + cell_padding + 3, y_ + 2.5 + line_height(font) / 2), 3, 3);
        } else {
          colour.setAlphaF(0.28F);
          painter_.fillRect(QRectF(left, y_ + 2.5, widths[i] * entry.bar, line_height(font)), colour);
        }
      }
      double top = y_ + 2.5;
      for (const QString& line : row.lines[i]) {
        const double x = table.columns[i].numeric
                             ? widths[i] - cell_padding - metrics.horizontalAdvance(line.trimmed())
                             : cell_padding + (has_dot(entry) ? dot_room : 0);
        draw_line(line, font, tones[static_cast<std::size_t>(entry.tone)], left + x, top);
        top += line_height(font);
      }
    }
    y_ += row.height;
    painter_.fillRect(QRectF(0, y_ - 0.5, width_, 0.5), QColor(rule));
  }

  const QFont body_font_ = make_font(11);
  const QFont note_font_ = make_font(10);
  const QFont table_font_ = make_font(9);
  const QFont header_font_ = make_font(9, true);
  const QFont code_font_ = make_font(9, false, "DejaVu Sans Mono");

  QPdfWriter& writer_;
  QPainter painter_;
  std::string title_;
  double width_;
  double bottom_;
  double y_ = 0;
  int page_ = 0;
  std::vector<Heading> headings_;  // Not drawn until it is known what follows them.
};

}  // namespace

std::string to_pdf(const Document& document) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter writer(&buffer);
  writer.setTitle(QString::fromStdString(document.title));
  writer.setCreator("Kernel Lab");
  writer.setResolution(96);
  writer.setPageLayout(
      {QPageSize(QPageSize::A4), QPageLayout::Portrait, {14, 15, 14, 10}, QPageLayout::Millimeter});
  {
    Pages pages(writer, document);
    for (const Block& block : document.blocks) std::visit(pages, block);
  }
  return buffer.data().toStdString();
}

}  // namespace kl::report
