#pragma once

#include <span>
#include <vector>

#include "core/guide/space.h"

namespace kl::guide {

/// Predicts a score at any point from the scores at a few: a Gaussian process. Two points are alike by
/// exp(-distance), where the distance is a weighted sum over the features of their values: whether the values
/// differ, how far apart they are in rank, and whether only one is a power of two. The weights are learnt, so
/// a parameter that changes nothing soon counts for nothing.
class Surrogate {
public:
  explicit Surrogate(const std::vector<Axis>& axes);

  /// Replaces what it knows, after `steps` that improve the weights. Each step takes time cubic in the number
  /// of points, of which there must be one at least.
  void fit(std::span<const Point> points, std::span<const double> scores, int steps);
  /// Takes it that the point will score as predicted, so that it is no longer unsure around there.
  void assume(const Point& point);

  struct Forecast {
    double mean = 0;
    double deviation = 0;
  };
  std::vector<Forecast> predict(std::span<const Point> points) const;

private:
  /// A number for each of an axis's values. A difference of over 1 counts as 1.
  struct Feature {
    std::size_t axis = 0;
    std::vector<float> of_value;
    std::vector<float> of_known;  ///< For each known point.
  };
  /// A positive constant of the model. It climbs the posterior density in steps that grow while the slope
  /// keeps its sign (Rprop).
  struct Constant {
    explicit Constant(double expected);
    void climb(double likelihood_slope);

    double value;
    double prior_log;
    double step;
    double last_slope = 0;
  };

  void add_feature(std::size_t axis, std::vector<float> of_value, double weight);
  /// Makes the point known: to the features, `likeness_` and `factor_`.
  void append(const Point& point);
  void factorise(std::span<const Point> points, std::span<const double> scores);
  /// The covariance's inverse times the vector.
  std::vector<double> solve(std::vector<double> vector) const;
  void improve_constants();

  std::vector<Feature> features_;
  std::vector<Constant> weights_;  ///< By feature.
  Constant noise_;                 ///< As a share of the variance.

  std::vector<std::vector<float>> likeness_;  ///< Below the diagonal, by rows.
  std::vector<std::vector<double>> factor_;   ///< Cholesky's, of the covariance, by rows.
  std::vector<double> coefficients_;          ///< Of each known point's likeness, in a prediction.
  double mean_ = 0;
  double variance_ = 0;
};

}  // namespace kl::guide
