#include "core/run/judge/answer.h"

#include <algorithm>
#include <cmath>

#include "core/data/digest.h"
#include "core/data/sorting.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::uint64_t noise_nudges = 3;
/// A digest is worth a few more launches only if they are this short.
constexpr double longest_digest_nudge_ns = 0.2e9;

bool is_relaxed(const Trial& trial) {
  return trial.fast_math() || trial.approximates();
}

bool has_floats(const ElementType& type) {
  return std::ranges::any_of(type.components, is_float, &Component::scalar);
}

/// What a launch wrote into a buffer, by the least that can be said of it.
enum class Written { nothing, nan, infinity, numbers };

Written classify(const BufferData& output, const BufferData& input) {
  Written found = Written::nothing;
  for (std::uint64_t i = 0; i < output.count(); ++i) {
    for (std::size_t component = 0; component < output.type.components.size(); ++component) {
      const Component& part = output.type.components[component];
      const std::size_t at = i * output.type.size + part.offset;
      if (output.bytes.compare(at, size_of(part.scalar), input.bytes, at, size_of(part.scalar)) == 0)
        continue;
      const double value = output.value(i, component);
      if (std::isfinite(value)) return Written::numbers;
      found = std::max(found, std::isnan(value) ? Written::nan : Written::infinity);
    }
  }
  return found;
}

}  // namespace

bool any_mismatch(const Findings& findings) {
  return std::ranges::any_of(findings,
                             [](const BufferVerdict& found) { return found.difference.mismatches > 0; });
}

bool needs_witness(const Buffer& buffer) {
  return !buffer.scratch && !buffer.expected;
}

const BufferData& Yardsticks::input(std::size_t buffer) {
  if (!inputs_.contains(buffer)) inputs_[buffer] = data_.input(buffer);
  return inputs_[buffer];
}

const BufferData& Yardsticks::expected(std::size_t buffer) {
  if (!expected_.contains(buffer)) expected_[buffer] = data_.expected(buffer);
  return expected_[buffer];
}

std::string Answer::identity(const Trial& trial, const Experiment& experiment) {
  std::string text = is_relaxed(trial) ? "relaxed" : "";
  for (std::size_t i = 0; i < experiment.buffers.size(); ++i) {
    if (!experiment.buffers[i].scratch) text += ' ' + trial.outputs()[i].hash;
  }
  return text;
}

Answer::Answer(const Session& session, Yardsticks& yardsticks, Trial& trial)
    : session_(session),
      yardsticks_(yardsticks),
      data_(yardsticks.data()),
      route_(trial.route()),
      trial_(&trial),
      source_(trial.cell),
      relaxed_(is_relaxed(trial)),
      outputs_(trial.outputs()) {
  source_.build = nullptr;
  const std::vector<Buffer>& buffers = data_.experiment().buffers;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (outputs_[i].changed && !buffers[i].scratch) written_[i] = trial.output(i);
  }
  if (!trial.running()) return;
  find_emptiness();
  record_outputs();
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (!buffers[i].expected) continue;
    const BufferData& input = yardsticks.input(i);
    against_expected_.push_back({i, compare_buffers(contents(i), yardsticks.expected(i), tolerance(i, *this),
                                                    &input, {[&] { return noise(i); }})});
  }
}

void Answer::find_emptiness() {
  Written most = Written::nothing;
  for (const auto& [buffer, output] : written_) {
    const Written written = classify(*output, yardsticks_.input(buffer));
    if (written == Written::nan || written == Written::infinity) useless_buffer_ = output->name;
    most = std::max(most, written);
  }
  // An experiment that times the launch itself, or whose buffers are all scratch, asks for no answer.
  const Experiment& experiment = data_.experiment();
  const bool only_scratch =
      std::ranges::all_of(experiment.buffers, &Buffer::scratch) && !experiment.buffers.empty();
  if (most == Written::nothing && !only_scratch && !experiment.measure.launch_costs)
    emptiness_ = Gap::no_output;
  if (most == Written::nan) emptiness_ = Gap::only_nan;
  only_infinite_ = most == Written::infinity;
}

void Answer::record_outputs() {
  const std::vector<Buffer>& buffers = data_.experiment().buffers;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].scratch) continue;
    OutputRecord& record = records_.emplace_back(OutputRecord{buffers[i].name, outputs_[i].hash, nullptr});
    if (!outputs_[i].changed) continue;
    const BufferData& output = *written_[i];
    // A few numbers may each be a long sum that cancels, and have no neighbours to show it.
    const bool wants_noise = output.count() * output.type.components.size() <= digest_entries &&
                             source_.wall_ns < longest_digest_nudge_ns;
    record.digest = std::make_shared<const Digest>(
        make_digest(output, yardsticks_.input(i), tolerance(i, *this), wants_noise ? noise(i) : nullptr));
  }
}

const BufferData& Answer::contents(std::size_t buffer) const {
  return outputs_[buffer].changed ? *written_.at(buffer) : yardsticks_.input(buffer);
}

Tolerance Answer::tolerance(std::size_t buffer, const Answer& other) const {
  const Buffer& declared = data_.experiment().buffers[buffer];
  // A normalised channel is a rounded float, and devices may round it either way.
  const bool is_rounded = declared.image && contains(declared.image->channel, "norm");
  return {.relative = declared.rtol,
          .absolute = is_rounded ? declared.atol.value_or(1) : declared.atol,
          .any_order = declared.any_order,
          .relaxed = relaxed_ || other.relaxed_,
          .launches = std::max(source_.launches, other.source_.launches)};
}

const Findings* Answer::against(Answer& witness) {
  if (const auto known = against_.find(&witness); known != against_.end()) return &known->second;
  if (!holds_contents_ || !witness.holds_contents_) return nullptr;
  Findings findings;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (!needs_witness(data_.experiment().buffers[i]) ||
        (!outputs_[i].changed && !witness.outputs_[i].changed))
      continue;
    const BufferData& input = yardsticks_.input(i);
    // The witness's noise serves every answer. One that sums in double precision has less than this one,
    // though.
    findings.push_back({i, compare_buffers(contents(i), witness.contents(i), tolerance(i, witness), &input,
                                           {[&] { return witness.noise(i); }, [&] { return noise(i); }})});
  }
  return &(against_[&witness] = std::move(findings));
}

bool Answer::writes_what_needs_witness() const {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i].changed && needs_witness(data_.experiment().buffers[i])) return true;
  }
  return false;
}

const Noise* Answer::noise(std::size_t buffer) {
  if (!outputs_[buffer].changed || !has_floats(written_.at(buffer)->type)) return nullptr;
  if (!std::exchange(nudged_, true)) {
    if (trial_ != nullptr) {
      measure_noise(*trial_);
    } else {
      Trial again(session_, route_, data_, source_);
      measure_noise(again);
      again.release();
    }
  }
  const auto found = noises_.find(buffer);
  return found != noises_.end() ? &found->second : nullptr;
}

void Answer::measure_noise(Trial& trial) {
  std::vector<std::size_t> buffers;
  for (const auto& [buffer, output] : written_) {
    if (has_floats(output->type)) buffers.push_back(buffer);
  }
  double input_spread = 0;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const double size = has_floats(data_.buffers()[i].type) ? spread_of_floats(data_.input(i)) : 0;
    if (size > 0 && (input_spread == 0 || size < input_spread)) input_spread = size;
  }
  for (std::uint64_t seed = 1; seed <= noise_nudges; ++seed) {
    const std::vector<BufferData> once = trial.nudge(seed, 1, buffers);
    const std::vector<BufferData> twice = once.empty() ? once : trial.nudge(seed, 2, buffers);
    if (twice.empty()) return;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const BufferData& plain = *written_[buffers[i]];
      Noise& noise = noises_.try_emplace(buffers[i], input_spread).first->second;
      if (data_.experiment().buffers[buffers[i]].any_order) {
        noise.add(sorted(plain), sorted(once[i]), sorted(twice[i]));
      } else {
        noise.add(plain, once[i], twice[i]);
      }
    }
  }
}

std::uint64_t Answer::held_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [buffer, output] : written_) bytes += output->bytes.size();
  return bytes;
}

void Answer::forget_contents() {
  holds_contents_ = false;
  written_.clear();
  noises_.clear();
}

}  // namespace kl
