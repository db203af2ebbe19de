#include "core/stats/estimate.h"

#include <cmath>

#include "core/data/pattern.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

/// Log-normal with median 100.
class Noise {
public:
  std::vector<double> take(int count, double sigma) {
    std::vector<double> values(count);
    for (double& value : values) {
      const double radius = std::sqrt(-2 * std::log(1 - random_fraction(1, index_++)));
      value = 100 * std::exp(sigma * radius * std::cos(2 * M_PI * random_fraction(1, index_++)));
    }
    return values;
  }

private:
  std::uint64_t index_ = 0;
};

TEST(Statistics, KnownValues) {
  EXPECT_EQ(median(std::vector<double>{5, 1, 3, 100}), 4);
  EXPECT_EQ(quantile(std::vector<double>{0, 10}, 0.25), 2.5);
  EXPECT_DOUBLE_EQ(geometric_mean(std::vector<double>{2, 8}), 4);
  EXPECT_EQ(estimate(std::vector<double>{7}).high, 7);
  EXPECT_TRUE(std::isinf(ratio(estimate(std::vector<double>{7}), estimate(std::vector<double>{7, 8})).high));
}

TEST(Statistics, IntervalsCoverTheTruthAboutNineteenTimesInTwenty) {
  Noise noise;
  for (const int count : {3, 5, 12, 40}) {
    int medians = 0;
    int ratios = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      const Estimate one = estimate(noise.take(count, 0.1));
      const Ratio both = ratio(one, estimate(noise.take(count, 0.3)));
      medians += one.low <= 100 && 100 <= one.high;
      ratios += both.low <= 1 && 1 <= both.high;
    }
    EXPECT_NEAR(medians, 955, 30) << count;
    EXPECT_NEAR(ratios, 955, 30) << count;
  }
}

TEST(Statistics, AnOutlierDoesNotWidenTheInterval) {
  std::vector<double> values = Noise().take(20, 0.01);
  values[3] = 1e6;
  EXPECT_LT(estimate(values).precision(), 0.02);
}

TEST(Statistics, SamplesOfOneTurnCountAsOneObservation) {
  Cell cell{.turns = {50, 50, 50}};
  for (const double level : {90, 100, 110}) cell.samples_ns.insert(cell.samples_ns.end(), 50, level);
  EXPECT_EQ(estimate(cell).observations, 3);
  EXPECT_GT(estimate(cell).precision(), 5 * estimate(cell.samples_ns).precision());
}

}  // namespace
}  // namespace kl::test
