#include "core/formats/build_log.h"

#include <array>
#include <charconv>
#include <utility>

#include "core/formats/source_tree.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::size_t most_diagnostics = 1000;
constexpr std::size_t longest_line = 4000;

struct Label {
  std::string_view text;
  Severity severity;
};

constexpr std::array<Label, 5> labels{{{"fatal error", Severity::error},
                                       {"error", Severity::error},
                                       {"warning", Severity::warning},
                                       {"note", Severity::note},
                                       {"remark", Severity::remark}}};

/// Removes "label:" from the front.
std::optional<Severity> take_severity(std::string_view& text) {
  for (const Label& label : labels) {
    const std::size_t length = label.text.size();
    if (text.size() > length && text[length] == ':' && lower_case(text.substr(0, length)) == label.text) {
      text = trim(text.substr(length + 1));
      return label.severity;
    }
  }
  return std::nullopt;
}

/// Removes ":123" from the front.
std::optional<int> take_number(std::string_view& text) {
  int number = 0;
  if (!text.starts_with(':')) return std::nullopt;
  const auto [end, error] = std::from_chars(text.data() + 1, text.end(), number);
  if (error != std::errc{} || number < 0) return std::nullopt;
  text = {end, text.end()};
  return number;
}

/// Removes "file:line:" or "file:line:column:" from the front.
std::optional<Location> take_location(std::string_view& text) {
  for (std::size_t colon = 0; (colon = text.find(':', colon)) != std::string_view::npos; ++colon) {
    std::string_view rest = text.substr(colon);
    const std::optional<int> line = take_number(rest);
    if (!line) continue;
    const int column = take_number(rest).value_or(0);
    // PoCL gives a macro's own place as " <Spelling=file:1:2>: ".
    if (rest.starts_with(" <") && contains(rest, ">: ")) rest.remove_prefix(rest.find(">: ") + 1);
    if (!rest.starts_with(':')) continue;
    Location location{std::string(text.substr(0, colon)), *line, column};
    text = trim(rest.substr(1));
    return location;
  }
  return std::nullopt;
}

bool names_the_program(const std::string& file) {
  return file.empty() || contains(file, "tempfile") ||
         has(std::array{"<source>", "<kernel>", "<stdin>", "input.cl", "1"}, file);
}

}  // namespace

std::vector<Diagnostic> parse_diagnostics(std::string_view log, const std::string& main_file) {
  std::vector<Diagnostic> diagnostics;
  // gfortran gives the place on a line of its own, and the message after the quoted source.
  Location pending;
  for (const std::string& whole : split(log, '\n')) {
    if (diagnostics.size() == most_diagnostics) break;
    std::string_view line = trim(whole).substr(0, longest_line);
    // Clang puts the severity after the place, PoCL before it.
    std::optional<Severity> severity = take_severity(line);
    std::optional<Location> location = take_location(line);
    if (location) location->file = names_the_program(location->file) ? main_file : file_key(location->file);
    if (!severity) severity = take_severity(line);
    if (!severity && location && line.empty()) pending = *location;
    if (!severity || line.empty()) continue;
    const Diagnostic diagnostic{*severity, location.value_or(std::exchange(pending, {})), std::string(line)};
    if (!has(diagnostics, diagnostic)) diagnostics.push_back(diagnostic);
  }
  return diagnostics;
}

}  // namespace kl
