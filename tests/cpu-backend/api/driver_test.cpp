#include "tests/cpu-backend/api/driver_test.h"

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "tests/cpu-backend/temporary_folder.h"

namespace kl::test {

void ok(cl_int code) {
  if (code != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(code));
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return condition();
}

std::filesystem::path DriverTest::folder() {
  static const TemporaryFolder folder;
  return folder.path;
}

void DriverTest::SetUpTestSuite() {
  std::ofstream(folder() / "built-in.icd") << KL_BUILTIN_DRIVER << '\n';
  setenv("OCL_ICD_VENDORS", folder().c_str(), 1);
  setenv("XDG_CACHE_HOME", (folder() / "cache").c_str(), 1);
  for (const char* name : {"OCL_ICD_FILENAMES", "KERNEL_LAB_CPU_CACHE", "KERNEL_LAB_CPU_OPTIONS"})
    unsetenv(name);
}

void DriverTest::SetUp() {
  ok(clGetPlatformIDs(1, &platform, nullptr));
  ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  context = own(create(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
  queue = make_queue(CL_QUEUE_PROFILING_ENABLE);
}

void DriverTest::TearDown() {
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  // The context goes first, so every test shows that objects keep their parents alive.
  for (const auto& release : releases_) EXPECT_EQ(release(), CL_SUCCESS);
}

cl_command_queue DriverTest::make_queue(cl_command_queue_properties flags) {
  return own(create(clCreateCommandQueue, context, device, flags));
}

cl_event DriverTest::make_user_event() {
  return own(create(clCreateUserEvent, context));
}

cl_program DriverTest::make_program(const std::string& source) {
  const char* text = source.c_str();
  return own(create(clCreateProgramWithSource, context, 1, &text, nullptr));
}

cl_program DriverTest::build(const std::string& source, const std::string& options) {
  cl_program program = make_program(source);
  if (clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    throw std::runtime_error(log_of(program));
  }
  return program;
}

std::string DriverTest::log_of(cl_program program) const {
  return query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

cl_int DriverTest::launch(cl_kernel kernel, size_t items, cl_event* event) const {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, event);
}

}  // namespace kl::test
