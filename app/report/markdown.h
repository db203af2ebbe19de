#pragma once

#include <map>
#include <string>

#include "app/report/document.h"

namespace kl::report {

struct Markdown {
  std::string text;
  std::map<std::string, std::string> charts;  ///< SVG files by name, to be put in the charts' folder.
};

/// GitHub's flavour. `chart_folder` is the name of a folder beside the text.
Markdown to_markdown(const Document& document, const DrawChart& draw, const std::string& chart_folder);

}  // namespace kl::report
