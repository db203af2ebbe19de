// The linker's contract, over every function that Clang's full OpenCL header declares for our features.

#include "cpu-backend/builtins/linking/link.h"

#include <gtest/gtest.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <cstdio>

#include "cpu-backend/builtins/features.h"

namespace kl::cpu {
namespace {

/// Clang emits no unused declaration, so each is first turned into an empty definition. Those of
/// `intptr_t` repeat those of `long`, and the header offers depth images though the driver does not.
std::string header_bitcode() {
  std::string clang = KL_CLANG " -x cl -w --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -Xclang -cl-ext=-all";
  for (const std::string_view name : language_extensions) clang += ",+" + std::string(name);
  for (const std::string_view name : language_features) clang += ",+" + std::string(name);
  const std::string command =
      "echo '#include <opencl-c.h>' | " + clang +
      " -U__SPIR__ -E -P - | sed -E '/^u?intptr_t|depth_t/d; /typedef|printf/!s/\\);$/){}/' | " + clang +
      " -Wno-return-type -c -emit-llvm -O0 -o - -";
  // NOLINTNEXTLINE(bugprone-command-processor)
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string bitcode;
  for (int c = 0; pipe && (c = getc_unlocked(pipe.get())) != EOF;) bitcode += static_cast<char>(c);
  return bitcode;
}

TEST(Link, DefinesEveryOverload) {
  llvm::LLVMContext context;
  const std::string bitcode = header_bitcode();
  auto parsed = llvm::parseBitcodeFile({bitcode, "header"}, context);
  ASSERT_TRUE(static_cast<bool>(parsed)) << toString(parsed.takeError());
  auto module = std::move(*parsed);
  ASSERT_GT(module->size(), 10000U);
  for (llvm::Function& function : *module) {
    function.deleteBody();
    ASSERT_TRUE(is_builtin(function.getName())) << function.getName().str();
  }

  module = link_builtins(std::move(module));
  EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));
  std::vector<std::string> left;
  for (const llvm::Function& function : *module)
    if (function.isDeclaration() && !function.isIntrinsic() && !host_symbol(function.getName()) &&
        !function.getName().starts_with("kl.sub_group."))
      left.push_back(function.getName().str());
  std::ranges::sort(left);
  const std::vector<std::string> for_the_compiler = {"_Z12get_group_idj",
                                                     "_Z12get_local_idj",
                                                     "_Z12get_work_dimv",
                                                     "_Z13get_global_idj",
                                                     "_Z14get_local_sizej",
                                                     "_Z14get_num_groupsj",
                                                     "_Z15get_global_sizej",
                                                     "_Z16get_sub_group_idv",
                                                     "_Z17get_global_offsetj",
                                                     "_Z22get_max_sub_group_sizev",
                                                     "_Z22get_sub_group_local_idv",
                                                     "_Z23get_enqueued_local_sizej",
                                                     "_Z7barrierj"};
  EXPECT_EQ(left, for_the_compiler);
}

TEST(Link, KnowsNoOtherNames) {
  for (const char* name : {"", "exp", "_Z", "_Z99exp", "_Z6helperf", "_Z15sub_group_guessi"})
    EXPECT_FALSE(is_builtin(name)) << name;
  EXPECT_EQ(host_symbol("system"), nullptr);
}

}  // namespace
}  // namespace kl::cpu
