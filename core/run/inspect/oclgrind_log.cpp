#include "core/run/inspect/oclgrind_log.h"

#include <algorithm>
#include <charconv>

#include "core/formats/source_tree.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// A report's first line without the address, which differs for every work-item.
std::string headline(std::string_view line) {
  std::string text(line.substr(0, line.find(" address 0x")));
  if (text.starts_with("Invalid read") || text.starts_with("Invalid write"))
    text += " (out of bounds, or against the buffer's access)";
  return text;
}

int number_after(std::string_view line, std::string_view label) {
  int number = 0;
  const std::size_t at = line.find(label);
  if (at != std::string_view::npos)
    std::from_chars(line.data() + at + label.size(), line.data() + line.size(), number);
  return std::max(number, 0);
}

/// "At line 7 (column 12) of input.cl:"
Location location_in(std::string_view line, const std::string& main_file) {
  const std::size_t of = line.find(" of ");
  std::string file(of == std::string_view::npos ? "" : line.substr(of + 4));
  if (file.ends_with(':')) file.pop_back();
  return {file.empty() || file == "input.cl" ? main_file : file_key(file), number_after(line, "At line "),
          number_after(line, "(column ")};
}

}  // namespace

std::vector<Diagnostic> parse_oclgrind_log(std::string_view log, const std::string& main_file) {
  constexpr std::size_t most_findings = 200;
  std::vector<Diagnostic> findings;
  std::string message;
  bool placed = true;
  const auto add = [&](const Location& location) {
    const Diagnostic finding{Severity::error, location, message};
    const bool known = std::ranges::any_of(findings, [&](const Diagnostic& other) {
      return other.message == message && other.location.file == location.file &&
             other.location.line == location.line;
    });
    if (!known && findings.size() < most_findings) findings.push_back(finding);
    placed = true;
  };
  // A report is a headline followed by lines that start with a tab.
  bool in_report = false;
  for (const std::string& line : split(log, '\n')) {
    if (line.starts_with('\t')) {
      if (!std::exchange(in_report, true)) placed = message.empty();
      if (trim(line).starts_with("At line ") && !message.empty()) add(location_in(trim(line), main_file));
    } else if (!trim(line).empty()) {
      if (!placed) add({main_file});
      message = line.starts_with("OCLGRIND FATAL") || line.starts_with("Oclgrind:") ? "" : headline(line);
      in_report = false;
    }
  }
  if (!placed) add({main_file});
  return findings;
}

}  // namespace kl
