// Measures the overheads of the first OpenCL device that the loader finds. Each figure is printed as a line
// of a name, a tab and a number; compare.sh sets them side by side.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <source_location>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr const char* counter_source = "kernel void run(global int* p) { p[get_global_id(0)] += STEP; }";
constexpr std::size_t tiny_items = 64;

void check(cl_int code, std::source_location place = std::source_location::current()) {
  if (code == CL_SUCCESS) return;
  throw std::runtime_error("OpenCL error " + std::to_string(code) + " at line " +
                           std::to_string(place.line()));
}

template <class Create, class... Args>
auto create(Create function, Args... args) {
  cl_int code = CL_SUCCESS;
  auto object = function(args..., &code);
  check(code);
  return object;
}

template <class Work>
double seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work>
double median_seconds(std::size_t count, const Work& work) {
  std::vector<double> samples(count);
  for (double& sample : samples) sample = work();
  std::ranges::sort(samples);
  return samples[count / 2];
}

void print(const char* name, double value) {
  std::printf("%s\t%.4g\n", name, value);
}

/// Its objects last until the process ends.
struct Session {
  Session() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue = create(clCreateCommandQueue, context, device, 0);
  }

  cl_mem zeroed_buffer(std::size_t words) const {
    std::vector<cl_int> zeros(words);
    return create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, words * sizeof(cl_int), zeros.data());
  }

  /// The kernel `run`, with `buffers` as its first arguments.
  cl_kernel build(const char* source, const std::string& options, const std::vector<cl_mem>& buffers) const {
    cl_program program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
    check(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr));
    cl_kernel kernel = create(clCreateKernel, program, "run");
    check(clReleaseProgram(program));
    for (cl_uint i = 0; i < buffers.size(); ++i)
      check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    return kernel;
  }

  void launch(cl_kernel kernel, std::size_t items, std::size_t group = tiny_items) const {
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr));
  }

  void finish() const { check(clFinish(queue)); }

  cl_int first_word(cl_mem buffer) const {
    cl_int word = 0;
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, nullptr, nullptr));
    return word;
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

void measure_launches() {
  constexpr std::size_t large_items = 1 << 22;
  constexpr int chain = 20'000;
  const Session session;
  cl_mem counters = session.zeroed_buffer(large_items);
  cl_kernel kernel = session.build(counter_source, "-DSTEP=1", {counters});
  int launches = 0;
  const auto timed = [&](int count, std::size_t items) {
    launches += count;
    return seconds([&] {
      for (int i = 0; i < count; ++i) session.launch(kernel, items);
      session.finish();
    });
  };

  print("enqueue to finish, 1 group (us)", 1e6 * median_seconds(5001, [&] { return timed(1, tiny_items); }));
  print("enqueue to finish, 16 groups (us)",
        1e6 * median_seconds(5001, [&] { return timed(1, 16 * tiny_items); }));
  print("the same after 5 ms idle (us)", 1e6 * median_seconds(41, [&] {
                                           std::this_thread::sleep_for(5ms);
                                           return timed(1, 16 * tiny_items);
                                         }));
  print("dependent kernels (1000/s)",
        chain / median_seconds(3, [&] { return timed(chain, tiny_items); }) / 1e3);

  timed(3, large_items);
  std::this_thread::sleep_for(5ms);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(200ms);
  print("CPU time from 5 to 205 ms idle (ms)",
        1e3 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
  if (session.first_word(counters) != launches) throw std::runtime_error("the kernels miscounted");
}

/// The file's kernel `run` takes an output, an input and their length.
void measure_first_result(const char* path) {
  constexpr cl_int items = 1 << 14;
  std::ostringstream source;
  if (!(source << std::ifstream(path).rdbuf())) throw std::runtime_error(std::string("cannot read ") + path);
  double from_source = 0;
  const double from_start = seconds([&] {
    const Session session;
    cl_mem output = session.zeroed_buffer(items);
    cl_mem input = session.zeroed_buffer(items);
    from_source = seconds([&] {
      cl_kernel kernel = session.build(source.str().c_str(), "", {output, input});
      check(clSetKernelArg(kernel, 2, sizeof items, &items));
      session.launch(kernel, items);
      session.first_word(output);
    });
  });
  print("source to first result (ms)", 1e3 * from_source);
  print("with loading the driver (ms)", 1e3 * from_start);
}

double resident_megabytes() {
  double total = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * getpagesize() / (1 << 20);
}

void measure_memory(int builds) {
  const Session session;
  cl_mem counters = session.zeroed_buffer(tiny_items);
  for (int build = 1; build <= builds; ++build) {
    cl_kernel kernel = session.build(counter_source, "-DSTEP=" + std::to_string(build), {counters});
    for (int launch = 0; launch < 1000; ++launch) session.launch(kernel, tiny_items);
    session.finish();
    check(clReleaseKernel(kernel));
    if (build == builds / 10) print("resident after a tenth (MiB)", resident_megabytes());
  }
  print("resident at the end (MiB)", resident_megabytes());
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "launches" && argc == 2) {
    measure_launches();
  } else if (mode == "first-result" && argc == 3) {
    measure_first_result(argv[2]);
  } else if (mode == "memory" && argc == 3) {
    measure_memory(std::stoi(argv[2]));
  } else {
    std::fputs("usage: kl-runtime-benchmark launches | first-result KERNEL.cl | memory BUILDS\n", stderr);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "kl-runtime-benchmark: %s\n", error.what());
  return 1;
}
