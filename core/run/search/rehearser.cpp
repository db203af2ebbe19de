#include "core/run/search/rehearser.h"

#include <algorithm>

#include "core/plan/job.h"
#include "core/plan/plan.h"
#include "core/plan/sweep.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/trial.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::uint64_t most_helpers = 16;
/// What a process with a compiler and a context may take, of the machine's memory and of a GPU's.
constexpr std::uint64_t helper_bytes = 512 << 20;
/// Of either memory, the helpers get one part in this many.
constexpr std::uint64_t memory_parts = 4;
/// The inputs, the device's buffers, and what is read back.
constexpr std::uint64_t copies_of_buffers = 3;
constexpr std::size_t repeats_to_judge = 6;

/// The CPU drivers generate machine code at the first launch, for its sizes.
bool compiles_at_launch(const Device& device) {
  return device.type == DeviceType::cpu;
}

std::size_t count_helpers(const Session& session, const Device& device, const ProblemData& data) {
  if (session.cold || device.type == DeviceType::native) return 1;
  const Machine& machine = *find_named(session.fleet.inventory().machines, device.machine);
  const std::uint64_t bytes =
      helper_bytes + (compiles_at_launch(device) ? copies_of_buffers * total_bytes(data.buffers()) : 0);
  const std::uint64_t memory = device.type == DeviceType::cpu
                                   ? machine.memory_bytes
                                   : std::min(machine.memory_bytes, device.global_memory_bytes);
  return std::clamp<std::uint64_t>(
      std::min<std::uint64_t>(machine.cpu_threads, memory / memory_parts / bytes), 1, most_helpers);
}

}  // namespace

Rehearser::Rehearser(const Session& session, const Route& route, const ProblemData& data)
    : session_(session),
      route_(route),
      experiment_(data.experiment()),
      width_(count_helpers(session, route.device, data)) {}

void Rehearser::dismiss() {
  if (!std::exchange(has_helpers_, false)) return;
  try {
    route_.link->call({.kind = protocol::Kind::rehearse_all,
                       .text = protocol::encode(protocol::Rehearsals{}),
                       .server = route_.server},
                      {});
  } catch (const protocol::Failed&) {
    return;  // They have gone with their agent.
  }
}

protocol::Rehearsal Rehearser::rehearsal_of(const Cell& cell) {
  const Variant& variant = *find_named(experiment_.variants, cell.variant);
  const Values scope = full_scope(experiment_, cell.problem, cell.tuning);
  protocol::Rehearsal rehearsal{build_request(experiment_, variant, cell.flags, scope), {}};
  rehearsal.build.compute_units = cell.compute_units.value_or(0);
  offer_headers(session_, experiment_, rehearsal.build);
  if (compiles_at_launch(route_.device)) {
    std::vector<KernelSignature>& kernels = kernels_[cell.variant];
    if (kernels.empty()) kernels = ask_clang(session_, experiment_, rehearsal.build).kernels;
    try {
      rehearsal.job = Schedule(experiment_, variant.steps, scope).bind(kernels);
    } catch (const Error&) {
      kernels.clear();  // The signatures depend on the tuning values, or the real launch will fail too.
    }
  }
  address(rehearsal.build, session_, route_);
  return rehearsal;
}

void Rehearser::rehearse(std::vector<Cell>& cells, double launch_seconds) {
  builds_.clear();
  if (repeats_ >= repeats_to_judge && quick_repeats_ * 4 < repeats_) {
    width_ = 1;
    dismiss();
  }
  if (width_ == 1 || cells.size() < 2) return;
  protocol::Rehearsals batch{.helpers = std::min(width_, cells.size()), .launch_seconds = launch_seconds};
  batch.each.reserve(cells.size());
  for (const Cell& cell : cells) batch.each.push_back(rehearsal_of(cell));
  protocol::Rehearsed done;
  try {
    has_helpers_ = true;
    done = protocol::decode<protocol::Rehearsed>(
        route_.link
            ->call({.kind = protocol::Kind::rehearse_all,
                    .text = protocol::encode(batch),
                    .server = route_.server,
                    .timeout_ms = to_timeout_ms(session_.timeout_seconds)},
                   session_.stop)
            .text);
  } catch (const protocol::Failed&) {
    return;  // The real builds will meet the same fault, and report it.
  } catch (const protocol::Garbled&) {
    return;
  }
  for (std::size_t i = 0; i < std::min(cells.size(), done.each.size()); ++i) {
    const protocol::BuildReply& reply = done.each[i];
    if (reply.built) builds_[cells[i].key()] = reply.build;
    // Only the real build can ask for a further header, and only a log shows that the source is at fault.
    if (reply.built || reply.build.log.empty() || contains(reply.build.log, "not found")) continue;
    cells[i].status = Status::build_failed;
    cells[i].stage = Stage::build;
    cells[i].cl_error = reply.cl_error;
    cells[i].message = build_failure_message(reply);
    cells[i].build = std::make_shared<const Build>(reply.build);
  }
}

void Rehearser::account_for(Cell& cell) {
  const auto rehearsed = builds_.find(cell.key());
  if (rehearsed == builds_.end() || !cell.build || rehearsed->second.cached == true) return;
  ++repeats_;
  // Side by side, each build may take twice as long.
  constexpr double quick_share = 0.35;
  quick_repeats_ +=
      cell.build->cached == true || cell.build->time_ns < quick_share * rehearsed->second.time_ns ? 1 : 0;
  Build build = *cell.build;
  build.time_ns = rehearsed->second.time_ns;
  build.cached = rehearsed->second.cached;
  cell.build = std::make_shared<const Build>(std::move(build));
}

}  // namespace kl
