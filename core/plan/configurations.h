#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/model/cell.h"
#include "core/model/device.h"
#include "core/plan/sweep.h"

namespace kl {

/// The tries of a search that the user has not bounded.
inline constexpr std::uint64_t usual_tries = 100;

/// The ways to solve one problem on one device, as a space to search: the variant, each tuning parameter, and
/// the flag set. What breaks a constraint or is known not to fit the device is no part of it. All OpenCL
/// devices have the same axes. Mistakes in the experiment throw Error.
class Configurations {
public:
  /// `units` is as in a Cell. With a `variant`, the others are left out. The experiment and the machines must
  /// outlive it.
  Configurations(const Experiment& experiment, const Values& problem, const Device& device,
                 const std::vector<Machine>& machines, std::optional<int> units,
                 const std::string& variant = "");
  Configurations(const Configurations&) = delete;
  Configurations& operator=(const Configurations&) = delete;

  const guide::Space& space() const { return *space_; }
  /// As planned, for a point of the space.
  Cell cell(const guide::Point& point);
  /// The point with the cell's variant, tuning values and flags, whatever its device and problem. Nothing if
  /// the space has none.
  std::optional<guide::Point> point(const Cell& cell);

private:
  /// A variant or baseline.
  struct Recipe {
    std::string name;
    const std::vector<FlagSet>* flags;
    std::vector<std::string> used;  ///< The tuning parameters of its sweep.
    Sweep sweep;
    std::vector<std::string> launch;          ///< Those that decide whether it fits.
    std::map<std::vector<Exact>, bool> fits;  ///< By their values.
  };

  std::vector<guide::Axis> make_axes() const;
  bool passes(const guide::Point& point, std::size_t depth);
  bool fits(Recipe& recipe, std::size_t chosen);

  const Experiment& experiment_;
  Values problem_;
  std::vector<Device> device_;  ///< Just the one.
  const std::vector<Machine>& machines_;
  std::optional<int> units_;
  std::vector<Recipe> recipes_;
  std::optional<guide::Space> space_;
};

/// Where searches start: for each problem, device and variant, the first tuning values and flag set that fit.
/// Where none does, a skipped cell says why.
std::vector<Cell> starting_cells(const Experiment& experiment, const std::vector<Device>& devices,
                                 const std::vector<Machine>& machines);

}  // namespace kl
