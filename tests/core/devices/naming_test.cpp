#include "core/support/paths.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

using Naming = Sandbox;

TEST_F(Naming, AnAmdDeviceIsCalledByItsBoard) {
  EXPECT_EQ(Lab({.drivers = {faulty("radeon", "clGetDeviceInfo amd 0")}}).discover().find("radeon")->name,
            "Radeon RX 7900 XTX (gfx1100)");
}

TEST_F(Naming, A32BitLibraryOfTheSameNameIsPassedOver) {
  DriverSetting driver = faulty("both", "none none 0");
  write("prefix/lib/libboth.so", std::string("\177ELF\1\1\1", 7) + std::string(200, '\0'));
  write("prefix/lib64/libboth.so", read_file(driver.path));
  driver.path = write("prefix/etc/OpenCL/vendors/both.icd", "libboth.so\n");
  const Inventory inventory = Lab({.drivers = {driver}}).discover();
  ASSERT_NE(inventory.find("both"), nullptr);
  EXPECT_THAT(inventory.find("both")->driver, HasSubstr("lib64"));
}

}  // namespace
}  // namespace kl::test
