#include "core/guide/surrogate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace kl::guide {
namespace {

// What is believed before any result. The data can move each weight by a factor of e or so for little
// evidence.
/// The distance between two points that differ in everything.
constexpr double expected_distance = 3;
/// Of an ordered axis's weight, the shares for any change of value, and for leaving the powers of two.
constexpr double share_of_identity = 0.3;
constexpr double share_of_roundness = 0.5;
constexpr double expected_noise = 0.01;

/// In a constant's logarithm.
constexpr double first_step = 0.3;
constexpr double least_step = 0.05;
constexpr double greatest_step = 0.5;

/// Predictions are made for this many points at once, in loops that vectorise.
constexpr std::size_t block = 32;
using Lanes = std::array<float, block>;

float apart(float a, float b) {
  return std::min(std::abs(a - b), 1.0F);
}

/// With independent sums, which the processor can overlap.
double dot(const double* a, const double* b, std::size_t count) {
  std::array<double, 4> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= count; i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < count; ++i) sums[0] += a[i] * b[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// From 0 for the least value to 1 for the greatest.
std::vector<float> ranks(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<float> result;
  result.reserve(values.size());
  for (const double value : values) {
    const auto place = std::ranges::lower_bound(sorted, value) - sorted.begin();
    result.push_back(static_cast<float>(place) / static_cast<float>(values.size() - 1));
  }
  return result;
}

}  // namespace

Surrogate::Constant::Constant(double expected)
    : value(expected), prior_log(std::log(expected)), step(first_step) {}

void Surrogate::Constant::climb(double likelihood_slope) {
  const double slope = likelihood_slope - (std::log(value) - prior_log);
  step = std::clamp(step * (slope * last_slope < 0 ? 0.5 : 1.2), least_step, greatest_step);
  value *= std::exp(std::copysign(step, slope));
  last_slope = slope;
}

Surrogate::Surrogate(const std::vector<Axis>& axes) : noise_(expected_noise) {
  const auto varied = static_cast<double>(
      std::ranges::count_if(axes, [](const Axis& axis) { return axis.values.size() > 1; }));
  const double weight = expected_distance / varied;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const std::vector<double>& values = axes[index].values;
    if (values.size() < 2) continue;
    std::vector<float> identity(values.size());
    std::iota(identity.begin(), identity.end(), 0.0F);
    const bool has_order = axes[index].ordered && values.size() > 2;
    add_feature(index, std::move(identity), has_order ? weight * share_of_identity : weight);
    if (!has_order) continue;
    add_feature(index, ranks(values), weight);
    std::vector<float> round(values.size());
    std::ranges::transform(values, round.begin(), is_round);
    if (std::ranges::min(round) != std::ranges::max(round))
      add_feature(index, std::move(round), weight * share_of_roundness);
  }
}

void Surrogate::add_feature(std::size_t axis, std::vector<float> of_value, double weight) {
  features_.push_back({axis, std::move(of_value), {}});
  weights_.emplace_back(weight);
}

void Surrogate::append(const Point& point) {
  const std::size_t count = factor_.size();
  std::vector<float> likeness(count);
  for (std::size_t f = 0; f < features_.size(); ++f) {
    Feature& feature = features_[f];
    const auto weight = static_cast<float>(weights_[f].value);
    const float own = feature.of_value[point[feature.axis]];
    for (std::size_t i = 0; i < count; ++i) likeness[i] -= weight * apart(own, feature.of_known[i]);
    feature.of_known.push_back(own);
  }
  std::vector<double> row(count + 1);
  for (std::size_t i = 0; i < count; ++i) {
    likeness[i] = std::exp(likeness[i]);
    row[i] = (likeness[i] - dot(row.data(), factor_[i].data(), i)) / factor_[i][i];
  }
  row[count] = std::sqrt(std::max(1 + noise_.value - dot(row.data(), row.data(), count), noise_.value));
  likeness_.push_back(std::move(likeness));
  factor_.push_back(std::move(row));
}

std::vector<double> Surrogate::solve(std::vector<double> vector) const {
  for (std::size_t i = 0; i < vector.size(); ++i)
    vector[i] = (vector[i] - dot(vector.data(), factor_[i].data(), i)) / factor_[i][i];
  for (std::size_t i = vector.size(); i-- > 0;) {
    vector[i] /= factor_[i][i];
    for (std::size_t j = 0; j < i; ++j) vector[j] -= factor_[i][j] * vector[i];
  }
  return vector;
}

void Surrogate::factorise(std::span<const Point> points, std::span<const double> scores) {
  for (Feature& feature : features_) feature.of_known.clear();
  likeness_.clear();
  factor_.clear();
  for (const Point& point : points) append(point);
  // The mean counts a cluster of like points as few, so the search's own taste for good ones does not lift
  // it.
  const std::size_t count = points.size();
  const std::vector<double> shares = solve(std::vector<double>(count, 1));
  mean_ = dot(shares.data(), scores.data(), count) / std::reduce(shares.begin(), shares.end());
  std::vector<double> residuals(count);
  std::ranges::transform(scores, residuals.begin(), [&](double score) { return score - mean_; });
  coefficients_ = solve(residuals);
  variance_ =
      std::max(dot(residuals.data(), coefficients_.data(), count) / static_cast<double>(count), 1e-12);
}

void Surrogate::improve_constants() {
  const std::size_t count = factor_.size();
  // The columns of the factor's inverse, each from its diagonal down.
  std::vector<std::vector<double>> columns(count);
  for (std::size_t j = 0; j < count; ++j) {
    std::vector<double>& column = columns[j];
    column.resize(count - j);
    for (std::size_t i = j; i < count; ++i)
      column[i - j] = ((i == j ? 1 : 0) - dot(&factor_[i][j], column.data(), i - j)) / factor_[i][i];
  }
  // The slope of the log likelihood with respect to one entry of the covariance.
  const auto pull = [&](std::size_t i, std::size_t j) {
    return (coefficients_[i] * coefficients_[j] / variance_ -
            dot(columns[i].data(), &columns[j][i - j], count - i)) /
           2;
  };
  std::vector<double> slopes(features_.size());
  double noise_slope = 0;
  for (std::size_t i = 0; i < count; ++i) {
    noise_slope += pull(i, i);
    for (std::size_t j = 0; j < i; ++j) {
      const double both_sides = 2 * pull(i, j) * likeness_[i][j];
      for (std::size_t f = 0; f < slopes.size(); ++f)
        slopes[f] -= both_sides * apart(features_[f].of_known[i], features_[f].of_known[j]);
    }
  }
  for (std::size_t f = 0; f < slopes.size(); ++f) weights_[f].climb(slopes[f] * weights_[f].value);
  noise_.climb(noise_slope * noise_.value);
}

void Surrogate::fit(std::span<const Point> points, std::span<const double> scores, int steps) {
  factorise(points, scores);
  for (int step = 0; step < steps; ++step) {
    improve_constants();
    factorise(points, scores);
  }
}

void Surrogate::assume(const Point& point) {
  append(point);
  coefficients_.push_back(0);
}

std::vector<Surrogate::Forecast> Surrogate::predict(std::span<const Point> points) const {
  std::vector<Forecast> forecasts;
  forecasts.reserve(points.size());
  std::vector<Lanes> features(features_.size());
  std::vector<Lanes> solved(factor_.size());
  for (std::size_t first = 0; first < points.size(); first += block) {
    const std::size_t used = std::min(block, points.size() - first);
    for (std::size_t f = 0; f < features_.size(); ++f) {
      for (std::size_t lane = 0; lane < used; ++lane)
        features[f][lane] = features_[f].of_value[points[first + lane][features_[f].axis]];
    }
    Lanes means{};
    Lanes explained{};
    for (std::size_t i = 0; i < factor_.size(); ++i) {
      Lanes row{};
      for (std::size_t f = 0; f < features_.size(); ++f) {
        const auto weight = static_cast<float>(weights_[f].value);
        const float known = features_[f].of_known[i];
        for (std::size_t lane = 0; lane < block; ++lane)
          row[lane] -= weight * apart(features[f][lane], known);
      }
      for (std::size_t lane = 0; lane < used; ++lane) {
        row[lane] = std::exp(row[lane]);
        means[lane] += static_cast<float>(coefficients_[i]) * row[lane];
      }
      for (std::size_t j = 0; j < i; ++j) {
        const auto entry = static_cast<float>(factor_[i][j]);
        for (std::size_t lane = 0; lane < block; ++lane) row[lane] -= entry * solved[j][lane];
      }
      const auto scale = static_cast<float>(1 / factor_[i][i]);
      for (std::size_t lane = 0; lane < block; ++lane) {
        solved[i][lane] = row[lane] * scale;
        explained[lane] += solved[i][lane] * solved[i][lane];
      }
    }
    for (std::size_t lane = 0; lane < used; ++lane)
      forecasts.push_back(
          {mean_ + means[lane], std::sqrt(variance_ * std::max(1.0 - explained[lane], 1e-6))});
  }
  return forecasts;
}

}  // namespace kl::guide
