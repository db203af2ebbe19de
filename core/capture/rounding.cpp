#include "core/capture/rounding.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "core/data/noise.h"
#include "core/experiment/types.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// A nudge is of up to 512 units in the last place, and drivers differ as if by some 32.
constexpr double share_of_response = 1.0 / 16;
/// Of the largest change that the kernel makes. More would excuse mistakes.
constexpr double widest_share = 0.01;

bool has_floats(const ElementType& type) {
  return std::ranges::any_of(type.components, [](const Component& part) { return is_float(part.scalar); });
}

/// The largest difference between two buffers' integers, which wrap round. An empty one is zeros.
double largest_difference(const std::string& a, const std::string& b, std::size_t size) {
  const std::size_t spare_bits = 64 - 8 * size;
  double largest = 0;
  for (std::size_t at = 0; at + size <= a.size(); at += size) {
    std::uint64_t x = 0;
    std::uint64_t y = 0;
    std::memcpy(&x, &a[at], size);
    if (b.size() == a.size()) std::memcpy(&y, &b[at], size);
    const std::int64_t difference = static_cast<std::int64_t>((x - y) << spare_bits) >> spare_bits;
    largest = std::max(largest, std::abs(static_cast<double>(difference)));
  }
  return largest;
}

}  // namespace

void allow_for_rounding(Imported& imported, const std::string& device, Lab& lab,
                        const std::stop_token& stop) try {
  Experiment& experiment = imported.experiment;
  std::vector<Buffer*> outputs;
  std::vector<const Buffer*> inputs;
  for (Buffer& buffer : experiment.buffers) {
    const bool is_floats = has_floats(resolve_type(experiment.structs, buffer.type));
    if (is_floats && buffer.fill.kind == Fill::Kind::file) inputs.push_back(&buffer);
    if (!is_floats && buffer.expected && !buffer.image && buffer.address == 0 && builtin_type(buffer.type))
      outputs.push_back(&buffer);
  }
  if (outputs.empty() || inputs.empty()) return;

  Experiment trial = experiment;
  for (const Buffer& buffer : trial.buffers) {
    if (buffer.fill.kind == Fill::Kind::file)
      trial.data[buffer.fill.file] = read_file(imported.data.at(buffer.fill.file));
  }
  const Cell cell{.variant = trial.variants[0].name, .device = device, .flags = trial.flags[0].options};
  const std::vector<BufferData> plain = lab.outputs(trial, cell, stop);
  std::uint64_t seed = 0;
  for (const Buffer* input : inputs)
    nudge(resolve_type(trial.structs, input->type), trial.data[input->fill.file], ++seed, 1);
  const std::vector<BufferData> nudged = lab.outputs(trial, cell, stop);

  for (Buffer* buffer : outputs) {
    const BufferData& output = *find_named(plain, buffer->name);
    const std::size_t size = size_of(output.type.components[0].scalar);
    const double response = largest_difference(output.bytes, find_named(nudged, buffer->name)->bytes, size);
    const double change = largest_difference(output.bytes, trial.data[buffer->fill.file], size);
    if (response == 0 || response > widest_share * change) continue;
    buffer->atol = std::ceil(response * share_of_response);
    // Atomic sums are declared unsigned, and hold negative numbers too.
    if (buffer->type.starts_with("ulong")) buffer->type.erase(0, 1);
    experiment.assumptions.push_back(
        fmt::format("The integers of {} follow the rounding of floats, so they may be off by {}: {} of the "
                    "largest change.",
                    buffer->name, format_count(*buffer->atol), format_number(*buffer->atol / change)));
  }
} catch (const Error&) {
  // A launch that fails here will say why when it is run.
  return;
}

}  // namespace kl
