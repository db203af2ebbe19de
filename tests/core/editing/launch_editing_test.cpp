#include "core/editing/launch_editing.h"

#include <gmock/gmock.h>

#include "core/editing/baseline_stub.h"
#include "core/formats/experiment_file.h"

namespace kl {
namespace {

using Kind = KernelParameter::Kind;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string sample = R"(format = 1
source = "k.cl"
[problem]
n = { from = 16, to = 64, factor = 2 }
[buffers]
x = { type = "float4", count = "n" }
[[variants]]
kernel = "k"
global = ["n / 2", 4]
local = [8, 2]
args = { old = 1 }
)";
const TomlPath launch = {"variants", 0};

TEST(LaunchEditing, FieldsReadAndWriteAsPeopleType) {
  TomlDocument document(sample);
  EXPECT_EQ(field_text(document, {"problem", "n"}, Spelling::sweep), "16..64*2");
  EXPECT_EQ(field_text(document, launch / "global", Spelling::extents), "n / 2, 4");
  set_field(document, launch / "global", Spelling::extents, "1024x512");
  EXPECT_EQ(document.get(launch / "global"), "[1024, 512]");
  set_field(document, {"problem", "n"}, Spelling::sweep, "16..64*2");
  EXPECT_EQ(document.get({"problem", "n"}), "[16, 32, 64]");
  set_field(document, launch / "local", Spelling::extents, " ");
  EXPECT_EQ(document.kind(launch / "local"), TomlDocument::Kind::missing);
  EXPECT_THROW(set_field(document, launch / "global", Spelling::extents, "1,000"), Error);
}

TEST(LaunchEditing, ArgumentsFollowTheSignature) {
  const KernelSignature kernel{"k",
                               {{"x", Kind::global, "float4"},
                                {"n", Kind::value, "int"},
                                {"in", Kind::global, "int", 4, true},
                                {"tile", Kind::local, "float"},
                                {"scale", Kind::value, "float"}}};
  TomlDocument document(sample);
  EXPECT_THAT(argument_mismatch(document, launch, kernel).missing, ElementsAre("in", "tile", "scale"));
  EXPECT_THAT(argument_mismatch(document, launch, kernel).stale, ElementsAre("old"));
  match_arguments(document, launch, kernel);
  EXPECT_TRUE(argument_mismatch(document, launch, kernel).empty());
  EXPECT_EQ(document.get({"buffers", "in", "count"}), "(n / 2) * 4");
  EXPECT_EQ(document.get(launch / "args" / "tile" / "local_bytes"), "4 * 8 * 2");
  EXPECT_EQ(parse_experiment(document.text(), "e.toml").buffers.size(), 2);
}

TEST(LaunchEditing, ABaselineStubTakesTheBuffersAndSizes) {
  const BaselineStub stub = baseline_stub(parse_experiment(sample, "/nowhere/e.toml"));
  EXPECT_THAT(stub.source, HasSubstr("void native(float* x, long n)"));
  const Experiment with_one = parse_experiment(sample + stub.toml, "/nowhere/e.toml");
  EXPECT_EQ(with_one.baselines.at(0).args.size(), 2);
  EXPECT_EQ(baseline_stub(with_one).file, "native2.cpp");
}

}  // namespace
}  // namespace kl
