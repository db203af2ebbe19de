#include "cpu-backend/compiler/pipeline.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

#include <chrono>
#include <cstdlib>
#include <fstream>

#include "cpu-backend/compiler/compilation.h"
#include "cpu-backend/compiler/passes/bind_launch.h"
#include "cpu-backend/compiler/passes/build_entry.h"
#include "cpu-backend/compiler/passes/choose_tiling.h"
#include "cpu-backend/compiler/passes/expand_roots.h"
#include "cpu-backend/compiler/passes/fold_image_formats.h"
#include "cpu-backend/compiler/passes/guard_division.h"
#include "cpu-backend/compiler/passes/inline_calls.h"
#include "cpu-backend/compiler/passes/load_kernel.h"
#include "cpu-backend/compiler/passes/narrow_stores.h"
#include "cpu-backend/compiler/passes/pin_arithmetic.h"
#include "cpu-backend/compiler/passes/place_memory.h"
#include "cpu-backend/compiler/passes/plan_lanes.h"
#include "cpu-backend/compiler/passes/scalarise.h"
#include "cpu-backend/compiler/passes/schedule_loops.h"
#include "cpu-backend/compiler/passes/separate_memory.h"
#include "cpu-backend/compiler/passes/shield_rare_calls.h"
#include "cpu-backend/compiler/passes/split_regions.h"
#include "cpu-backend/compiler/passes/stream_stores.h"
#include "cpu-backend/compiler/passes/tally_atomics.h"
#include "cpu-backend/compiler/passes/unroll_loops.h"
#include "cpu-backend/compiler/passes/widen_masks.h"

using namespace llvm;

namespace kl::cpu {
namespace {

void pin_kernel_arithmetic(Compilation& c) {
  pin_arithmetic(*c.module->getFunction(c.kernel.name), c.options, c.target.traits());
}

void fold_constants(Compilation& c) {
  c.optimiser.run(*c.item, "lower-expect,early-cse,simplifycfg");
}

void hoist(Compilation& c, Function& function, const std::string& loop_passes) {
  if (!is_huge(function)) c.optimiser.run(function, "loop-mssa(" + loop_passes + ")");
}

// Nothing here threads jumps or unswitches loops: work-items must agree on which barrier they are at.
void simplify(Compilation& c) {
  c.optimiser.run(*c.item, "combine,simplifycfg");
  hoist(c, *c.item, "licm<no-allowspeculation>,loop-rotate,licm");
  c.optimiser.run(*c.item, "simplifycfg,loop-simplify");
}

void optimise_item(Compilation& c) {
  c.optimiser.run(*c.item,
                  "gvn<no-pre;no-load-pre>,correlated-propagation,combine,simplifycfg<hoist-common-insts>");
  hoist(c, *c.item, "licm");
  c.optimiser.run(*c.item, "dse,adce");
}

void promote_arrays(Compilation& c) {
  c.optimiser.run(*c.item, "sroa");
}

void optimise_entry(Compilation& c) {
  c.optimiser.run(*c.entry, "sroa,early-cse,simplifycfg,combine");
  hoist(c, *c.entry, "licm");
  c.optimiser.run(*c.entry, "loop(indvars,loop-deletion),early-cse,simplifycfg");
}

struct Pass {
  const char* name;
  void (*run)(Compilation&);
  bool optimises = true;  ///< and so is left out under `-cl-opt-disable`
};

constexpr std::array pipeline{
    Pass{"load", load_kernel, false},
    Pass{"inline", inline_calls, false},
    Pass{"arithmetic", pin_kernel_arithmetic, false},
    Pass{"bind", bind_launch, false},
    Pass{"guard-division", guard_division, false},
    Pass{"image-formats", fold_image_formats},
    Pass{"fold", fold_constants},
    Pass{"groups", find_groups, false},
    Pass{"scalarise", scalarise},
    Pass{"promote", promote_arrays},
    Pass{"separate-memory", separate_memory},
    Pass{"simplify", simplify},
    Pass{"unroll", unroll_short_loops},
    Pass{"optimise-item", optimise_item},
    Pass{"streams", mark_streaming_stores},
    Pass{"tiling", choose_tiling, false},
    Pass{"row-walks", unroll_row_walks},
    Pass{"schedule", schedule_loops},
    Pass{"loop-tails", separate_loop_tails},
    Pass{"tallies", tally_atomics},
    Pass{"place-memory", place_memory, false},
    Pass{"regions", split_regions, false},
    Pass{"lanes", plan_lanes, false},
    Pass{"entry", build_entry, false},
    Pass{"optimise-entry", optimise_entry},
    Pass{"roots", expand_inverse_roots},
    Pass{"single-lanes", narrow_single_lane_stores},
    Pass{"masks", widen_masks},
    Pass{"rare-calls", shield_rare_calls},
};

std::string text_of(const Module& module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

/// Reports on the passes, when the environment asks for that.
class Dumper {
public:
  void after(const Compilation& compilation, const char* step, const std::function<std::string()>& text,
             const char* extension) {
    if (!folder_) return;
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start_;
    const std::string name = formatv("{0}.{1,0+2}.{2}", compilation.kernel.name, ++count_, step);
    errs() << formatv("{0,7:f2} ms  {1}\n", time.count(), name);
    std::ofstream(std::string(folder_) + "/" + name + extension, std::ios::binary) << text();
    start_ = std::chrono::steady_clock::now();
  }

  bool is_on() const { return folder_ != nullptr; }

private:
  const char* folder_ = std::getenv("KERNEL_LAB_CPU_DUMP");
  unsigned count_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Wrong IR could become wrong code, or crash the program that the driver is loaded into.
void verify(const Module& module, const char* step) {
  std::string faults;
  raw_string_ostream stream(faults);
  bool broken_lines = false;
  const bool broken = verifyModule(module, nullptr, &broken_lines);
  if (!broken) return;
  verifyModule(module, &stream, &broken_lines);
  throw CompileError(
      formatv("internal error after the pass '{0}': {1}", step, StringRef(faults).take_front(2000)));
}

void run_pipeline(Compilation& compilation, Dumper& dumper) {
  for (const Pass& pass : pipeline) {
    if (pass.optimises && !compilation.options.optimise) continue;
    pass.run(compilation);
    dumper.after(compilation, pass.name, [&] { return text_of(*compilation.module); }, ".ll");
    if (dumper.is_on() || pass.run == build_entry) verify(*compilation.module, pass.name);
  }
}

}  // namespace

Variant compile_variant(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts) {
  Dumper dumper;
  Compilation compilation(program, kernel, facts);
  run_pipeline(compilation, dumper);
  StripDebugInfo(*compilation.module);
  Variant variant{compilation.layout, compilation.target.emit_object(*compilation.module),
                  compilation.remarks};
  dumper.after(compilation, "emit", [&] { return variant.object; }, ".o");
  return variant;
}

Explanation explain_variant(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts) {
  Dumper dumper;
  Compilation compilation(program, kernel, facts);
  run_pipeline(compilation, dumper);
  Explanation explanation{.ir = text_of(*compilation.module), .remarks = compilation.remarks};
  explanation.assembly = compilation.target.emit_assembly(*compilation.module);
  explanation.specialised = facts.describe(kernel, compilation.layout.needs_local_size);
  return explanation;
}

}  // namespace kl::cpu
