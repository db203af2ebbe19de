#include "core/model/doubts.h"

#include <algorithm>
#include <map>
#include <string>
#include "core/model/profile.h"

namespace kl {
namespace {

/// A crash of the compiler, or a refused local size, says nothing about what the kernel touches.
bool shows_memory_fault(const Cell& cell) {
  if (!cell.check.stray_writes.empty()) return true;
  if (cell.stage == Stage::start || cell.stage == Stage::build || cell.stage == Stage::allocate) return false;
  // GPUs report a stray access as a failed launch.
  return cell.status == Status::crashed ||
         (cell.status == Status::launch_failed && cell.cl_error == "CL_OUT_OF_RESOURCES") ||
         (cell.status == Status::launch_failed && cell.cl_error == "CL_INVALID_COMMAND_QUEUE");
}

std::string kernel_of(const Cell& cell) {
  return cell.experiment + '\n' + cell.variant;
}

std::string launch_of(const Cell& cell) {
  return kernel_of(cell) + '\n' + to_string(cell.problem) + '\n' + to_string(cell.tuning);
}

void doubt_findings(const std::vector<Cell>& cells, std::vector<std::optional<std::size_t>>& doubts) {
  const auto problem_of = [](const Cell& cell) { return kernel_of(cell) + '\n' + to_string(cell.problem); };
  std::map<std::string, std::size_t> faulty;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (spoiling_finding(cells[index]) != nullptr) faulty.try_emplace(problem_of(cells[index]), index);
  }
  for (std::size_t index = 0; !faulty.empty() && index < cells.size(); ++index) {
    const Cell& cell = cells[index];
    const auto sibling = faulty.find(problem_of(cell));
    if (cell.status != Status::ok || sibling == faulty.end()) continue;
    if (spoiling_finding(cell) != nullptr) doubts[index] = index;
    if (!cell.inspection) doubts[index] = sibling->second;
  }
}

}  // namespace

bool has_answer(const Cell& cell) {
  const Gap gap = cell.check.gap;
  return cell.status == Status::ok && gap != Gap::no_output && gap != Gap::only_nan &&
         gap != Gap::reference_failed;
}

const Finding* spoiling_finding(const Cell& cell) {
  if (!cell.inspection) return nullptr;
  const std::vector<Finding>& findings = cell.inspection->findings;
  const auto found =
      std::ranges::find_if(findings, [](const Finding& f) { return f.kind != FindingKind::nan; });
  return found == findings.end() ? nullptr : &*found;
}

std::vector<std::optional<std::size_t>> find_doubts(const std::vector<Cell>& cells) {
  std::map<std::string, std::size_t> faults;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (!shows_memory_fault(cells[index])) continue;
    if (!cells[index].dropped) faults.try_emplace(kernel_of(cells[index]), index);
    faults.try_emplace(launch_of(cells[index]), index);
  }
  std::vector<std::optional<std::size_t>> doubts(cells.size());
  doubt_findings(cells, doubts);
  if (faults.empty()) return doubts;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Cell& cell = cells[index];
    const Reference against = cell.check.against;
    if (cell.status != Status::ok || against == Reference::expected || against == Reference::baseline)
      continue;
    auto fault = against == Reference::vote ? faults.end() : faults.find(kernel_of(cell));
    if (fault == faults.end()) fault = faults.find(launch_of(cell));
    if (fault != faults.end() && !doubts[index]) doubts[index] = fault->second;
  }
  return doubts;
}

}  // namespace kl
