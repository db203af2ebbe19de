#include <fmt/format.h>

#include <array>
#include <utility>

#include "app/report/writers.h"
#include "core/support/files.h"
#include "core/support/paths.h"

namespace kl::report {
namespace {

std::string html_text(std::string_view text) {
  constexpr std::string_view special = "&<>\"";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;"};
  std::string out;
  for (const char c : text) {
    const std::size_t which = special.find(c);
    out += which == std::string_view::npos ? std::string_view(&c, 1) : entities[which];
  }
  return out;
}

std::string cell_html(const Entry& entry, const Column& column) {
  constexpr std::array tones{"", " muted", " good", " caution", " bad"};
  std::string classes =
      std::string(column.numeric ? "number" : "text") + tones[static_cast<std::size_t>(entry.tone)];
  std::string style;
  if (entry.colour) {
    classes += entry.bar > 0 ? " bar" : " dot";
    style = fmt::format(R"( style="--colour:#{:06x};--bar:{:.1f}%")", entry.colour->light, entry.bar * 100);
  }
  return fmt::format(R"(<td class="{}"{}>{}</td>)", classes, style, html_text(entry.text));
}

struct HtmlWriter {
  const DrawChart& draw;
  std::string body;
  std::string contents;
  int sections = 0;
  bool said_charts_missing = false;

  void operator()(const Heading& heading) {
    if (heading.level > 1) {
      body += fmt::format("<h3>{}</h3>\n", html_text(heading.text));
      return;
    }
    body += fmt::format("<h2 id=\"section-{}\">{}</h2>\n", ++sections, html_text(heading.text));
    contents += fmt::format("<a href=\"#section-{}\">{}</a>\n", sections, html_text(heading.text));
  }

  void operator()(const Paragraph& paragraph) {
    body += fmt::format("<p{}>{}</p>\n", paragraph.note ? R"( class="note")" : "", html_text(paragraph.text));
  }

  void operator()(const List& list) {
    body += list.warning ? "<ul class=\"warning\">\n" : "<ul>\n";
    for (const std::string& item : list.items) body += "<li>" + html_text(item) + "</li>\n";
    body += "</ul>\n";
  }

  void operator()(const Table& table) {
    body += "<div class=\"table\"><table>\n<thead><tr>";
    for (const Column& column : table.columns) {
      body +=
          fmt::format("<th{}>{}</th>", column.numeric ? R"( class="number")" : "", html_text(column.title));
    }
    body += "</tr></thead>\n<tbody>\n";
    for (const auto& row : table.rows) {
      body += "<tr>";
      for (std::size_t i = 0; i < row.size(); ++i) body += cell_html(row[i], table.columns[i]);
      body += "</tr>\n";
    }
    body += "</tbody></table></div>\n";
  }

  void operator()(const Chart& chart) {
    if (draw) {
      const std::string svg = draw(chart);
      body += fmt::format("<figure role=\"img\" aria-label=\"{}\">{}</figure>\n", html_text(chart.title),
                          std::string_view(svg).substr(svg.find("<svg")));
    } else if (!std::exchange(said_charts_missing, true)) {
      (*this)(Paragraph{std::string(charts_missing), true});
    }
  }

  void operator()(const Listings& listings) {
    body += "<div class=\"listings\">\n";
    for (const Note& listing : listings.items) {
      body += fmt::format("<details{}><summary>{}</summary><pre>{}</pre></details>\n",
                          listings.folded ? "" : " open", html_text(listing.title), html_text(listing.text));
    }
    body += "</div>\n";
  }
};

}  // namespace

std::string to_html(const Document& document, const DrawChart& draw) {
  HtmlWriter writer{draw};
  for (const Block& block : document.blocks) std::visit(writer, block);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{0} - Kernel Lab</title>
<style>
{1}</style>
</head>
<body>
<header>
<h1>{0}</h1>
<p class="note">{2}</p>
<nav>
{3}</nav>
</header>
<main>
{4}</main>
</body>
</html>
)",
                     html_text(document.title), read_file(resources_folder() / "report.css"),
                     html_text(document.subtitle), writer.contents, writer.body);
}

}  // namespace kl::report
