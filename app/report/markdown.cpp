#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "app/report/writers.h"

namespace kl::report {
namespace {

// For use within one line. Text that could open a list or a heading is escaped at its start.
std::string markdown_text(std::string_view text) {
  std::string out;
  bool opening = true;
  for (const char c : text) {
    const bool markup = std::string_view("\\`*_[]<>|~&$").find(c) != std::string_view::npos;
    const bool opens_block = opening && std::string_view("#+-=)").find(c) != std::string_view::npos;
    if (markup || opens_block) out += '\\';
    out += c == '\n' || c == '\r' ? ' ' : c;
    opening = opening && (c == ' ' || std::isdigit(static_cast<unsigned char>(c)));
  }
  return out;
}

std::string link_target(std::string_view path) {
  std::string out;
  for (const unsigned char c : path) {
    out += std::isalnum(c) || c == '-' || c == '.' || c == '/' ? std::string(1, static_cast<char>(c))
                                                               : fmt::format("%{:02X}", c);
  }
  return out;
}

struct MarkdownWriter {
  const DrawChart& draw;
  const std::string& chart_folder;
  Markdown out;
  bool said_charts_missing = false;

  void operator()(const Heading& heading) {
    out.text += fmt::format("\n{} {}\n", std::string(heading.level + 1, '#'), markdown_text(heading.text));
  }

  void operator()(const Paragraph& paragraph) { out.text += "\n" + markdown_text(paragraph.text) + "\n"; }

  void operator()(const List& list) {
    out.text += '\n';
    for (const std::string& item : list.items)
      out.text += (list.warning ? "> - " : "- ") + markdown_text(item) + "\n";
  }

  void operator()(const Table& table) {
    std::string rule = "|";
    out.text += "\n|";
    for (const Column& column : table.columns) {
      out.text += " " + markdown_text(column.title) + " |";
      rule += column.numeric ? "--:|" : "---|";
    }
    out.text += "\n" + rule + "\n";
    for (const auto& row : table.rows) {
      out.text += '|';
      for (const Entry& entry : row) {
        out.text +=
            fmt::format(" {0}{1}{0} |", entry.tone == Tone::bad ? "**" : "", markdown_text(entry.text));
      }
      out.text += '\n';
    }
  }

  void operator()(const Chart& chart) {
    if (draw) {
      const std::string name = fmt::format("chart-{:02}.svg", out.charts.size() + 1);
      out.charts[name] = draw(chart);
      out.text +=
          fmt::format("\n![{}]({})\n", markdown_text(chart.title), link_target(chart_folder + "/" + name));
    } else if (!std::exchange(said_charts_missing, true)) {
      (*this)(Paragraph{std::string(charts_missing)});
    }
  }

  void operator()(const Listings& listings) {
    for (const Note& listing : listings.items) {
      std::string fence = "```";
      while (listing.text.find(fence) != std::string::npos) fence += fence;
      out.text += fmt::format("\n**{0}**\n\n{1}\n{2}{3}{1}\n", markdown_text(listing.title), fence,
                              listing.text, listing.text.ends_with('\n') ? "" : "\n");
    }
  }
};

}  // namespace

Markdown to_markdown(const Document& document, const DrawChart& draw, const std::string& chart_folder) {
  MarkdownWriter writer{
      draw,
      chart_folder,
      {fmt::format("# {}\n\n{}\n", markdown_text(document.title), markdown_text(document.subtitle))}};
  for (const Block& block : document.blocks) std::visit(writer, block);
  return std::move(writer.out);
}

}  // namespace kl::report
