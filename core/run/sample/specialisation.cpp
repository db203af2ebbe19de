#include "core/run/sample/specialisation.h"

#include "core/run/sample/sampler.h"
#include "core/stats/estimate.h"

namespace kl {

double gain_from_specialising(const Session& session, const Route& route, ProblemData& data, const Cell& cell,
                              double budget_seconds) {
  // Only a large gain is reported, so a rough figure will do.
  constexpr double share_of_budget = 0.25;
  constexpr double precision = 0.05;
  Trial special(session, route, data, cell);
  Trial general(session, route, data, cell);
  general.cell.flags += " -kl-no-specialise";
  for (Trial* trial : {&special, &general}) {
    trial->cell.turns.clear();
    trial->launch_only();
  }
  sample_in_rounds({&special, &general}, {share_of_budget * budget_seconds, precision, {}, {}});
  const double gain = special.running() && general.running()
                          ? median(general.cell.samples_ns) / median(special.cell.samples_ns)
                          : 0;
  special.release();
  general.release();
  return gain;
}

}  // namespace kl
