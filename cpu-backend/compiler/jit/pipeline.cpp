#include "cpu-backend/compiler/jit/pipeline.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>

#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/analysis/bundles.h"
#include "cpu-backend/compiler/analysis/stored_pointers.h"
#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/jit/emit_objects.h"
#include "cpu-backend/compiler/passes/bind_launch.h"
#include "cpu-backend/compiler/passes/build_entry.h"
#include "cpu-backend/compiler/passes/check_facts.h"
#include "cpu-backend/compiler/passes/choose_tiling.h"
#include "cpu-backend/compiler/passes/expand_roots.h"
#include "cpu-backend/compiler/passes/fetch_ahead.h"
#include "cpu-backend/compiler/passes/float_atomics.h"
#include "cpu-backend/compiler/passes/fold_image_formats.h"
#include "cpu-backend/compiler/passes/fold_range.h"
#include "cpu-backend/compiler/passes/generic_pointers.h"
#include "cpu-backend/compiler/passes/guard_division.h"
#include "cpu-backend/compiler/passes/index_pointers.h"
#include "cpu-backend/compiler/passes/inline_calls.h"
#include "cpu-backend/compiler/passes/join_groups.h"
#include "cpu-backend/compiler/passes/load_kernel.h"
#include "cpu-backend/compiler/passes/narrow_gathers.h"
#include "cpu-backend/compiler/passes/narrow_stores.h"
#include "cpu-backend/compiler/passes/outline_parts.h"
#include "cpu-backend/compiler/passes/pin_arithmetic.h"
#include "cpu-backend/compiler/passes/place_memory.h"
#include "cpu-backend/compiler/passes/plain_conversions.h"
#include "cpu-backend/compiler/passes/plan_lanes.h"
#include "cpu-backend/compiler/passes/read_by_words.h"
#include "cpu-backend/compiler/passes/scalarise.h"
#include "cpu-backend/compiler/passes/schedule_loops.h"
#include "cpu-backend/compiler/passes/separate_memory.h"
#include "cpu-backend/compiler/passes/share_arrays.h"
#include "cpu-backend/compiler/passes/shield_rare_calls.h"
#include "cpu-backend/compiler/passes/spare_atomics.h"
#include "cpu-backend/compiler/passes/split_planes.h"
#include "cpu-backend/compiler/passes/split_regions.h"
#include "cpu-backend/compiler/passes/split_structs.h"
#include "cpu-backend/compiler/passes/standard_passes.h"
#include "cpu-backend/compiler/passes/stream_stores.h"
#include "cpu-backend/compiler/passes/summarise_subroutines.h"
#include "cpu-backend/compiler/passes/tally_atomics.h"
#include "cpu-backend/compiler/passes/unroll_loops.h"
#include "cpu-backend/compiler/passes/unroll_shared_loops.h"
#include "cpu-backend/compiler/passes/widen_masks.h"

using namespace llvm;

namespace kl::cpu {
namespace {

template <class Stage, class Context = LaunchContext>
struct Pass {
  const char* name;
  void (*run)(Stage&, const Context&);
  bool is_required = false;  ///< and so runs under `-cl-opt-disable` too
};

constexpr bool required = true;
/// In instructions, which take about a quarter of a second.
constexpr unsigned large_kernel = 5000;
// In instructions. Groups are joined at once if that gives short code, and otherwise only in a contest.
constexpr unsigned short_joined = 1200;
constexpr unsigned longest_joined = 4000;
/// On any instruction set, a group this small has few lanes to share its scattered accesses and divergent
/// work. Larger ones run apart unless a contest finds better.
constexpr std::uint64_t tiny_group = 8;

constexpr auto kernel_passes = std::to_array<Pass<SourceKernel, ProgramContext>>({
    {"inline", inline_cheap_calls, required},
    {"generic", resolve_generic_pointers, required},
    {"arithmetic", pin_arithmetic, required},
});

constexpr auto binding_passes = std::to_array<Pass<WorkItem>>({
    {"guard-division", guard_division, required},
    {"image-calls", inline_image_calls},
    {"image-formats", fold_image_formats},
    {"fold", fold_constants},
});

constexpr auto unrolling_passes = std::to_array<Pass<WorkItem>>({
    {"groups", find_groups, required},
    {"scalarise", scalarise},
    {"promote", promote_arrays},
    {"separate-memory", separate_memory},
    {"simplify", simplify},
    {"fold-range", fold_range},
    {"pointers", index_stepped_pointers},
    {"unroll", unroll_short_loops},
});

constexpr auto item_passes = std::to_array<Pass<WorkItem>>({
    {"group-strides", unroll_group_strides},
    {"phases", unroll_phases},
    {"structs", split_private_structs},
    {"optimise-item", optimise_item},
    {"choices", index_chosen_pointers},
    {"float-atomics", recognise_float_atomics},
    {"streams", mark_streaming_stores},
    {"shared-arrays", interleave_shared_arrays},
    {"subroutines", summarise_subroutines},
});

constexpr auto tiled_passes = std::to_array<Pass<TiledItem>>({
    {"planes", split_local_planes},
    {"row-words", read_rows_by_words},
    {"row-walks", unroll_row_walks},
    {"fetches", mark_fetches},
    {"schedule", schedule_loops},
    {"loop-tails", separate_loop_tails},
    {"tallies", tally_atomics},
    {"idle-atomics", spare_idle_atomics},
    {"place-memory", place_memory, required},
});

constexpr auto region_passes = std::to_array<Pass<Regions>>({
    {"lanes", plan_lanes, required},
});

constexpr auto entry_passes = std::to_array<Pass<Entry>>({
    {"check-facts", check_facts, required},
    {"optimise-entry", optimise_entry},
    {"roots", expand_inverse_roots},
    {"conversions", use_plain_conversions},
    {"single-lanes", narrow_single_lane_stores},
    {"gathers", narrow_gather_indices},
    {"masks", widen_masks},
    {"rare-calls", shield_rare_calls},
    {"outline", outline_parts},
});

std::string text_of(const Module& module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

/// Wrong IR could become wrong code, or crash the program that the driver is loaded into.
void verify(const Module& module, const char* step) {
  constexpr std::size_t max_message = 2000;
  std::string faults;
  raw_string_ostream stream(faults);
  bool broken_lines = false;
  if (!verifyModule(module, nullptr, &broken_lines)) return;
  verifyModule(module, &stream, &broken_lines);
  throw CompileError(
      formatv("internal error after the pass '{0}': {1}", step, StringRef(faults).take_front(max_message)));
}

class Pipeline {
public:
  Pipeline(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts, Tactic tactic)
      : tools_(program.options), facts_(facts), context_{{program, kernel, tools_}, facts_, tactic} {}

  Entry run(const DoubtListener& listener = {}) {
    WorkItem item = make_item();
    if (item.row_length != 0) facts_.fold(item.row_length);
    TiledItem tiled = refine("tiling", choose_tiling(std::move(item), context_), tiled_passes);
    Regions regions = refine("regions", split_regions(std::move(tiled), context_), region_passes);
    if (listener) listener(regions.doubts);
    Entry entry = build_entry(std::move(regions), context_);
    if (!verifies_all()) verify(*entry.module, "entry");
    entry = refine("entry", std::move(entry), entry_passes);
    if (!verifies_all()) verify(*entry.module, entry_passes.back().name);
    return entry;
  }

  const Tools& tools() const { return tools_; }

  /// Reports on a step, when the environment asks for that.
  void dump(const char* step, const char* extension, function_ref<std::string()> contents) {
    if (!dump_folder_) return;
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start_;
    const std::string name = formatv("{0}.{1}.{2,0+2}.{3}", context_.kernel.name, number_, ++steps_, step);
    std::ofstream(std::string(dump_folder_) + "/times.txt", std::ios::app)
        << formatv("{0,7:f2} ms  {1}\n", time.count(), name).str();
    std::ofstream(std::string(dump_folder_) + "/" + name + extension, std::ios::binary) << contents();
    start_ = std::chrono::steady_clock::now();
  }

private:
  SourceKernel load() {
    SourceKernel kernel = refine("load", load_kernel(context_), kernel_passes);
    if (follows_stored_pointers(*kernel.function, context_.kernel)) facts_.forget_reach();
    // Sub-groups exist only as vectors, and the vectoriser needs the optimised form.
    if (has_sub_group_calls(*kernel.function)) tools_.options.optimise = true;
    return kernel;
  }

  WorkItem bind(SourceKernel kernel) {
    return refine("bind", bind_launch(std::move(kernel), context_), binding_passes);
  }
  WorkItem unroll(WorkItem item) { return refine(std::move(item), unrolling_passes); }
  WorkItem finish(WorkItem item) { return refine(std::move(item), item_passes); }

  WorkItem make_item() {
    SourceKernel kernel = load();
    if (!has_small_groups(*kernel.function, context_)) return finish(unroll(bind(std::move(kernel))));
    Doubts doubts;
    WorkItem item = make_small_groups(std::move(kernel), doubts);
    if (context_.options.vector_width != 0) return item;
    item.doubts.joined = doubts.joined;
    item.doubts.bundled = doubts.bundled;
    item.doubts.apart = context_.joined || context_.bundle != 0;
    item.doubts.is_irregular |= volume(context_.joined.value_or(facts_.local)) <= tiny_group;
    return item;
  }

  /// Ids are bound before the code is plain enough to tell how small groups can run, so each try starts anew.
  WorkItem make_small_groups(SourceKernel kernel, Doubts& doubts) {
    using enum Tactic::Groups;
    const std::uint64_t members = volume(facts_.local);
    const Tactic::Groups wanted = context_.tactic.groups;
    const unsigned bundle = choose_bundle(context_);
    const bool may_share = wanted == modelled ? members <= tiny_group : wanted == bundled;
    if (wanted == modelled && !may_share) {
      // Members share about half of their code.
      doubts.joined = members * kernel.function->getInstructionCount() / 2 <= longest_joined;
      doubts.bundled = bundle != 0;
    } else if (wanted == joined || wanted == modelled) {
      // A pair has no lanes of its own to fall back on.
      const bool at_any_length = wanted == joined || members <= 2;
      if (auto item = try_joined(std::move(kernel), at_any_length ? longest_joined : short_joined, doubts)) {
        doubts.bundled = bundle != 0;
        return finish(std::move(*item));
      }
      kernel = load();
    }
    context_.bundle = may_share && !context_.tactic.is_scalar() ? bundle : 0;
    WorkItem item = finish(unroll(bind(std::move(kernel))));
    if (context_.bundle == 0 || can_share_vectors(*item.function)) return item;
    context_.bundle = 0;
    return finish(unroll(bind(load())));
  }

  std::optional<WorkItem> try_joined(SourceKernel kernel, unsigned most_instructions, Doubts& doubts) {
    const Specialisation unjoined = facts_;
    context_.joined = facts_.local;
    facts_.join();
    WorkItem item = bind(std::move(kernel));
    if (join_groups(item, context_)) {
      after("join", *item.module);
      const auto length = [&] { return item.function->getInstructionCount(); };
      if (length() <= most_instructions) item = unroll(std::move(item));
      if (length() <= most_instructions) return item;
      doubts.joined = length() <= longest_joined;
    }
    context_.joined.reset();
    facts_ = unjoined;
    return std::nullopt;
  }

  bool verifies_all() const { return context_.options.verify || context_.options.check || dump_folder_; }

  /// Runs `passes` on a `stage` that the step `maker` has just made.
  template <class Stage, class Passes>
  Stage refine(const char* maker, Stage stage, const Passes& passes) {
    after(maker, *stage.module);
    return refine(std::move(stage), passes);
  }

  template <class Stage, class Passes>
  Stage refine(Stage stage, const Passes& passes) {
    for (const auto& pass : passes) {
      if (!pass.is_required && !context_.options.optimise) continue;
      pass.run(stage, context_);
      after(pass.name, *stage.module);
    }
    return stage;
  }

  void after(const char* step, const Module& module) {
    dump(step, ".ll", [&] { return text_of(module); });
    if (verifies_all()) verify(module, step);
  }

  Tools tools_;
  Specialisation facts_;
  LaunchContext context_;
  const char* dump_folder_ = std::getenv("KERNEL_LAB_CPU_DUMP");
  static inline std::atomic<unsigned> started_ = 0;
  const unsigned number_ = ++started_;  ///< keeps the dumps of a kernel's versions apart
  unsigned steps_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

Version compile_version(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts,
                        Tactic tactic, const DoubtListener& listener) {
  Pipeline pipeline(program, kernel, facts, tactic);
  const Entry entry = pipeline.run(listener);
  StripDebugInfo(*entry.module);
  Version version{.layout = entry.layout,
                  .doubts = entry.doubts,
                  .is_large = entry.module->getInstructionCount() > large_kernel,
                  .objects = emit_objects(*entry.module, pipeline.tools()),
                  .remarks = pipeline.tools().remarks.all()};
  for (const std::string& object : version.objects) pipeline.dump("emit", ".o", [&] { return object; });
  return version;
}

std::vector<std::string> compile_with_lines(const ProgramIr& program, const KernelInfo& kernel,
                                            const Specialisation& facts, Tactic tactic) {
  Pipeline pipeline(program, kernel, facts, tactic);
  return emit_objects(*pipeline.run().module, pipeline.tools());
}

Explanation explain_version(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts,
                            Tactic tactic) {
  Pipeline pipeline(program, kernel, facts, tactic);
  const Entry entry = pipeline.run();
  Explanation explanation{.ir = text_of(*entry.module), .remarks = pipeline.tools().remarks.all()};
  explanation.assembly = pipeline.tools().target.emit_assembly(*entry.module);
  explanation.specialised = facts.describe(kernel, entry.layout.needs_local_size);
  return explanation;
}

}  // namespace kl::cpu
