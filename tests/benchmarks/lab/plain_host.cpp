// kl-plain-host PLATFORM KERNELS_FOLDER EXPERIMENT N: the median kernel time, in nanoseconds, that a minimal
// OpenCL program sees for the first variant of saxpy, nbody or matmul. It shares no code with the lab.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <fstream>
#include <iostream>
#include <random>

namespace {

cl::Device find_device(const std::string& wanted) {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    if (platform.getInfo<CL_PLATFORM_NAME>().find(wanted) == std::string::npos) continue;
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    return devices.at(0);
  }
  throw std::runtime_error("no platform is called " + wanted);
}

cl::Buffer random_floats(const cl::Context& context, std::size_t count) {
  std::vector<float> numbers(count);
  std::minstd_rand random(count);
  for (float& number : numbers) number = std::uniform_real_distribution(0.1F, 1.0F)(random);
  return {context, CL_MEM_COPY_HOST_PTR, count * sizeof(float), numbers.data()};
}

template <class... Arguments>
cl_ulong median_time(const cl::Program& program, const char* name, const cl::EnqueueArgs& launch,
                     const Arguments&... arguments) {
  cl::KernelFunctor<Arguments...> kernel(program, name);
  std::vector<cl_ulong> times;
  for (int i = 0; i < 201; ++i) {
    const cl::Event event = kernel(launch, arguments...);
    event.wait();
    times.push_back(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                    event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("usage: kl-plain-host PLATFORM KERNELS_FOLDER EXPERIMENT N");
  const std::string name = argv[3];
  const int n = std::stoi(argv[4]);
  const cl::Context context(find_device(argv[1]));
  cl::CommandQueue queue(context, CL_QUEUE_PROFILING_ENABLE);
  std::ifstream source(argv[2] + ("/" + name + "/" + name + ".cl"));
  const cl::Program program(context, std::string(std::istreambuf_iterator<char>(source), {}));
  program.build("-DTILE=16");

  const std::size_t size = n;
  const auto floats = [&](std::size_t count) { return random_floats(context, count); };
  if (name == "saxpy") {
    std::cout << median_time(program, "saxpy", {queue, cl::NDRange(size)}, 2.5F, floats(size), floats(size),
                             n);
  } else if (name == "nbody") {
    std::cout << median_time(program, "nbody_plain", {queue, cl::NDRange(size), cl::NDRange(128)},
                             floats(4 * size), floats(4 * size), n);
  } else {
    std::cout << median_time(program, "matmul_naive", {queue, cl::NDRange(size, size), cl::NDRange(16, 16)},
                             floats(size * size), floats(size * size), floats(size * size), n);
  }
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << "kl-plain-host: " << error.what() << '\n';
  return 1;
}
