#include "core/exchange/import.h"

#include <gmock/gmock.h>

#include "core/experiment/expression.h"
#include "core/formats/experiment_file.h"
#include "core/support/files.h"
#include "core/support/json.h"

namespace kl {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Import : public testing::Test {
protected:
  void write(const std::string& name, std::string_view bytes) const {
    make_folder((folder.path() / name).parent_path());
    write_file_atomically(folder.path() / name, bytes);
  }
  Experiment reload(const Imported& imported) const {
    return load_experiment(write_imported(imported, folder.path() / "out"));
  }

  TemporaryFolder folder;
};

class ImportT1 : public Import {
protected:
  ImportT1() {
    write("kernels/scale.cl", "#include \"factor.h\"\nkernel void scale() {}\n");
    write("kernels/factor.h", "#define FACTOR 2\n");
  }
  Imported import() const { return import_t1(file.dump(), folder.path() / "t1.json"); }

  Json file = parse_json(R"json({
    "ConfigurationSpace": {
      "TuningParameters": [{"Name": "block", "Type": "int", "Values": "[2**i for i in range(4, 7)]"},
                           {"Name": "tile", "Type": "int", "Values": "list(range(1, 4))"}],
      "Conditions": [{"Parameters": ["block", "tile"], "Expression": "32 <= block * tile < 100"}]},
    "KernelSpecification": {
      "Language": "OpenCL", "KernelName": "scale", "KernelFile": "kernels/scale.cl", "CompilerOptions": ["-w", "-DA=1"],
      "GlobalSizeType": "CUDA", "GlobalSize": {"X": "1000 // block // tile", "Y": "1"}, "LocalSize": {"X": "block"},
      "Arguments": [{"Name": "data", "Type": "float", "MemoryType": "Vector", "Size": 1000, "FillType": "Generator", "DataSource": "i % 3"},
                    {"Type": "int32", "MemoryType": "Scalar", "FillValue": 1000},
                    {"Type": "float4", "MemoryType": "Local", "Size": "block + 1"}],
      "ReferenceArguments": [{"Name": "r", "TargetName": "data", "FillType": "Constant", "FillValue": 2, "ValidationThreshold": 0.5}]}})json");
};

TEST_F(ImportT1, CarriesOverTheSpaceTheLaunchAndTheReference) {
  const Experiment experiment = reload(import());
  EXPECT_EQ(experiment.files.size(), 1U);
  EXPECT_EQ(evaluate(experiment.tuning.at(0).values.at(2), {}), 64);
  EXPECT_EQ(experiment.defines.size(), 2U);
  EXPECT_EQ(experiment.flags.at(0).options, "-w -DA=1");
  EXPECT_EQ(evaluate(experiment.constraints.at(0), {{"block", 16}, {"tile", 1}}), 0);

  const Values values{{"block", 32}, {"tile", 3}};
  const Step& launch = experiment.variants.at(0).steps.at(0);
  EXPECT_EQ(evaluate(experiment.constraints.at(0), values), 1);
  ASSERT_EQ(launch.global.size(), 1U);
  EXPECT_EQ(evaluate(launch.global[0], values), 320);
  EXPECT_EQ(evaluate(launch.args.at(2).values.at(0), values), 16 * 33);
  EXPECT_EQ(experiment.buffers.at(0).atol, 0.5);
}

TEST_F(ImportT1, DividesTheProblemSizeAsKernelTunerDoes) {
  file["KernelSpecification"]["ProblemSize"] = {1000};
  file["KernelSpecification"]["GridDivX"] = {"block", "tile"};
  EXPECT_EQ(evaluate(reload(import()).variants.at(0).steps.at(0).global.at(0), {{"block", 32}, {"tile", 3}}),
            352);
}

TEST_F(ImportT1, NamesTheKeyOfWhatItCannotRead) {
  file["ConfigurationSpace"]["TuningParameters"][1]["Values"] = "numpy.arange(4)";
  EXPECT_THAT([&] { import(); },
              ThrowsMessage<Error>(HasSubstr("ConfigurationSpace.TuningParameters[1].Values")));
  file["KernelSpecification"]["Language"] = "CUDA";
  EXPECT_THAT([&] { import(); }, ThrowsMessage<Error>(HasSubstr("only OpenCL")));
}

TEST_F(ImportT1, AnyValueOfTheWrongTypeIsAnErrorOrHarmless) {
  const Json good = file;
  const Json leaves = good.flatten();
  int refused = 0;
  for (const auto& [pointer, value] : leaves.items()) {
    for (const Json& wrong : {Json(), Json(-1), Json("?"), Json::array(), Json::object()}) {
      (file = good)[Json::json_pointer(pointer)] = wrong;
      try {
        import();
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 80);
}

TEST_F(ImportT1, WritesOnlyIntoANewFolder) {
  write("out/notes.txt", "mine");
  EXPECT_THAT([&] { reload(import()); }, ThrowsMessage<Error>(HasSubstr("not empty")));
  Imported imported = import();
  imported.experiment.files["../above.h"] = "";
  EXPECT_THAT([&] { write_imported(imported, folder.path() / "new/inner"); },
              ThrowsMessage<Error>(HasSubstr("outside its folder")));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "new"));
}

class ImportCapture : public Import {
protected:
  ImportCapture() {
    write("kernel.cl",
          "kernel void k(global float* a, global float* b, float f, ulong u, local int* l, sampler_t s) {}");
    write("kernelName.txt", "k");
    write("enqueueNumber.txt", "12\n");
    write("buildOptions.txt", "-DN=2\n");
    write("worksizes.txt", "64 8 \n0 0 \n0 4 \n");
    for (const char* index : {"0", "1"}) {
      write(std::string("Argument") + index + ".bin", "a handle");
      write(std::string("Pre/Enqueue_0012_Kernel_k_Arg_") + index + "_Buffer_0003.bin", "12345678");
    }
    write("Post/Enqueue_0012_Kernel_k_Arg_0_Buffer_0003.bin", "abcdefgh");
    write("Argument2.bin", std::string("\0\0\xc0\x3f", 4));
    write("Argument3.bin", std::string(8, '\xff'));
    write("Local4.txt", "256");
    write("Sampler5.txt",
          "CL_SAMPLER_NORMALIZED_COORDS = CL_TRUE, CL_SAMPLER_ADDRESSING_MODE = CL_ADDRESS_MIRRORED_REPEAT, "
          "CL_SAMPLER_FILTER_MODE = CL_FILTER_LINEAR");
  }
  Imported import() const {
    return import_capture(folder.path(), [&](const Experiment&) { return signatures; });
  }

  using Kind = KernelParameter::Kind;
  std::vector<KernelSignature> signatures{{"k",
                                           {{"a", Kind::global, "float"},
                                            {"b", Kind::global, "float"},
                                            {"f", Kind::value, "float"},
                                            {"u", Kind::value, "ulong"},
                                            {"l", Kind::local, "int"},
                                            {"s", Kind::sampler}}}};
};

TEST_F(ImportCapture, KeepsEveryKindOfArgumentExactly) {
  const Experiment experiment = reload(import());
  const Step& launch = experiment.variants.at(0).steps.at(0);
  EXPECT_TRUE(launch.local.empty());
  EXPECT_EQ(launch.offset.at(1).text, "4");
  EXPECT_EQ(experiment.flags.at(0).options, "-DN=2");

  ASSERT_EQ(experiment.buffers.size(), 1U);
  EXPECT_EQ(experiment.buffers[0].shape.at(0).text, "2");
  EXPECT_EQ(read_file(folder.path() / "out" / experiment.buffers[0].expected->file), "abcdefgh");
  EXPECT_EQ(launch.args.at(1).values.at(0).text, "a");
  EXPECT_EQ(launch.args.at(2).values.at(0).text, "1.5");
  EXPECT_EQ(launch.args.at(3).values.size(), 8U);
  EXPECT_EQ(launch.args.at(4).kind, Argument::Kind::local);
  EXPECT_EQ(launch.args.at(5).sampler.addressing, "mirrored_repeat");
}

TEST_F(ImportCapture, FallsBackToBytesWhenNothingBuildsIt) {
  signatures.clear();
  const Experiment experiment = reload(import());
  EXPECT_EQ(experiment.variants.at(0).steps.at(0).args.size(), 6U);
  EXPECT_EQ(experiment.buffers.at(0).type, "uchar");
}

TEST_F(ImportCapture, SaysWhatIsWrongWithACapture) {
  write("worksizes.txt", "64 eight\n");
  EXPECT_THAT([&] { import(); }, ThrowsMessage<Error>(HasSubstr("worksizes.txt")));
  std::filesystem::remove(folder.path() / "kernel.cl");
  EXPECT_THAT([&] { import(); }, ThrowsMessage<Error>(HasSubstr("from a binary")));
}

}  // namespace
}  // namespace kl
