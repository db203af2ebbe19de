#pragma once

#include <map>
#include <vector>

#include "core/run/launch/worker_cell.h"

namespace kl {

/// Builds the next cells of one device side by side, in helper processes, so that the driver's disk cache
/// serves their real builds. Nothing is measured meanwhile. It gives up on a driver whose builds get no
/// quicker.
class Rehearser {
public:
  Rehearser(const Session& session, const Route& route, const ProblemData& data);
  Rehearser(const Rehearser&) = delete;
  Rehearser& operator=(const Rehearser&) = delete;
  ~Rehearser() { dismiss(); }

  /// How many builds it makes at once; 1 if it makes none.
  std::size_t width() const { return width_; }
  /// A cell whose build fails gets that as its outcome. Throws Cancelled.
  void rehearse(std::vector<Cell>& cells, double launch_seconds);
  /// Gives a cell that has since been built the time that its build really took.
  void account_for(Cell& cell);
  /// Ends the helpers, until the next rehearsal.
  void dismiss();

private:
  protocol::Rehearsal rehearsal_of(const Cell& cell);

  const Session& session_;
  const Route& route_;
  const Experiment& experiment_;
  std::size_t width_;
  bool has_helpers_ = false;
  std::map<std::string, std::vector<KernelSignature>> kernels_;  ///< By variant.
  std::map<std::string, Build> builds_;                          ///< Of the last batch, by cell.
  std::size_t repeats_ = 0;                                      ///< Real builds that followed a rehearsal.
  std::size_t quick_repeats_ = 0;
};

}  // namespace kl
