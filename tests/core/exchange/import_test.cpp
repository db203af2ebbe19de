#include "core/exchange/import.h"

#include <gmock/gmock.h>

#include "core/experiment/expression.h"
#include "core/formats/experiment_file.h"
#include "core/plan/job.h"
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
  EXPECT_EQ(experiment.defines.at(1).name, "tile");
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

TEST_F(ImportT1, AProblemSizeAloneIsDividedByTheLocalSize) {
  file["KernelSpecification"].erase("GlobalSize");
  file["KernelSpecification"]["ProblemSize"] = {"500 * tile", 7};
  const Step launch = reload(import()).variants.at(0).steps.at(0);
  EXPECT_EQ(evaluate(launch.global.at(0), {{"block", 32}, {"tile", 2}}), 1024);
  EXPECT_EQ(evaluate(launch.global.at(1), {}), 7);
}

TEST_F(ImportT1, DefinesWhatKernelTunerDefines) {
  file["ConfigurationSpace"]["TuningParameters"].push_back(
      {{"Name", "gain"}, {"Type", "float"}, {"Values", "[2.0, 0.1, 1e-3]"}});
  const Experiment experiment = reload(import());
  const auto options = [&](double gain) {
    return build_options(experiment, experiment.variants.at(0), "",
                         {{"block", 32}, {"tile", 2}, {"gain", gain}});
  };
  EXPECT_EQ(
      options(2),
      "-Dblock=32 -Dtile=2 -Dgain=2.0 -Dblock_size_x=32 -Dgrid_size_x=15 -Dblock_size_y=1 -Dgrid_size_y=1 "
      "-Dblock_size_z=1 -Dgrid_size_z=1 -Dkernel_tuner=1");
  EXPECT_THAT(options(0.1), HasSubstr("-Dgain=0.1 "));
  EXPECT_EQ(evaluate(experiment.tuning.at(2).values.at(2), {}), 1e-3);
}

TEST_F(ImportT1, TheDefaultIsTheStartingPoint) {
  file["ConfigurationSpace"]["TuningParameters"][0]["Default"] = 64;
  const Parameter block = reload(import()).tuning.at(0);
  EXPECT_EQ(evaluate(block.values.at(0), {}), 64);
  EXPECT_EQ(evaluate(block.values.at(1), {}), 16);
}

TEST_F(ImportT1, FillValueBoundsARandomFill) {
  file["KernelSpecification"]["Arguments"][0]["FillType"] = "Random";
  file["KernelSpecification"]["Arguments"][0]["FillValue"] = 40.0;
  EXPECT_EQ(evaluate(reload(import()).buffers.at(0).fill.values.at(1), {}), 40);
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

}  // namespace
}  // namespace kl
