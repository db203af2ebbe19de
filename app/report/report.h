#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/report/document.h"
#include "app/report/style.h"
#include "core/analysis/changes.h"

/// Writing reports. Everything here throws Error for bad input, and replaces files atomically.
namespace kl::report {

enum class Format { html, pdf, markdown, csv, json };

/// By the extension.
Format format_of(const std::filesystem::path& path);
std::optional<Format> format_named_by(const std::filesystem::path& path);
/// Throws Error unless a report may be written there.
void require_replaceable(const std::filesystem::path& path, const std::vector<std::string>& inputs = {});
bool has_charts(Format format);

/// What only a program with Qt can do. Without it, charts are left out and a PDF is an Error.
struct Graphics {
  DrawChart svg;
  std::function<std::string(const Document&)> pdf;
};

/// A Markdown report NAME.md has its charts in the folder NAME-charts.
void write_report(const Results& results, const std::filesystem::path& path, const Graphics& graphics,
                  const Style& style = {});
void write_comparison(const Results& before, const Results& after, const ChangeOptions& options,
                      const std::filesystem::path& path, const Graphics& graphics);

/// A report from files, in a form that the command line can hand to the program that has Qt.
struct Request {
  std::filesystem::path output;
  std::vector<std::string>
      inputs;  ///< Merged, or else compared: the first is the old one and the last the new.
  std::optional<ChangeOptions> compare;
  Style style;
};

void run(const Request& request, const Graphics& graphics);
std::vector<std::string> to_arguments(const Request& request);
Request from_arguments(const std::vector<std::string>& arguments);

/// Reads results files and merges them.
Results load_merged(const std::vector<std::string>& paths);

}  // namespace kl::report
