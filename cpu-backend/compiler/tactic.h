#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace kl::cpu {

/// A departure from what the cost model would choose. Every tactic gives the same results.
struct Tactic {
  enum class Mode : std::uint8_t {
    modelled,
    scalar,     ///< work-items run one at a time; with barriers, only in irregular regions
    predicted,  ///< the same, with branches in the place of the selects that loops wait for
    flattened,  ///< the same, with selects in the place of short branches
    tabled,     ///< the same, with jump tables in the place of trees of tests
    lanes,      ///< regions run in lanes whatever the model says that they cost
    phased,     ///< even long loops of phases are unrolled
    strands     ///< as `scalar`, with several work-items taking turns at a loop
  };
  /// How small groups with barriers run, where they can; see `TileRule`.
  enum class Groups : std::uint8_t { modelled, joined, bundled, apart };

  Mode mode = Mode::modelled;
  std::int8_t doublings = 0;  ///< of each region's width; halvings if negative
  Groups groups = Groups::modelled;

  bool is_scalar() const {
    return mode == Mode::scalar || mode == Mode::predicted || mode == Mode::flattened ||
           mode == Mode::tabled || mode == Mode::strands;
  }
  bool operator==(const Tactic&) const = default;
};

/// The values of `-kl-tactic`.
inline constexpr auto named_tactics = std::to_array<std::pair<std::string_view, Tactic>>({
    {"modelled", {}},
    {"scalar", {Tactic::Mode::scalar}},
    {"predicted", {Tactic::Mode::predicted}},
    {"flattened", {Tactic::Mode::flattened}},
    {"tabled", {Tactic::Mode::tabled}},
    {"strands", {Tactic::Mode::strands}},
    {"lanes", {Tactic::Mode::lanes}},
    {"wider", {.doublings = 1}},
    {"narrower", {.doublings = -1}},
    {"joined", {.groups = Tactic::Groups::joined}},
    {"bundled", {.groups = Tactic::Groups::bundled}},
    {"apart", {.groups = Tactic::Groups::apart}},
    {"phased", {Tactic::Mode::phased}},
});

/// Which other tactics would give other code that may well be faster.
struct Doubts {
  bool scalar = false;
  bool predicted = false;
  bool flattened = false;
  bool tabled = false;
  bool strands = false;
  bool lanes = false;
  bool joined = false;
  bool bundled = false;
  bool apart = false;
  bool phased = false;
  bool wider = false;
  bool narrower = false;
  bool is_irregular = false;  ///< the model is least reliable on such a kernel
  /// Lanes and scalar code seem about as fast, and the launch is long enough for the choice to matter.
  bool is_toss_up = false;
};

}  // namespace kl::cpu
