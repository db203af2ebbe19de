#include <fmt/format.h>

#include "core/model/doubts.h"
#include "core/presentation/findings.h"
#include "core/presentation/profile_text.h"
#include "core/presentation/sentences/answers.h"
#include "core/presentation/wording.h"
#include "core/support/units.h"

namespace kl::answers {
namespace {

const Profile* profile_of(const Cell& cell) {
  return cell.inspection && cell.inspection->profile ? &*cell.inspection->profile : nullptr;
}

bool is_gpu(const Analysis& analysis, std::size_t index) {
  return analysis.device(index).type == DeviceType::gpu;
}

}  // namespace

void findings(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  for (const Cells& variant : analysis.group(analysis.cells_of(topic.experiment), facet::variant)) {
    const auto spoilt = std::ranges::find_if(
        variant, [&](std::size_t index) { return spoiling_finding(analysis.cell(index)) != nullptr; });
    if (spoilt != variant.end()) {
      const Cell& cell = analysis.cell(*spoilt);
      const Finding& finding = *spoiling_finding(cell);
      out.sentences.push_back(
          fmt::format("{} has {}. Its answer is a matter of chance, so it has no tick and cannot win.{}",
                      cell.variant, name_finding(finding),
                      finding.kind == FindingKind::race
                          ? fmt::format(" If the race is meant, give the variant intended_races = [\"{}\"].",
                                        finding.memory)
                          : ""));
      continue;
    }
    const auto with_nan = std::ranges::find_if(variant, [&](std::size_t index) {
      return analysis.cell(index).inspection && !analysis.cell(index).inspection->findings.empty();
    });
    if (with_nan == variant.end()) continue;
    const Cell& cell = analysis.cell(*with_nan);
    out.warnings.push_back(
        fmt::format("{} makes {}.", cell.variant, name_finding(cell.inspection->findings[0])));
  }
}

void reasons(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  for (const std::size_t leader : analysis.fastest_by(topic.problem, facet::device)) {
    const Cells rivals =
        analysis.fastest_by(analysis.matching(topic.problem, leader, facet::device), facet::variant);
    const Profile* faster = profile_of(analysis.cell(rivals.front()));
    const Profile* slower = profile_of(analysis.cell(rivals.back()));
    if (faster == nullptr || slower == nullptr || rivals.size() < 2) continue;
    const Comparison comparison = analysis.compare(rivals.back(), rivals.front());
    const std::string why = describe_differences(*slower, *faster, is_gpu(analysis, leader));
    if (comparison.verdict != Verdict::slower || why.empty()) continue;
    out.sentences.push_back(fmt::format("On {}, {} {}: {}.", analysis.cell(leader).device, slower->variant,
                                        describe_against(comparison, faster->variant), why));
    return;
  }
}

void advice(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  for (const std::size_t best : analysis.fastest_by(topic.problem, facet::device)) {
    const Profile* profile = profile_of(analysis.cell(best));
    if (profile == nullptr || profile->advice.empty() || !is_gpu(analysis, best)) continue;
    const Advice& first = profile->advice.front();
    out.sentences.push_back(fmt::format("To speed up {} on {}, see {}: {}.", profile->variant,
                                        analysis.cell(best).device, first.location.file, first.text));
    return;
  }
}

}  // namespace kl::answers
