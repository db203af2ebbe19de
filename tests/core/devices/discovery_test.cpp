#include "core/devices/device_ids.h"
#include "core/formats/settings_file.h"
#include "core/support/paths.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

using Discovery = Sandbox;

TEST_F(Discovery, TheBuiltInDeviceNeedsNoInstalledDriver) {
  const Inventory inventory = Lab().discover();
  ASSERT_EQ(inventory.devices.size(), 1U);
  EXPECT_EQ(inventory.devices[0].id, "builtin");
  EXPECT_EQ(inventory.devices[0].properties.at("CL_DEVICE_ADDRESS_BITS"), "64");
  EXPECT_GT(inventory.machines.at(0).cpu_threads, 0);
}

TEST_F(Discovery, BrokenIcdFilesAreListedWithTheirReasons) {
  write("OCL_ICD_VENDORS/a.icd", "");
  write("OCL_ICD_VENDORS/b.icd", "/no/such/library.so\n");
  write("OCL_ICD_VENDORS/c.icd", "libm.so.6\n");
  write("OCL_ICD_VENDORS/d.icd", "\xEF\xBB\xBF" + builtin_driver_path().string() + "\r\n");
  const Inventory inventory = Lab().discover();
  EXPECT_EQ(inventory.devices.size(), 1U);
  ASSERT_EQ(inventory.problems.size(), 3U);
  EXPECT_THAT(inventory.problems[0].reason, HasSubstr("empty"));
  EXPECT_THAT(inventory.problems[1].reason, HasSubstr("No such file"));
  EXPECT_THAT(inventory.problems[2].reason, HasSubstr("not an OpenCL driver"));
}

TEST_F(Discovery, ADriverNamedOnlyInOclIcdFilenamesIsFoundAndGetsItsVariables) {
  const std::string library = read_file(pocl().path);
  ::setenv("OCL_ICD_FILENAMES", library.substr(0, library.find('\n')).c_str(), 1);
  EXPECT_NE(Lab().discover().find("pocl"), nullptr);
  DriverSetting two = pocl();
  two.environment["POCL_DEVICES"] = "pthread basic";
  const Inventory inventory = Lab({.drivers = {two}}).discover();
  EXPECT_EQ(inventory.devices.size(), 3U);
  EXPECT_NE(inventory.find("pocl.2"), nullptr);
}

TEST_F(Discovery, ALibraryGivenByNameAndByPathIsOneDriver) {
  ::setenv("OCL_ICD_FILENAMES", builtin_driver_path().filename().c_str(), 1);
  const DriverSetting findable{.path = builtin_driver_path().filename()};
  const char* usual = std::getenv("LD_LIBRARY_PATH");
  const std::string search = usual != nullptr ? usual : "";
  ::setenv("LD_LIBRARY_PATH", (builtin_driver_path().parent_path().string() + ":" + search).c_str(), 1);
  const Inventory inventory = Lab({.drivers = {findable}}).discover();
  ::setenv("LD_LIBRARY_PATH", search.c_str(), 1);
  EXPECT_EQ(inventory.devices.size(), 1U);
  EXPECT_THAT(inventory.problems, IsEmpty());
}

TEST(DeviceIds, TellTwoDriversOfOnePlatformApartWithoutTheirVersions) {
  const Device pocl{.platform = "Portable Computing Language", .driver_version = "9"};
  protocol::Survey survey{
      .drivers = {{.source = "/etc/OpenCL/vendors/pocl.icd", .installed = true, .devices = {pocl}},
                  {.source = "/opt/nightly/etc/OpenCL/vendors/pocl.icd", .devices = {pocl}},
                  {.source = "libnvidia-opencl.so.1",
                   .devices = {{.platform = "NVIDIA CUDA"}, {.platform = "NVIDIA CUDA"}}}}};
  assign_ids(survey, "@far");
  EXPECT_EQ(survey.drivers[0].devices[0].id, "pocl@far");
  EXPECT_EQ(survey.drivers[1].devices[0].id, "pocl-nightly@far");
  EXPECT_EQ(survey.drivers[2].devices[1].id, "nvidia.2@far");
}

TEST_F(Discovery, SettingsSurviveSavingAndRefuseMistakes) {
  EXPECT_EQ(load_settings(), Settings{});
  const Settings settings{{{"/a \"b\".icd", "x", {{"POCL_DEVICES", "cpu"}}}},
                          {{"gpu", Launcher::slurm, {"-p", "a"}, "/w"}},
                          {"icpx"},
                          {{"nvidia@gpu", 1.5}},
                          2.5,
                          1 << 20};
  save_settings(settings);
  EXPECT_EQ(load_settings(), settings);
  EXPECT_THAT(error_of([&] { load_settings(write("s.toml", "format = 1\ntimeuot = 3")); }),
              HasSubstr("s.toml:2:11: timeuot: unknown key 'timeuot'; did you mean 'timeout'?"));
  EXPECT_THAT(error_of([&] { load_settings(write("s.toml", "format = 2\nnew = 3")); }),
              HasSubstr("format 2 is newer"));
}

}  // namespace
}  // namespace kl::test
