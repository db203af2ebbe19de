#include <boost/algorithm/string/replace.hpp>

#include "core/formats/spirv_text.h"
#include "tests/core/capture/capture_rig.h"

namespace kl::test {
namespace {

class Replaying : public CaptureRig {
protected:
  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    const std::string text = read_file(path(file));
    ASSERT_THAT(text, HasSubstr(from));
    write(file, boost::replace_all_copy(text, from, to));
  }

  int replay(const std::string& scenario, Words words = {"c"}) const {
    words.insert(words.begin(), "replay");
    return WEXITSTATUS(execute(lab(words, {subject(), scenario})));
  }

  CapturedWork replayed(const std::string& kernel) const {
    const Capture capture = load_capture(path("c") / replay_file_name);
    return *find_named(capture.work, kernel);
  }
};

TEST_F(Replaying, OnlyTheEditedKernelIsReplaced) {
  capture({subject(), "uneven"}, {"--top", "2"});
  const std::string original = out();
  ASSERT_EQ(replay("uneven"), 0) << err();
  EXPECT_EQ(out(), original);
  EXPECT_THAT(err(), HasSubstr("no experiment was edited"));

  edit("c/heavy/kernel.cl", "x + get_local_size(0)", "1");
  ASSERT_EQ(replay("uneven"), 0) << err();
  EXPECT_EQ(out(), "65536.0\n");
  EXPECT_THAT(err(), HasSubstr("Device time went from"));
  EXPECT_EQ(replayed("heavy").edited_count, 3U);
  EXPECT_EQ(replayed("add").edited_count, 0U);
}

TEST_F(Replaying, ASpirvModuleComesWithItsConstantsAndCanBeEdited) {
  write("add.spv", assemble_spirv(R"(
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %add "add"
    OpDecorate %step SpecId 7
    OpDecorate %uses_step SpecId 8
    %void = OpTypeVoid
    %bool = OpTypeBool
    %float = OpTypeFloat 32
    %pointer = OpTypePointer CrossWorkgroup %float
    %type = OpTypeFunction %void %pointer %float
    %step = OpSpecConstant %float 100
    %uses_step = OpSpecConstantFalse %bool
    %add = OpFunction %void None %type
    %y = OpFunctionParameter %pointer
    %a = OpFunctionParameter %float
    %start = OpLabel
    %old = OpLoad %float %y
    %added = OpSelect %float %uses_step %step %a
    %new = OpFAdd %float %old %added
    OpStore %y %new
    OpReturn
    OpFunctionEnd)",
                                  "add.spvasm"));
  capture({subject(), "module", "0"});
  EXPECT_EQ(out(), "3.0\n");
  expect_correct(captured("add"));
  capture({subject(), "module"});
  EXPECT_EQ(out(), "6.0\n");
  expect_correct(captured("add"));
  edit("c/add/kernel.spvasm", "OpFAdd", "OpFSub");
  ASSERT_EQ(replay("module"), 0) << err();
  EXPECT_EQ(out(), "-4.0\n");
}

TEST_F(Replaying, SizesFollowTheEditWhereTheyFit) {
  capture({subject(), "uneven"}, {"--kernel", "heavy"});
  ASSERT_EQ(replay("uneven", {"c/heavy", "--local", "16"}), 0) << err();
  EXPECT_EQ(out(), "1179648.0\n");  // 65536 * (2 + 16)

  // The first launch has only 64 work-items.
  edit("c/heavy/experiment.toml", "local = [64]", "local = [128]");
  edit("c/heavy/experiment.toml", "local_bytes = 256", "local_bytes = 512");
  EXPECT_EQ(replay("uneven"), 1);
  EXPECT_EQ(out(), "8519680.0\n");
  EXPECT_THAT(err(), HasSubstr("1 of 3 launches of heavy ran the program's own kernel"));
}

TEST_F(Replaying, HeadersMacrosAndLinkedSourcesCanBeEdited) {
  capture({subject(), "headers"});
  edit("c/sum/include/own/c.h", "3", "4");
  edit("c/sum/experiment.toml", "E = 5", "E = 7");
  ASSERT_EQ(replay("headers"), 0) << err();
  EXPECT_EQ(out(), "3200.0\n");  // 3008 + 64 * 3

  capture({subject(), "linked"});
  edit("c/joined/linked-1.cl", "x * own()", "0");
  ASSERT_EQ(replay("linked"), 0) << err();
  EXPECT_EQ(out(), "6400.0\n");
}

TEST_F(Replaying, AnEditedHeaderComesBeforeTheOneInTheWorkingFolder) {
  capture({subject(), "near"});
  edit("c/step_on/include/near.h", "2", "7");
  ASSERT_EQ(WEXITSTATUS(execute(
                lab({"replay", "c", "--driver", pocl().path, "--device", "pocl"}, {subject(), "near"}))),
            0)
      << err();
  EXPECT_EQ(out(), "7.0\n");
}

TEST_F(Replaying, TheProgramsNumbersKeepTheirValuesAndTypes) {
  capture({subject(), "tiny"});
  edit("c/add/experiment.toml", "a = 1", "a = 5");
  ASSERT_EQ(replay("tiny"), 0) << err();
  EXPECT_THAT(err(), HasSubstr("the program's own values of a"));
  edit("c/add/kernel.cl", "float a", "int a");
  EXPECT_EQ(replay("tiny"), 2);
  EXPECT_THAT(err(), HasSubstr("gives a float for the argument 'a'"));
}

TEST_F(Replaying, AnEditNeverReachesTheProgramsOwnCache) {
  ASSERT_EQ(execute(lab({"capture", "-o", "c"}, {subject(), "cached"})), 0);
  const std::string original = out();
  edit("c/add/kernel.cl", "+= a", "= a");
  std::filesystem::remove(path("cached"));
  ASSERT_EQ(replay("cached"), 0) << err();
  EXPECT_EQ(out(), "64.0\n");
  execute({subject(), "cached"});
  EXPECT_EQ(out(), original);
}

TEST_F(Replaying, AnEditThatCannotBeUsedIsSaidSo) {
  capture({subject(), "tiny"});
  edit("c/add/kernel.cl", "+= a", "+= 2 * a");
  EXPECT_EQ(replay("uneven"), 1);
  EXPECT_THAT(err(), HasSubstr("built that kernel from another source"));
  edit("c/add/kernel.cl", "2 * a", "2 * b");
  EXPECT_EQ(replay("tiny"), 2);
  EXPECT_THAT(err(), HasSubstr("undeclared identifier 'b'"));
  EXPECT_EQ(out(), "");
  EXPECT_EQ(replay("tiny", {"vendors"}), 2);
}

}  // namespace
}  // namespace kl::test
