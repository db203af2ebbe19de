#include "cpu-backend/compiler/jit/kernel_code.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>
#include <new>

#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/jit/measured_version.h"
#include "cpu-backend/compiler/jit/pipeline.h"
#include "cpu-backend/compiler/specialisation.h"

namespace kl::cpu {
namespace {

/// Once launches have contradicted the facts this often, sizes and values are not worth another compile.
constexpr unsigned max_surprises = 2;
/// Local sizes are not generalised, so a sweep over them needs a bound of its own.
constexpr std::size_t max_versions = 32;

std::size_t scratch_bytes(const KernelInfo& kernel, const LaunchLayout& layout,
                          const LaunchRequest& request) {
  std::uint64_t total =
      layout.fixed_scratch + scratch_margin + layout.alignment - PreparedLaunch::scratch_alignment;
  for (const ArgInfo& arg : kernel.args) {
    if (arg.kind != ArgKind::local) continue;
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, request.args.data() + arg.offset, sizeof bytes);
    if (layout.tiling.bundle == 0) bytes += local_padding;
    total += llvm::alignTo(bytes, layout.alignment) * std::max(layout.tiling.bundle, 1U);
  }
  return total;
}

/// Gives a buffer its tallies if the launch has enough updates to repay clearing them and adding them up.
void place_tallies(PreparedLaunch& launch, const KernelInfo& kernel, const LaunchLayout& layout,
                   const LaunchRequest& request, unsigned threads) {
  constexpr std::uint64_t max_bytes = 16 << 20;
  constexpr std::uint64_t bytes_per_update = 32;
  constexpr std::uint64_t least_updates = 64;
  for (unsigned i = 0; i < layout.tally_count; ++i) {
    const auto [index, updates, kind] = layout.tallied[i];
    const std::uint64_t bytes = request.memory[index].size;
    const std::uint64_t share = request.range.work_items() / threads * updates;
    const bool pays = bytes <= max_bytes && std::max(bytes / bytes_per_update, least_updates) <= share;
    TallyPlace& place = launch.geometry.tallies[i];
    place = {.offset = llvm::alignTo(launch.scratch_bytes, PreparedLaunch::scratch_alignment),
             .bytes = pays ? bytes : 0,
             .kind = kind};
    std::memcpy(static_cast<void*>(&place.buffer), &request.args[kernel.args[index].offset],
                sizeof place.buffer);
    launch.scratch_bytes = place.offset + place.bytes + scratch_margin;
    launch.has_tallies |= pays;
  }
}

/// Lets the code test the facts about memory, after `request` has gone.
void attach_memory_ranges(PreparedLaunch& launch, const LaunchRequest& request) {
  struct Kept {
    std::shared_ptr<const void> code;
    std::vector<MemoryRange> memory;
  };
  const auto kept = std::make_shared<Kept>(Kept{launch.code, {request.memory.begin(), request.memory.end()}});
  launch.geometry.memory = kept->memory.data();
  launch.code = kept;
}

}  // namespace

struct KernelCode::State {
  std::shared_ptr<const ProgramIr> program;
  const KernelInfo& kernel;
  std::shared_ptr<VariableStorage> variables;
  mutable std::mutex mutex;
  std::vector<std::shared_ptr<MeasuredVersion>> versions;  ///< oldest, and so most specialised, first
  std::shared_ptr<const MeasuredVersion> latest;
  std::shared_ptr<const Candidate> latest_candidate;
  LaunchGeometry latest_geometry;  ///< kept, since its divisions take longer than a small kernel
  NdRange latest_range;
  unsigned latest_threads = 0;
  std::chrono::nanoseconds compile_time{};
  std::optional<Specialisation> stable;  ///< what has held for every launch so far
  unsigned surprises = 0;
  bool is_cached = true;
  std::uint64_t launches = 0;

  Specialisation facts_for(const LaunchRequest& request) {
    if (!program->options.specialise || !program->options.optimise)
      return Specialisation::general(kernel, request.range.local);
    if (!stable) stable = Specialisation::exact(kernel, request);
    if (!stable->admits(kernel, request) && ++surprises > max_surprises) stable->forget_values(kernel);
    if (surprises > 0 && !versions.empty() && versions.back()->best().version.is_large) {
      stable->forget_values(kernel);
      stable->granule = {1, 1, 1};
    }
    stable->generalise(kernel, request);
    return *stable;
  }

  const std::shared_ptr<MeasuredVersion>& version_for(const LaunchRequest& request, unsigned threads) {
    const bool few_items = request.range.work_items() <= 2 * threads;
    const auto remainders = kernel.needs_whole_groups ? std::array<bool, 3>{} : request.range.remainders();
    const auto has_same_groups = [&](const Specialisation& facts) {
      return facts.local == request.range.local && facts.remainders == remainders;
    };
    for (const auto& version : versions)
      if ((!version->best().version.layout.needs_local_size || has_same_groups(version->facts)) &&
          version->facts.few_items == few_items && version->facts.admits(kernel, request))
        return version;

    Specialisation facts = facts_for(request);
    facts.few_items = few_items;
    facts.remainders = remainders;
    versions.push_back(std::make_shared<MeasuredVersion>(*program, kernel, facts, variables->addresses()));
    is_cached &= versions.back()->best().was_cached;
    if (versions.size() > max_versions) versions.erase(versions.begin());
    return versions.back();
  }
};

KernelCode::KernelCode(std::shared_ptr<const ProgramIr> program, std::size_t kernel_index,
                       std::shared_ptr<VariableStorage> variables) {
  if (!variables) variables = std::make_shared<VariableStorage>(program);
  const KernelInfo& kernel = program->kernels.at(kernel_index);
  // NOLINTNEXTLINE(modernize-make-unique): an aggregate
  state_.reset(new State{std::move(program), kernel, std::move(variables)});
}

KernelCode::~KernelCode() = default;

Extent KernelCode::choose_local_size(const NdRange& range, unsigned threads) const {
  if (const auto& size = state_->kernel.required_local_size) return {(*size)[0], (*size)[1], (*size)[2]};
  return default_local_size(range, std::max(threads, 1U));
}

PreparedLaunch KernelCode::prepare(const LaunchRequest& request, unsigned threads) {
  const std::scoped_lock lock(state_->mutex);
  const auto& version = state_->version_for(request, threads);
  const auto [candidate, clock] = version->next(request.range, threads);
  state_->compile_time += version->take_compile_time();
  const LaunchLayout& layout = candidate->version.layout;
  LaunchGeometry& geometry = state_->latest_geometry;
  if (state_->latest_candidate != candidate || state_->latest_range != request.range ||
      state_->latest_threads != threads) {
    state_->latest = version;
    state_->latest_candidate = candidate;
    state_->latest_range = request.range;
    state_->latest_threads = threads;
    geometry = cut_into_tiles(layout.tiling, request.range, threads);
  }
  PreparedLaunch launch{.entry = candidate->code.entry,
                        .code = candidate,
                        .geometry = geometry,
                        .task_count = geometry.tiles[0] * geometry.tiles[1] * geometry.tiles[2],
                        .scratch_bytes = scratch_bytes(state_->kernel, layout, request),
                        .clock = clock,
                        .dealer = candidate->heat.get(),
                        .number = ++state_->launches};
  place_tallies(launch, state_->kernel, layout, request, threads);
  if (state_->program->options.check) attach_memory_ranges(launch, request);
  return launch;
}

Explanation KernelCode::explain() {
  std::unique_lock lock(state_->mutex);
  const auto latest = state_->latest;
  const Tactic tactic =
      latest ? state_->latest_candidate->tactic : state_->program->options.tactic.value_or(Tactic{});
  lock.unlock();

  const Extent local = choose_local_size({.global = {Specialisation::max_granule, 1, 1}}, 1);
  const Specialisation facts = latest ? latest->facts : Specialisation::general(state_->kernel, local);
  Explanation explanation;
  run_guarded([&] { explanation = explain_version(*state_->program, state_->kernel, facts, tactic); });
  return explanation;
}

std::pair<std::vector<std::uintptr_t>, std::vector<std::string>> KernelCode::latest_with_lines() {
  std::unique_lock lock(state_->mutex);
  const auto latest = state_->latest;
  const auto candidate = state_->latest_candidate;
  lock.unlock();
  if (!latest) return {};
  std::vector<std::string> objects;
  run_guarded([&] {
    objects = compile_with_lines(*state_->program, state_->kernel, latest->facts, candidate->tactic);
  });
  return {candidate->code.anchors, std::move(objects)};
}

std::uint64_t KernelCode::compile_ns() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->compile_time.count();
}

bool KernelCode::is_cached() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->is_cached;
}

bool KernelCode::is_contested() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->latest && state_->latest->is_contested();
}

std::vector<Remark> KernelCode::remarks() const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<Remark> remarks;
  for (const auto& version : state_->versions)
    for (const Remark& remark : version->best().version.remarks)
      if (std::ranges::find(remarks, remark) == remarks.end()) remarks.push_back(remark);
  return remarks;
}

}  // namespace kl::cpu
