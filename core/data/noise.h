#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/buffer_data.h"

/// How far rounding can move each output, measured by launching the kernel on inputs that are nudged in their
/// last bits. A sum that cancels moves as far as its terms do, however small it is; a small output that owes
/// nothing to large numbers hardly moves.
namespace kl {

/// Moves each float towards zero by `steps` times a seeded number of units in its last place. Whole numbers
/// that a float holds exactly may be counts or indices, and stay.
void nudge(const ElementType& type, std::span<char> bytes, std::uint64_t seed, std::uint64_t steps);

/// The standard deviation of a sample of the buffer's finite floats.
double spread_of_floats(const BufferData& data);

/// The share of the data's size that an error may have and still be called rounding. More would excuse
/// mistakes.
double widest_rounding(double rtol);

class Noise {
public:
  /// `input_spread` is the least spread among the kernel's inputs that have any.
  explicit Noise(double input_spread) : input_spread_(input_spread) {}

  /// Takes one buffer's outputs for the real inputs, and for those nudged by one step and by two.
  void add(const BufferData& plain, const BufferData& once, const BufferData& twice);

  /// `number` counts components across elements. The largest move for one step.
  double response(std::uint64_t number) const { return response_[number]; }
  /// The largest departure from a straight line over the steps: the kernel's own rounding, or its chaos.
  double roughness(std::uint64_t number) const { return roughness_[number]; }
  /// A number that is far smaller than its terms has no size of its own to measure errors by. The inputs'
  /// spread then; else 0.
  double size_before_cancelling(std::uint64_t number, double size) const;
  /// The error that rounding explains. An update in place follows its own input, which says nothing about the
  /// update: `own_input` is then that number, of type `scalar`, and else 0.
  double explains(std::uint64_t number, double own_input, Scalar scalar, bool relaxed) const;

private:
  double input_spread_;
  std::vector<double> response_;
  std::vector<double> roughness_;
};

}  // namespace kl
