// `-kl-check` must catch the compiler when it is wrong, so these tests mislead it.

#include <array>

#include "cpu-backend/compiler/jit/loader.h"
#include "cpu-backend/compiler/passes/build_entry.h"
#include "cpu-backend/compiler/passes/check_facts.h"
#include "cpu-backend/compiler/passes/settle_flags.h"
#include "cpu-backend/compiler/passes/split_regions.h"
#include "cpu-backend/compiler/passes/standard_passes.h"
#include "tests/cpu-backend/passes/ir_test.h"

namespace kl::cpu {
namespace {

class CheckingMode : public IrTest {
protected:
  CheckingMode() {
    program.options.cpu = "x86-64";
    program.options.check = true;
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  void compile(Regions stage) {
    Entry built = build_entry(std::move(stage), context());
    check_facts(built, context());
    optimise_entry(built, context());
    code_ = load_objects({context().target.emit_object(*built.module)});
  }

  /// Runs the first work-group.
  void run(std::uint32_t n) {
    struct {
      const std::byte* out;
      const std::byte* in;
      std::uint32_t n;
    } args{memory[0].begin, memory[1].begin, n};
    const LaunchGeometry geometry{.range = range, .memory = memory.data()};
    code_.entry(reinterpret_cast<const std::byte*>(&args), &geometry, scratch_.data(), 0, 1);
  }

  std::array<std::byte, 64> buffers{};
  std::array<MemoryRange, 3> memory{{{buffers.data(), 32}, {&buffers[32], 32}, {}}};
  NdRange range{.global = {64, 64, 1}, .local = {64, 1, 1}};

private:
  LoadedCode code_;
  alignas(PreparedLaunch::scratch_alignment) std::array<std::byte, 1 << 14> scratch_{};
};

constexpr const char* hoisted_extension = R"(
  %falling = sub i32 %n, %x
  %wide = zext nneg i32 %falling to i64
  %fits = icmp sge i32 %falling, 0
  %result = select i1 %fits, i64 %wide, i64 7
  store i64 %result, global %out
  ret void)";

TEST_F(CheckingMode, CatchesAShapeThatRestsOnAnUntrueFlag) {
  Regions misled = regions(hoisted_extension);
  misled.list[0].lanes = {4};
  compile(std::move(misled));
  run(1000);
  EXPECT_DEATH(run(0x80000005), "the i64 from 'zext' steps by -1 between lanes");

  Regions settled = regions(hoisted_extension);
  settle_poison_flags(function(), facts.small_memory);
  settled.list[0].lanes = {4};
  compile(std::move(settled));
  run(0x80000005);
}

TEST_F(CheckingMode, CatchesASharedValueThatDiffers) {
  // A race: each work-item reads what the one before it wrote.
  compile(split_regions(tiled(R"(
    %seen = load i32, global %out
    %next = add i32 %seen, %n
    store i32 %next, global %out
    call void @kl.barrier()
    store i32 %seen, global %in
    ret void)"),
                        context()));
  run(0);
  EXPECT_DEATH(run(1), "kept once for several work-items");
}

TEST_F(CheckingMode, CatchesALaunchThatBreaksAFact) {
  facts.args[2].value = 12;
  compile(regions("ret void"));
  run(12);
  EXPECT_DEATH(run(13), "n is 12");
  range.offset[1] = 1;
  EXPECT_DEATH(run(12), "the global offset is 0");
  range.offset[1] = 0;
  memory[0].size += 1;
  EXPECT_DEATH(run(12), "out and in do not overlap");
}

}  // namespace
}  // namespace kl::cpu
