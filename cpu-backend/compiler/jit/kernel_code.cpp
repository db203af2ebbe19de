#include "cpu-backend/compiler/jit/kernel_code.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>
#include <new>

#include "cpu-backend/compiler/cache/disk_cache.h"
#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/jit/loader.h"
#include "cpu-backend/compiler/jit/pipeline.h"
#include "cpu-backend/compiler/specialisation.h"
#include "cpu-backend/compiler/target/target.h"

namespace kl::cpu {
namespace {

/// Once launches have contradicted the facts this often, sizes and values are not worth another compile.
constexpr unsigned max_surprises = 2;
/// Local sizes are not generalised, so a sweep over them needs a bound of its own.
constexpr std::size_t max_versions = 32;

struct LoadedVersion {
  Specialisation facts;
  LaunchLayout layout;
  LoadedCode code;
};

std::string cache_key(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts) {
  const CodeOptions& o = program.options;
  std::string switches = std::to_string(o.vector_width) + " " + std::to_string(o.sub_group_size);
  for (bool on : {o.optimise, o.fast_math, o.mad_enable, o.flush_denormals, o.vectorise, o.check})
    switches += on ? '+' : '-';
  return digest({program.bitcode, kernel.name, switches, Target::identity(o), facts.key()});
}

Version find_or_compile(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts) {
  const DiskCache* cache = program.options.use_cache ? DiskCache::shared() : nullptr;
  Version version;
  const auto compile = [&] { version = compile_version(program, kernel, facts); };
  const std::string key = cache ? cache_key(program, kernel, facts) : "";
  if (const auto bytes = cache ? cache->get(key) : std::nullopt)
    if (auto cached = Version::parse(*bytes)) return std::move(*cached);
  run_guarded(compile);
  if (cache) cache->put(key, version.serialise());
  return version;
}

std::size_t scratch_bytes(const KernelInfo& kernel, const LaunchLayout& layout,
                          const LaunchRequest& request) {
  std::uint64_t total =
      layout.fixed_scratch + scratch_margin + layout.alignment - PreparedLaunch::scratch_alignment;
  for (const ArgInfo& arg : kernel.args) {
    if (arg.kind != ArgKind::local) continue;
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, request.args.data() + arg.offset, sizeof bytes);
    total += llvm::alignTo(bytes, layout.alignment);
  }
  return total;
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
  std::vector<std::shared_ptr<const LoadedVersion>> versions;  ///< oldest, and so most specialised, first
  std::shared_ptr<const LoadedVersion> latest;
  LaunchGeometry latest_geometry;  ///< kept, since its divisions take longer than a small kernel
  unsigned latest_threads = 0;
  std::chrono::nanoseconds compile_time{};
  std::optional<Specialisation> stable;  ///< what has held for every launch so far
  unsigned surprises = 0;
  std::vector<Remark> remarks;

  Specialisation facts_for(const LaunchRequest& request) {
    if (!program->options.specialise || !program->options.optimise)
      return Specialisation::general(kernel, request.range.local);
    if (!stable) stable = Specialisation::exact(kernel, request);
    if (!stable->admits(kernel, request) && ++surprises > max_surprises) stable->forget_values(kernel);
    stable->generalise(kernel, request);
    return *stable;
  }

  const std::shared_ptr<const LoadedVersion>& version_for(const LaunchRequest& request, unsigned threads) {
    const Extent& size = request.range.global;
    const bool few_items =
        llvm::SaturatingMultiply(llvm::SaturatingMultiply(size[0], size[1]), size[2]) <= 2 * threads;
    const auto remainders = kernel.needs_whole_groups ? std::array<bool, 3>{} : request.range.remainders();
    const auto has_same_groups = [&](const Specialisation& facts) {
      return facts.local == request.range.local && facts.remainders == remainders;
    };
    for (const auto& version : versions)
      if ((!version->layout.needs_local_size || has_same_groups(version->facts)) &&
          version->facts.few_items == few_items && version->facts.admits(kernel, request))
        return version;

    const auto start = std::chrono::steady_clock::now();
    Specialisation facts = facts_for(request);
    facts.few_items = few_items;
    facts.remainders = remainders;
    const Version version = find_or_compile(*program, kernel, facts);
    for (const Remark& remark : version.remarks)
      if (std::ranges::find(remarks, remark) == remarks.end()) remarks.push_back(remark);
    if (versions.size() == max_versions) versions.erase(versions.begin());
    versions.push_back(std::make_shared<LoadedVersion>(
        LoadedVersion{facts, version.layout, load_object(version.object, variables->addresses())}));
    compile_time += std::chrono::steady_clock::now() - start;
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
  LaunchGeometry& geometry = state_->latest_geometry;
  if (state_->latest != version || geometry.range != request.range || state_->latest_threads != threads) {
    state_->latest = version;
    state_->latest_threads = threads;
    geometry = cut_into_tiles(version->layout.tiling, request.range, threads);
  }
  for (unsigned i = 0; i < version->layout.tally_count; ++i)
    geometry.tally_bytes[i] = request.memory[version->layout.tallied_args[i]].size;
  PreparedLaunch launch{.entry = version->code.entry,
                        .code = version->code.mapping,
                        .geometry = geometry,
                        .task_count = geometry.tiles[0] * geometry.tiles[1] * geometry.tiles[2],
                        .scratch_bytes = scratch_bytes(state_->kernel, version->layout, request)};
  if (state_->program->options.check) attach_memory_ranges(launch, request);
  return launch;
}

Explanation KernelCode::explain() {
  std::unique_lock lock(state_->mutex);
  const auto latest = state_->latest;
  lock.unlock();

  const Extent local = choose_local_size({.global = {Specialisation::max_granule, 1, 1}}, 1);
  const Specialisation facts = latest ? latest->facts : Specialisation::general(state_->kernel, local);
  Explanation explanation;
  run_guarded([&] { explanation = explain_version(*state_->program, state_->kernel, facts); });
  return explanation;
}

std::pair<PreparedLaunch::Entry, std::string> KernelCode::latest_with_lines() {
  std::unique_lock lock(state_->mutex);
  const auto latest = state_->latest;
  lock.unlock();
  if (!latest) return {};
  std::string object;
  run_guarded([&] { object = compile_with_lines(*state_->program, state_->kernel, latest->facts); });
  return {latest->code.entry, std::move(object)};
}

std::uint64_t KernelCode::compile_ns() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->compile_time.count();
}

std::vector<Remark> KernelCode::remarks() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->remarks;
}

}  // namespace kl::cpu
