#include "app/report/report.h"

#include <charconv>
#include <map>

#include "app/report/contents.h"
#include "app/report/writers.h"
#include "core/analysis/merge.h"
#include "core/formats/replacing.h"
#include "core/formats/results_file.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl::report {
namespace {

FileKind kind_of(const std::filesystem::path& path) {
  static const std::map<Format, FileKind> kinds{{Format::html, FileKind::html},
                                                {Format::pdf, FileKind::pdf},
                                                {Format::markdown, FileKind::markdown},
                                                {Format::csv, FileKind::csv},
                                                {Format::json, FileKind::json_report}};
  return kinds.at(format_of(path));
}

void write_document(const Document& document, const std::filesystem::path& path, const Graphics& graphics) {
  const Format format = format_of(path);
  if (format == Format::html) {
    write_own_file(path, kind_of(path), to_html(document, graphics.svg));
  } else if (format == Format::pdf) {
    if (!graphics.pdf) {
      throw Error(
          "a PDF needs kernel-lab-gui and Qt, which are not part of this installation; write .html, .md, "
          ".csv or "
          ".json here, or take the results file to a full installation");
    }
    write_own_file(path, kind_of(path), graphics.pdf(document));
  } else {
    const std::string folder = path.stem().string() + "-charts";
    const Markdown markdown = to_markdown(document, graphics.svg, folder);
    if (!markdown.charts.empty()) make_folder(path.parent_path() / folder);
    for (const auto& chart : markdown.charts)
      kl::require_replaceable(path.parent_path() / folder / chart.first, FileKind::chart);
    for (const auto& [name, svg] : markdown.charts)
      write_own_file(path.parent_path() / folder / name, FileKind::chart, svg);
    write_own_file(path, kind_of(path), markdown.text);
  }
}

}  // namespace

std::optional<Format> format_named_by(const std::filesystem::path& path) {
  static const std::map<std::string, Format> formats{{".html", Format::html}, {".htm", Format::html},
                                                     {".pdf", Format::pdf},   {".md", Format::markdown},
                                                     {".csv", Format::csv},   {".json", Format::json}};
  const auto found = formats.find(lower_case(path.extension().string()));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

Format format_of(const std::filesystem::path& path) {
  if (const std::optional<Format> format = format_named_by(path)) return *format;
  throw Error("cannot tell the format of '" + path.string() +
              "'; end its name with .html, .pdf, .md, .csv or .json");
}

void require_replaceable(const std::filesystem::path& path, const std::vector<std::string>& inputs) {
  kl::require_replaceable(path, kind_of(path), {inputs.begin(), inputs.end()});
}

bool has_charts(Format format) {
  return format != Format::csv && format != Format::json;
}

void write_report(const Results& results, const std::filesystem::path& path, const Graphics& graphics,
                  const Style& style) {
  const Format format = format_of(path);
  std::vector<std::string> known;
  known.reserve(sections.size());
  for (const Section& section : sections) known.emplace_back(section.name);
  for (const std::string& name : style.sections) {
    if (!has(known, name))
      throw Error("a report has no section '" + valid_utf8(name) + "'" + suggestion(name, known));
  }
  if (!has_charts(format) && !(style.title.empty() && style.notes.empty() && style.sections.empty()))
    throw Error("only .html, .pdf and .md reports have a title, notes and sections");
  require_replaceable(path);
  const Analysis analysis(results);
  if (has_charts(format)) {
    write_document(describe_results(analysis, style, format == Format::pdf), path, graphics);
  } else {
    write_own_file(path, kind_of(path), format == Format::csv ? to_csv(analysis) : to_json(analysis));
  }
}

void write_comparison(const Results& before, const Results& after, const ChangeOptions& options,
                      const std::filesystem::path& path, const Graphics& graphics) {
  const Format format = format_of(path);
  require_replaceable(path);
  const Analysis old_run(before);
  const Analysis new_run(after);
  const Changes changes = find_changes(old_run, new_run, options);
  if (has_charts(format)) {
    write_document(describe_changes(old_run, new_run, changes), path, graphics);
  } else {
    write_own_file(
        path, kind_of(path),
        format == Format::csv ? to_csv(old_run, new_run, changes) : to_json(old_run, new_run, changes));
  }
}

Results load_merged(const std::vector<std::string>& paths) {
  std::vector<Results> runs;
  runs.reserve(paths.size());
  for (const std::string& path : paths) runs.push_back(load_results(path, Audience::anyone));
  return merge_results(std::move(runs));
}

void run(const Request& request, const Graphics& graphics) {
  require_replaceable(request.output, request.inputs);
  if (request.compare) {
    write_comparison(load_results(request.inputs.front(), Audience::anyone),
                     load_results(request.inputs.back(), Audience::anyone), *request.compare, request.output,
                     graphics);
  } else {
    write_report(load_merged(request.inputs), request.output, graphics, request.style);
  }
}

// OUTPUT THRESHOLD OLD_DEVICE NEW_DEVICE TITLE NOTES SECTIONS INPUT..., where only a comparison has a
// threshold.
std::vector<std::string> to_arguments(const Request& request) {
  const ChangeOptions options = request.compare.value_or(ChangeOptions{});
  std::vector<std::string> arguments{request.output,
                                     request.compare ? format_exact(options.threshold) : "",
                                     options.old_device,
                                     options.new_device,
                                     request.style.title,
                                     request.style.notes,
                                     join(request.style.sections, ",")};
  arguments.insert(arguments.end(), request.inputs.begin(), request.inputs.end());
  return arguments;
}

Request from_arguments(const std::vector<std::string>& arguments) {
  if (arguments.size() < 8) throw Error("--report is for kernel-lab's own use; run 'kernel-lab report'");
  Request request{arguments[0],
                  {arguments.begin() + 7, arguments.end()},
                  {},
                  {arguments[4], arguments[5], split(arguments[6], ',')}};
  if (const std::string& threshold = arguments[1]; !threshold.empty()) {
    request.compare = {.old_device = arguments[2], .new_device = arguments[3]};
    std::from_chars(threshold.data(), threshold.data() + threshold.size(), request.compare->threshold);
  }
  return request;
}

}  // namespace kl::report
