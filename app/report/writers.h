#pragma once

#include <map>
#include <string>

#include "app/report/document.h"
#include "core/analysis/changes.h"

/// One writer for each format. docs/reports.md gives the CSV's columns, and resources/schemas/ the JSON.
namespace kl::report {

/// One page that needs no other file and runs no script.
std::string to_html(const Document& document, const DrawChart& draw);

struct Markdown {
  std::string text;
  std::map<std::string, std::string> charts;  ///< SVG files by name, to be put in the charts' folder.
};

/// GitHub's flavour. `chart_folder` is the name of a folder beside the text.
Markdown to_markdown(const Document& document, const DrawChart& draw, const std::string& chart_folder);

/// One row for each cell and one column for each parameter.
std::string to_csv(const Analysis& analysis);
std::string to_csv(const Analysis& before, const Analysis& after, const Changes& changes);

/// A results file with one more member, `analysis`.
std::string to_json(const Analysis& analysis);
std::string to_json(const Analysis& before, const Analysis& after, const Changes& changes);

}  // namespace kl::report
