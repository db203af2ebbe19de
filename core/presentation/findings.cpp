#include "core/presentation/findings.h"

#include <fmt/format.h>

#include "core/presentation/wording.h"
#include "core/run/inspect/finding_text.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {

std::string name_finding(const Finding& finding) {
  static constexpr std::array names{"an access out of bounds",
                                    "a misaligned access",
                                    "a write to constant memory",
                                    "a data race",
                                    "an uninitialised value",
                                    "a divergent barrier",
                                    "a NaN"};
  const Location& at = finding.visit.location;
  return fmt::format("{}{} at {}:{}", names.at(static_cast<std::size_t>(finding.kind)),
                     finding.memory.empty() ? "" : " in " + finding.memory, at.file, at.line);
}

std::string list_findings(const std::vector<Finding>& findings) {
  std::vector<std::string> lines;
  lines.reserve(findings.size());
  for (const Finding& finding : findings)
    lines.push_back(to_string(finding.visit.location) + ": " + finding.message);
  return join(lines, "\n");
}

std::vector<Diagnostic> diagnostics_of(const Finding& finding) {
  const Location& at = finding.visit.location;
  std::vector<Diagnostic> diagnostics{
      {finding.kind == FindingKind::nan ? Severity::warning : Severity::error, at, finding.message}};
  const Location other = finding.other ? finding.other->location : at;
  if (other.line > 0 && (other.line != at.line || other.file != at.file))
    diagnostics.push_back({Severity::note, other, finding.message});
  return diagnostics;
}

std::string describe_inspection(const Cell& cell) {
  if (!cell.inspection) return "";
  const Inspection& seen = *cell.inspection;
  if (!seen.message.empty()) return "not checked: " + seen.message;
  return (seen.findings.empty() ? "no fault" : count_of(seen.findings.size(), "fault")) + " in " +
         describe(seen.coverage);
}

std::string describe_checking(const Analysis& analysis, const Cells& cells) {
  std::size_t timed = 0;
  std::size_t watched = 0;
  double least = 1;
  bool is_faulty = false;
  std::string refusal;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    timed += !cell.is_baseline() && (analysis.timed(index) || cell.inspection);
    if (!cell.inspection) continue;
    if (!cell.inspection->message.empty()) {
      refusal = fmt::format(" {} could not be watched: {}", cell.variant,
                            cell.inspection->message.substr(0, cell.inspection->message.find('\n')));
      continue;
    }
    ++watched;
    is_faulty |= !cell.inspection->findings.empty();
    const Coverage& part = cell.inspection->coverage;
    if (!part.whole()) {
      least = std::min(least, static_cast<double>(part.watched_groups * part.watched_launches) /
                                  std::max(1.0, static_cast<double>(part.groups * part.launches)));
    }
  }
  if (watched == 0) return std::string(trim(refusal));
  return fmt::format("Checked for races and bad accesses: {}, {}{}.{}",
                     watched == timed ? "all kernel cells" : fmt::format("{} of {} cells", watched, timed),
                     least == 1 ? "in all their work-groups"
                                : "in at least " + format_percent(least) + " of their work-groups",
                     is_faulty ? "" : "; no fault found", refusal);
}

}  // namespace kl
