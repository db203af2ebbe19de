#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "cpu-backend/compiler/analysis/shapes.h"
#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

using testing::HasSubstr;
using testing::Not;

/// Makes stages from IR text, for a kernel `(global void* out, global void* in, int n)`. Its launch is one
/// of 64 by 64 work-items in groups of 64, with buffers that do not overlap; the target has AVX2.
///
/// A `body` is that of a function with the parameters of `Param`, where `%x` and `%y` are the position.
/// `global` in it stands for `ptr addrspace(1)`, `local` for `ptr addrspace(3)` and `variable` for the
/// keyword `global`.
class IrTest : public testing::Test {
protected:
  IrTest();

  /// Settings may change until this is first called.
  const LaunchContext& context();

  /// From a whole module, whose function is `@k`.
  SourceKernel kernel(const std::string& module);
  Entry entry(const std::string& module);
  WorkItem item(const std::string& body, const std::string& declarations = "");
  TiledItem tiled(const std::string& body, const std::string& declarations = "");
  Regions regions(const std::string& body);

  /// Of `body` along eight lanes and, if there are several, `rows`. The test keeps the function.
  Shapes shapes(const std::string& body, unsigned rows = 1);

  // These look at the function that was made last.
  llvm::Function& function() const { return *function_; }
  llvm::Value* value(const std::string& name) const;
  llvm::Instruction& instruction(const std::string& name) const;
  llvm::BasicBlock* block(const std::string& name) const;
  std::string text() const { return text(*function_); }

  /// The body of a function, with the same short words. Fails the test if its module is not valid.
  static std::string text(const llvm::Function& function);
  std::string remarks();

  ProgramIr program;
  Specialisation facts;
  TileRule tiling{.capacity = {64, 1, 1}, .granule = {64, 1, 1}};

private:
  std::optional<Tools> tools_;
  std::optional<LaunchContext> context_;
  std::vector<WorkItem> kept_;
  llvm::Function* function_ = nullptr;
};

std::size_t occurrences(const std::string& text, const std::string& part);

}  // namespace kl::cpu
