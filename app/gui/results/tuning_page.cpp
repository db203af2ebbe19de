#include "app/gui/results/tuning_page.h"

#include "app/gui/support/text.h"
#include "core/exchange/winners/take_home.h"
#include "core/presentation/sentences/search_sentences.h"
#include "core/presentation/tables/tuning_tables.h"

namespace kl::gui {
namespace {

class Page {
public:
  explicit Page(const charts::Theme& theme) : theme_(theme) {}

  void heading(const std::string& text) {
    html += "<h4 style='margin-top:10px; margin-bottom:2px'>" + escaped(text) + "</h4>";
  }
  void paragraph(const std::string& text, Tone tone = Tone::plain) {
    html += "<p style='margin:2px'>" + toned(text, tone) + "</p>";
  }
  void code(const std::string& text) {
    html += "<pre style='white-space:pre-wrap; margin:2px'>" + escaped(text) + "</pre>";
  }

  void table(const Table& table) {
    html += "<table cellspacing=0 cellpadding=3><tr>";
    for (size_t column = 0; column < table.columns.size(); ++column)
      add_cell(table, column, {table.columns[column].title, Tone::muted});
    for (const std::vector<Entry>& row : table.rows) {
      html += "</tr><tr>";
      for (size_t column = 0; column < row.size(); ++column) add_cell(table, column, row[column]);
    }
    html += "</tr></table>";
    for (const std::string& note : table.notes) paragraph(note, Tone::muted);
  }

  QString html;

private:
  static QString escaped(const std::string& text) { return qs(text).toHtmlEscaped(); }

  QString toned(const std::string& text, Tone tone) const {
    return "<span style='color:" + theme_.ink(tone).name() + "'>" + escaped(text) + "</span>";
  }

  void add_cell(const Table& table, size_t column, const Entry& entry) {
    constexpr int bar_spaces = 40;
    constexpr size_t longest_unwrapped = 20;
    const QString colour = entry.colour ? theme_.shade(*entry.colour).name() : QString();
    html += QString("<td align=%1 style='padding-right:8px; white-space:%2'>")
                .arg(table.columns[column].numeric ? "right" : "left",
                     entry.text.size() > longest_unwrapped ? "normal" : "pre");
    if (entry.colour && entry.bar == 0) html += "<span style='color:" + colour + "'>●</span> ";
    html += toned(entry.text, entry.tone) + "</td>";
    if (std::ranges::none_of(table.rows, [&](const auto& row) { return row[column].bar > 0; })) return;
    html += "<td valign=middle>";
    if (entry.bar > 0) {
      html += QString("<span style='background-color:%1; font-size:7px'>%2</span>")
                  .arg(colour, QString("&nbsp;").repeated(std::max(1, qRound(entry.bar * bar_spaces))));
    }
    html += "</td>";
  }

  const charts::Theme& theme_;
};

void add_findings(Page& page, const Analysis& analysis, const std::vector<Winner>& winners, size_t selected) {
  const auto holds_selected = [&](const Winner& winner) {
    return std::ranges::count(winner.tried, selected) > 0;
  };
  const auto found = std::ranges::find_if(winners, holds_selected);
  const Winner& shown = found != winners.end() ? *found : winners.front();
  const Cell& cell = analysis.cell(shown.cell);
  const Cells& cells = analysis.cells_of(cell.experiment);
  if (const Table influences = influence_table(analysis, shown); !influences.rows.empty()) {
    page.heading("What mattered on " + cell_label(analysis, shown.cell,
                                                  facet::device | (analysis.varying(cells) & facet::problem),
                                                  " at "));
    page.table(influences);
    if (winners.size() > 1)
      page.paragraph("Select a cell in the matrix to see another device or size.", Tone::muted);
  }
  for (const Compromise& compromise : find_compromises(analysis, cell.experiment)) {
    if (analysis.cell(compromise.cells.front()).problem != cell.problem) continue;
    page.heading("One setting for all devices");
    page.paragraph(describe_setting(analysis, compromise.cells.front()));
    page.table(compromise_table(analysis, compromise));
  }
  page.heading("Take it home");
  page.code(export_winners(analysis, cells, WinnersFormat::text));
}

}  // namespace

QString tuning_page(const ResultsStore::View& view, size_t selected, const std::vector<std::string>& notes,
                    const charts::Theme& theme) {
  if (!view.outcome || !was_searched(view.outcome->analysis, view.experiment)) return {};
  const Analysis& analysis = view.outcome->analysis;
  const std::vector<Winner> winners = find_winners(analysis, view.experiment);
  Page page(theme);
  if (winners.empty()) {
    page.paragraph(
        view.running
            ? "Measuring the starting point…"
            : "No configuration gave a right answer and a time. Select a cell in the matrix to see why.");
  } else {
    page.heading(view.outcome->results.complete ? "The winners" : "The best so far");
    page.table(winners_table(analysis, winners));
  }
  if (!winners.empty() && !view.running) add_findings(page, analysis, winners, selected);
  if (!notes.empty()) page.heading("What is varied");
  for (const std::string& note : notes) page.paragraph(note);
  return page.html;
}

}  // namespace kl::gui
