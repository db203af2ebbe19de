#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/buffer_data.h"

/// How far rounding can move each output, measured by launching the kernel on inputs that are nudged in their
/// last bits. A sum that cancels moves as far as its terms do, however small it is; a small output that owes
/// nothing to large numbers hardly moves.
namespace kl {

/// Noise beyond this share of the data would excuse almost anything.
inline constexpr double widest_noise = 0.01;

/// Moves each float towards zero by `steps` times a seeded number of units in its last place. Whole numbers
/// that a float holds exactly may be counts or indices, and stay.
void nudge(const ElementType& type, std::span<char> bytes, std::uint64_t seed, std::uint64_t steps);

/// The median magnitude of the buffer's floats that are neither zero nor infinite; 0 when it has none.
double typical_float(const BufferData& data);

class Noise {
public:
  /// `input_size` is the least typical_float() among the kernel's inputs.
  explicit Noise(double input_size) : input_size_(input_size) {}

  /// Takes one buffer's outputs for the real inputs, and for those nudged by one step and by two.
  void add(const BufferData& plain, const BufferData& once, const BufferData& twice);

  /// `number` counts components across elements. The largest move for one step.
  double response(std::uint64_t number) const { return response_[number]; }
  /// The largest departure from a straight line over the steps: the kernel's own rounding, or its chaos.
  double roughness(std::uint64_t number) const { return roughness_[number]; }
  /// Whether an error is small enough to be called rounding. Chaos is as large as the outputs and the inputs,
  /// and would excuse anything; a smooth response is safe at any size.
  bool is_slight(std::uint64_t number, double error, double output_size, double share = widest_noise) const;
  /// The error that rounding explains. An update in place follows its own input, which says nothing about the
  /// update: `own_input` is then that number, of type `scalar`, and else 0.
  double explains(std::uint64_t number, double own_input, Scalar scalar, bool relaxed) const;

private:
  double input_size_;
  std::vector<double> response_;
  std::vector<double> roughness_;
};

}  // namespace kl
