#include "tests/cpu-backend/passes/ir_test.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <boost/algorithm/string/replace.hpp>
#include <stdexcept>

#include "cpu-backend/compiler/analysis/axes.h"

namespace kl::cpu {
namespace {

constexpr const char* item_signature = R"(define void @k(
  i32 noundef range(i32 0, 64) %x, i32 noundef range(i32 0, 64) %y, i32 %z,
  i32 noundef range(i32 0, 4096) %origin.x, i32 %origin.y, i32 %origin.z,
  i32 %group.x, i32 %group.y, i32 %group.z, i32 %index.x, i32 %index.y, i32 %index.z,
  i32 %size.x, i32 %size.y, i32 %size.z, i32 %offset.x, i32 %offset.y, i32 %offset.z,
  i32 %extent.x, i32 %extent.y, i32 %extent.z, i32 %dimensions,
  ptr %scratch, local %shared, local %shared.end, ptr %private, i32 %slot, i32 %slots, ptr %frame,
  i64 %tally0, i64 %tally1, i64 %tally2, i64 %tally3, i64 %at0, i64 %at1, i64 %at2, i64 %at3,
  global %out, global %in, i32 %n))";

}  // namespace

IrTest::IrTest() {
  program.options.cpu = "x86-64-v3";
  program.kernels.push_back({.name = "k",
                             .args = {{.kind = ArgKind::buffer, .offset = 0, .size = 8, .name = "out"},
                                      {.kind = ArgKind::buffer, .offset = 8, .size = 8, .name = "in"},
                                      {.kind = ArgKind::value, .offset = 16, .size = 4, .name = "n"}}});
  facts = {.local = {64, 1, 1},
           .global = {64, 64, 1},
           .granule = {64, 64, 1},
           .zero_offset = true,
           .narrow_ids = true,
           .small_memory = true,
           .args = {{.overlap_class = 0}, {.overlap_class = 1}, {.overlap_class = 2}}};
}

const LaunchContext& IrTest::context() {
  if (!context_)
    context_.emplace(
        LaunchContext{{program, program.kernels.front(), tools_.emplace(program.options)}, facts});
  return *context_;
}

SourceKernel IrTest::kernel(const std::string& module) {
  std::string source = module;
  boost::replace_all(source, "global ", "ptr addrspace(1) ");
  boost::replace_all(source, "local ", "ptr addrspace(3) ");
  // The keyword that defines a variable.
  boost::replace_all(source, "variable ", "global ");
  llvm::SMDiagnostic error;
  SourceKernel stage{llvm::parseAssemblyString(source, error, context().llvm_context)};
  if (!stage.module)
    throw std::invalid_argument((error.getMessage() + " in " + error.getLineContents()).str());
  context().target.adopt(*stage.module);
  stage.function = function_ = stage.module->getFunction("k");
  text();
  return stage;
}

Entry IrTest::entry(const std::string& module) {
  SourceKernel parsed = kernel(module);
  return {std::move(parsed.module), parsed.function};
}

WorkItem IrTest::item(const std::string& body, const std::string& declarations) {
  SourceKernel parsed = kernel(declarations + "\ndeclare void @kl.barrier() convergent noduplicate\n" +
                               item_signature + " {\nstart:\n" + body + "\n}");
  EXPECT_EQ(parameter(*parsed.function, Param::first_argument)->getName(), "out");
  return {std::move(parsed.module), parsed.function};
}

TiledItem IrTest::tiled(const std::string& body, const std::string& declarations) {
  WorkItem parsed = item(body, declarations);
  return {std::move(parsed.module), parsed.function, tiling};
}

Regions IrTest::regions(const std::string& body) {
  WorkItem parsed = item(body);
  return {.module = std::move(parsed.module),
          .list = {{parsed.function}},
          .tiling = tiling,
          .frame_bytes = frame_word};
}

Shapes IrTest::shapes(const std::string& body, unsigned rows) {
  kept_.push_back(item(body));
  return {*function_, vector_axes(tiling, *function_, {8, rows}), facts.small_memory};
}

llvm::Value* IrTest::value(const std::string& name) const {
  llvm::Value* found = function_->getValueSymbolTable()->lookup(name);
  if (!found) throw std::invalid_argument("there is no %" + name);
  return found;
}

llvm::Instruction& IrTest::instruction(const std::string& name) const {
  return *llvm::cast<llvm::Instruction>(value(name));
}

llvm::BasicBlock* IrTest::block(const std::string& name) const {
  return llvm::cast<llvm::BasicBlock>(value(name));
}

std::string IrTest::text(const llvm::Function& function) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  EXPECT_FALSE(llvm::verifyModule(*function.getParent(), &stream)) << faults;
  std::string printed;
  llvm::raw_string_ostream(printed) << function;
  boost::replace_all(printed, "ptr addrspace(1) ", "global ");
  boost::replace_all(printed, "ptr addrspace(3) ", "local ");
  return printed.substr(printed.find("{\n"));
}

std::string IrTest::remarks() {
  std::string lines;
  for (const Remark& remark : context().remarks.all()) lines += remark.kind + ": " + remark.text + "\n";
  return lines;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  return llvm::StringRef(text).count(part);
}

}  // namespace kl::cpu
