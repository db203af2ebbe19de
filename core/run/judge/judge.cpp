#include "core/run/judge/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/data/compare.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

std::string spell(double value, Scalar scalar) {
  return scalar == Scalar::f32 || scalar == Scalar::f16 ? fmt::format("{}", static_cast<float>(value))
                                                        : format_exact(value);
}

std::string describe_mismatch(const Difference& difference, const ElementType& type,
                              const std::string& reference) {
  const Component& part = type.components[difference.worst_component];
  return fmt::format("{} of {} numbers in '{}' differ from {}; the worst is {}[{}]{}{} = {} against {}",
                     difference.mismatches, difference.compared, difference.buffer, reference,
                     difference.buffer, difference.worst_element, part.name.empty() ? "" : ".", part.name,
                     spell(difference.worst_actual, part.scalar),
                     spell(difference.worst_expected, part.scalar));
}

}  // namespace

bool Judge::hold_outputs(Trial& trial, const Experiment& experiment) {
  for (std::size_t i = 0; trial.running() && i < experiment.buffers.size(); ++i) {
    if (trial.outputs()[i].changed && !experiment.buffers[i].scratch) trial.output(i);
  }
  return trial.running();
}

bool Judge::needs_witness(std::size_t buffer) const {
  const Buffer& declared = data_.experiment().buffers[buffer];
  return !declared.scratch && !declared.expected;
}

Judge::Witness Judge::witness(Trial& trial) const {
  const Cell& cell = trial.cell;
  Witness made{
      cell.key(),
      cell.variant + " on " + cell.device + " with " + (cell.flags.empty() ? "no flags" : cell.flags),
      cell.device,
      trial.fast_math(),
      trial.outputs(),
      {}};
  for (std::size_t i = 0; i < made.outputs.size(); ++i) {
    if (needs_witness(i) && made.outputs[i].changed) made.changed[i] = trial.output(i);
  }
  return made;
}

std::shared_ptr<const BufferData> Judge::contents(const Witness& witness, std::size_t buffer) {
  const auto found = witness.changed.find(buffer);
  return found != witness.changed.end() ? found->second
                                        : std::make_shared<const BufferData>(data_.input(buffer));
}

std::optional<Difference> Judge::compare(Trial& trial, const Witness* witness, std::size_t buffer) {
  const protocol::Output& output = trial.outputs()[buffer];
  const std::string other = witness != nullptr ? witness->outputs[buffer].hash : "expected";
  const bool fast_math = trial.fast_math() || (witness != nullptr && witness->fast_math);
  const auto key = std::tuple(buffer, output.hash, other, fast_math);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (witness == nullptr && !expected_[buffer])
    expected_[buffer] = std::make_shared<const BufferData>(data_.expected(buffer));
  const std::shared_ptr<const BufferData> wanted =
      witness != nullptr ? contents(*witness, buffer) : expected_[buffer];
  const std::shared_ptr<const BufferData> actual =
      output.hash == other ? wanted
      : output.changed     ? trial.output(buffer)
                           : std::make_shared<const BufferData>(data_.input(buffer));
  if (!actual) return std::nullopt;
  const Buffer& declared = data_.experiment().buffers[buffer];
  return known_[key] =
             compare_buffers(*actual, *wanted, {declared.rtol, declared.atol, declared.any_order, fast_math});
}

bool Judge::agrees(Trial& trial, const Witness& witness) {
  for (std::size_t i = 0; i < witness.outputs.size(); ++i) {
    if (!needs_witness(i) || trial.outputs()[i].hash == witness.outputs[i].hash) continue;
    const std::optional<Difference> difference = compare(trial, &witness, i);
    if (!difference || difference->mismatches > 0) return false;
  }
  return true;
}

void Judge::trust_baseline(Trial& baseline) {
  kind_ = Reference::baseline;
  sides_ = {witness(baseline)};
  description_ = "the baseline '" + baseline.cell.variant + "' built by " + baseline.cell.device;
}

void Judge::count_votes(const std::vector<Trial*>& voters) {
  struct Side {
    Witness witness;
    std::vector<std::string> devices;
  };
  std::vector<Side> sides;
  // Backwards, so that the built-in device's own outputs are the measure of error only when no other agrees.
  for (Trial* voter : std::views::reverse(voters)) {
    Side& side = sides.emplace_back(Side{witness(*voter), {}});
    for (Trial* other : voters) {
      if (agrees(*other, side.witness)) side.devices.push_back(other->cell.device);
    }
  }
  if (sides.empty()) return;
  std::ranges::stable_sort(sides, std::greater{}, [](const Side& side) { return side.devices.size(); });
  kind_ = Reference::vote;
  supporters_ = sides[0].devices.size();
  description_ = supporters_ > 1 ? join(sides[0].devices, ", ") : sides[0].witness.label;
  sides_ = {sides[0].witness};
  for (const Side& side : sides) {
    if (side.devices.size() < supporters_ || std::ranges::count(sides[0].devices, side.witness.device) > 0)
      continue;
    sides_.push_back(side.witness);
    description_ = join(sides[0].devices, ", ") + " against " + join(side.devices, ", ");
    break;
  }
}

void Judge::note_instability(Trial& trial) const {
  const std::vector<Buffer>& buffers = data_.experiment().buffers;
  std::vector<std::string>& unstable = trial.cell.check.unstable;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (trial.outputs()[i].unstable && !buffers[i].scratch && !buffers[i].any_order)
      unstable.push_back(buffers[i].name);
  }
  if (unstable.empty()) return;
  trial.cell.warnings.push_back("'" + join(unstable, "', '") +
                                "' changed between identical launches: look for a race, or a read of "
                                "memory that is out of bounds or uninitialised, with 'kernel-lab check'");
}

void Judge::judge(Trial& trial) {
  if (!trial.running()) return;
  Cell& cell = trial.cell;
  note_instability(trial);
  const bool tied = sides_.size() > 1;
  // In a tie a cell is shown against the side that it is not on. A lone voter has only itself to agree with.
  const Witness* witness = sides_.empty() ? nullptr : &sides_[tied && agrees(trial, sides_[0]) ? 1 : 0];
  if (!tied && kind_ == Reference::vote && supporters_ == 1 && witness->key == cell.key()) witness = nullptr;
  bool by_witness = false;
  bool by_expected = false;
  const std::vector<Buffer>& buffers = data_.experiment().buffers;
  for (std::size_t i = 0; i < buffers.size() && trial.running(); ++i) {
    const bool witnessed =
        witness != nullptr && needs_witness(i) && (trial.outputs()[i].changed || witness->outputs[i].changed);
    if (!witnessed && !buffers[i].expected) continue;
    const std::optional<Difference> difference = compare(trial, witnessed ? witness : nullptr, i);
    if (!difference) return;
    (witnessed ? by_witness : by_expected) = true;
    cell.check.buffers.push_back(*difference);
    if (difference->mismatches == 0 || cell.status == Status::wrong) continue;
    cell.status = witnessed && tied ? Status::disputed : Status::wrong;
    cell.message = describe_mismatch(*difference, data_.buffers()[i].type,
                                     !witnessed ? "the expected data"
                                     : tied     ? witness->device
                                                : description_);
    if (cell.status == Status::disputed)
      cell.message = "the drivers' vote is tied, " + description_ + ": " + cell.message;
  }
  cell.check.against = by_expected ? Reference::expected : by_witness ? kind_ : Reference::none;
  cell.check.reference = std::string(by_expected ? "the expected data" : "") +
                         (by_expected && by_witness ? ", and " : "") + (by_witness ? description_ : "");
}

}  // namespace kl
