// An ordinary OpenCL program to capture. Usage: kl-subject SCENARIO [NUMBER]
// It prints a sum of each result, so that a test can tell whether the layer changed any.

#include <CL/cl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <numeric>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

using Sizes = std::vector<size_t>;

cl_device_id device;
cl_context context;
cl_command_queue queue;
size_t number;

void check(cl_int code, int line) {
  if (code == CL_SUCCESS) return;
  std::fprintf(stderr, "error %d at line %d\n", code, line);
  std::exit(70);
}
#define CHECK(call) check(call, __LINE__)

cl_command_queue make_queue(cl_command_queue_properties flags) {
  const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PROPERTIES, flags, 0};
  return clCreateCommandQueueWithProperties(context, device, properties.data(), nullptr);
}

void open_device() {
  cl_platform_id platform = nullptr;
  CHECK(clGetPlatformIDs(1, &platform, nullptr));
  CHECK(clGetDeviceIDs(platform, std::getenv("SUBJECT_WANTS_GPU") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL,
                       1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = make_queue(0);
}

cl_program from_source(const std::string& source) {
  const char* text = source.c_str();
  return clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
}

cl_program build(const std::string& source, const std::string& options = "") {
  cl_program program = from_source(source);
  CHECK(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr));
  return program;
}

struct SizeOnly {
  size_t bytes;
};
struct Shared {
  const void* pointer;
};

cl_int set(cl_kernel kernel, cl_uint i, SizeOnly size) {
  return clSetKernelArg(kernel, i, size.bytes, nullptr);
}
cl_int set(cl_kernel kernel, cl_uint i, Shared shared) {
  return clSetKernelArgSVMPointer(kernel, i, shared.pointer);
}
template <class Value>
cl_int set(cl_kernel kernel, cl_uint i, Value value) {
  return clSetKernelArg(kernel, i, sizeof(Value), &value);  // NOLINT(bugprone-sizeof-expression)
}

template <class... Arguments>
cl_kernel kernel_of(cl_program program, const char* name, Arguments... arguments) {
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  cl_uint i = 0;
  (CHECK(set(kernel, i++, arguments)), ...);
  return kernel;
}

void launch(cl_kernel kernel, const Sizes& global, const Sizes& local = {}, const Sizes& offset = {}) {
  CHECK(clEnqueueNDRangeKernel(queue, kernel, global.size(), offset.empty() ? nullptr : offset.data(),
                               global.data(), local.empty() ? nullptr : local.data(), 0, nullptr, nullptr));
}

std::vector<float> counting(size_t count, float start = 1) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), start);
  return values;
}

cl_mem floats(size_t count, float start = 1, cl_mem_flags flags = 0) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | flags, count * sizeof(float),
                        counting(count, start).data(), nullptr);
}

cl_mem part(cl_mem whole, size_t first, size_t count) {
  const cl_buffer_region region{first * sizeof(float), count * sizeof(float)};
  return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
}

void print(cl_mem buffer, size_t count) {
  std::vector<float> values(count);
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(float), values.data(), 0, nullptr,
                            nullptr));
  std::printf("%.1f\n", std::accumulate(values.begin(), values.end(), 0.0));
}

constexpr const char* add_source = "kernel void add(global float* y, float a) { y[get_global_id(0)] += a; }";

void arguments() {
  struct Scale {
    cl_char tag;
    cl_float factor;
    cl_long big;
  };
  const char* source = R"(
    typedef struct { char tag; float factor; long big; } scale_t;
    kernel void mixed(global float* y, global float* same, global float* inner, global const float* host,
                      constant float* hidden, global float* none, global float* nothing, local float* room,
                      scale_t scale, float zero, global scale_t* scales, global uchar* bytes, int2 pair) {
      const size_t i = get_global_id(0), l = get_local_id(0);
      room[l] = host[i] + hidden[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      y[i] = room[15 - l] * scale.factor + (none == 0) + (nothing == 0) + signbit(zero) + (scale.big & 7) + pair.y;
      inner[i] = same[i] + 1;
      scales[i].factor = y[i];
      ((global float*)bytes)[i] = sqrt(host[i]);
    })";
  cl_mem whole = floats(4096);
  cl_mem y = part(whole, 1024, 2048);
  std::vector<float> host = counting(128, 5);
  cl_mem in_place =
      clCreateBuffer(context, CL_MEM_USE_HOST_PTR, host.size() * sizeof(float), host.data(), nullptr);
  launch(kernel_of(build(source), "mixed", y, y, part(whole, 2048, 2048), in_place,
                   floats(128, 9, CL_MEM_HOST_NO_ACCESS), cl_mem{}, SizeOnly{sizeof(cl_mem)}, SizeOnly{64},
                   Scale{1, 0.1F, (1LL << 60) + 5}, -0.0F, floats(512), floats(128), cl_int2{{3, -4}}),
         {64}, {16}, {32});
  print(y, 2048);
}

void headers() {
  const std::string here = std::filesystem::current_path();
  std::filesystem::create_directories("own/deep");
  std::ofstream("own/a.h") << "#include \"deep/b.h\"\n";
  std::ofstream("own/deep/b.h") << "#define B 2\n";
  std::ofstream("own/c.h") << "#define C 3\n";
  std::ofstream("own/d.h") << "#define D 4\n";
  std::ofstream("own/private.txt") << "no build reads this\n";
  cl_mem y = floats(64);
  launch(kernel_of(build("#define TEXT(x) #x\n#define PATH(x) TEXT(x)\n#include \"a.h\"\n#include "
                         "PATH(FOLDER/c.h)\n#include \"" +
                             here +
                             "/own/d.h\"\nkernel void sum(global float* y) { y[get_global_id(0)] += B + C + "
                             "D + E + F; }",
                         "-I own -D FOLDER=" + here + "/own -D E=5 -DF=0.5f"),
                   "sum", y),
         {64});
  print(y, 64);
}

/// Builds one source twice, with a header that it writes into a folder of its own, rewrites and deletes.
void generated() {
  const std::string folder = "made-" + std::to_string(::getpid());
  std::filesystem::create_directory(folder);
  cl_mem y = floats(64);
  for (const int step : {2, 3}) {
    std::ofstream(folder + "/step.h") << "#define STEP " << step << "\n";
    launch(kernel_of(
               build("#include <step.h>\nkernel void climb(global float* y) { y[get_global_id(0)] += STEP; }",
                     "-I" + folder),
               "climb", y),
           {64});
  }
  std::filesystem::remove_all(folder);
  print(y, 64);
}

void images() {
  const auto image = [](cl_mem_object_type type, size_t width, size_t height, size_t depth, size_t layers,
                        cl_mem buffer = nullptr) {
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    cl_image_desc description{type, width, height, depth, layers};
    description.buffer = buffer;
    return clCreateImage(context, buffer ? 0 : CL_MEM_COPY_HOST_PTR, &format, &description,
                         buffer ? nullptr : counting(1024).data(), nullptr);
  };
  const char* source = R"(
    kernel void blend(read_only image1d_t a, read_only image2d_t b, read_only image3d_t c, read_only image1d_array_t d,
                      read_only image2d_array_t e, read_only image1d_buffer_t f, sampler_t s, write_only image2d_t out) {
      const int x = get_global_id(0), y = get_global_id(1);
      write_imagef(out, (int2)(x, y), read_imagef(a, x) + read_imagef(b, s, (float2)(x + 8.5f, y + 0.5f) / 8) +
                   read_imagef(c, (int4)(x, y, 1, 0)) + read_imagef(d, (int2)(x, 2)) + read_imagef(e, (int4)(x, y, 1, 0)) + read_imagef(f, x));
    })";
  const std::array<cl_sampler_properties, 3> repeat{CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT, 0};
  cl_mem out = image(CL_MEM_OBJECT_IMAGE2D, 8, 8, 0, 0);
  launch(kernel_of(build(source), "blend", image(CL_MEM_OBJECT_IMAGE1D, 8, 0, 0, 0),
                   image(CL_MEM_OBJECT_IMAGE2D, 8, 8, 0, 0), image(CL_MEM_OBJECT_IMAGE3D, 8, 8, 2, 0),
                   image(CL_MEM_OBJECT_IMAGE1D_ARRAY, 8, 0, 0, 3),
                   image(CL_MEM_OBJECT_IMAGE2D_ARRAY, 8, 8, 0, 2),
                   image(CL_MEM_OBJECT_IMAGE1D_BUFFER, 8, 0, 0, 0, floats(32)),
                   clCreateSamplerWithProperties(context, repeat.data(), nullptr), out),
         {8, 8});
  cl_mem copy = floats(256);
  CHECK(clEnqueueCopyImageToBuffer(queue, out, copy, Sizes(3).data(), Sizes{8, 8, 1}.data(), 0, 0, nullptr,
                                   nullptr));
  print(copy, 256);
}

void shared_memory() {
  const auto shared = [](const void* bytes, size_t size) {
    void* start = clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, start, bytes, size, 0, nullptr, nullptr));
    return start;
  };
  cl_program program = build(R"(
    kernel void inside(global float* y) { y[get_global_id(0)] *= 3; }
    kernel void follow(global ulong* rows, global float* y) {
      const size_t i = get_global_id(0);
      y[i] = *(global float*)rows[i];
      rows[i] += 4;
    })");
  auto* values = static_cast<float*>(shared(counting(100).data(), 100 * sizeof(float)));
  launch(kernel_of(program, "inside", Shared{values + 5}), {64});
  std::array<float*, 4> rows{values + 9, values, values + 50, values + 7};
  cl_mem y = floats(4);
  cl_kernel follow = kernel_of(program, "follow", Shared{shared(rows.data(), sizeof rows)}, y);
  clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), &values);
  launch(follow, {4});
  print(y, 4);
}

void linked() {
  cl_program header = from_source("float scaled(float x);");
  const char* name = "library/scaled.h";
  // Both have a function `own` and a macro K, so their texts cannot simply be joined.
  const std::array objects{from_source("#include \"library/scaled.h\"\nstatic float own(void) { return K; "
                                       "}\nfloat scaled(float x) { return x * own(); }"),
                           from_source("#include \"library/scaled.h\"\nstatic float own(void) { return K; }\n"
                                       "kernel void joined(global float* y) { y[get_global_id(0)] = "
                                       "scaled(y[get_global_id(0)]) + own(); }")};
  CHECK(clCompileProgram(objects[0], 0, nullptr, "-DK=3", 1, &header, &name, nullptr, nullptr));
  CHECK(clCompileProgram(objects[1], 0, nullptr, "-DK=100", 1, &header, &name, nullptr, nullptr));
  cl_mem y = floats(64);
  launch(kernel_of(clLinkProgram(context, 0, nullptr, "", 2, objects.data(), nullptr, nullptr, nullptr),
                   "joined", y),
         {64});
  print(y, 64);
}

void fixed_point() {
  const char* source = R"(
    kernel void fixed(global const float* x, global ulong* sums, global int* indices) {
      const size_t i = get_global_id(0);
      sums[i] = (long)(sin(x[i] / 50 - 0.5f) * 0x100000000);
      indices[i] = 3 * i;
    })";
  cl_mem indices = floats(64);
  launch(kernel_of(build(source), "fixed", floats(64, 0.3F),
                   clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 512, std::vector<char>(512).data(), nullptr),
                   indices),
         {64});
  print(indices, 64);
}

/// The launches wait for an event that the program sets only after it has enqueued them.
void gated() {
  cl_command_queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  if (unordered == nullptr) unordered = make_queue(0);
  cl_mem y = floats(64);
  cl_program program =
      build(std::string(add_source) + "kernel void twice(global float* y) { y[get_global_id(0)] *= 2; }");
  std::array<cl_event, 3> events{clCreateUserEvent(context, nullptr)};
  const size_t global = 64;
  CHECK(clEnqueueNDRangeKernel(unordered, kernel_of(program, "add", y, 1.0F), 1, nullptr, &global, nullptr, 1,
                               &events[0], &events[1]));
  CHECK(clEnqueueNDRangeKernel(queue, kernel_of(program, "twice", y), 1, nullptr, &global, nullptr, 1,
                               &events[1], &events[2]));
  CHECK(clSetUserEventStatus(events[0], CL_COMPLETE));
  CHECK(clFlush(unordered));
  print(y, 64);
  cl_command_type type = 0;
  cl_command_queue_properties flags = 0;
  cl_ulong time = 0;
  CHECK(clGetEventInfo(events[1], CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr));
  CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr));
  std::printf("%x %lx %d\n", type, flags,
              clGetEventProfilingInfo(events[2], CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr));
}

void threads() {
  cl_program program = build(add_source);
  std::vector<cl_mem> buffers{floats(64), floats(64), floats(64), floats(64)};
  std::vector<std::jthread> team;
  team.reserve(buffers.size());
  for (cl_mem y : buffers) {
    team.emplace_back([=] {
      for (int i = 0; i < 250; ++i) launch(kernel_of(program, "add", y, 1.0F), {64});
    });
  }
  team.clear();
  for (cl_mem y : buffers) print(y, 64);
}

std::string contents_of(const char* name) {
  std::ostringstream file;
  file << std::ifstream(name, std::ios::binary).rdbuf();
  return file.str();
}

/// Of the file "add.spv", with its constants 7 and 8 set. With NUMBER 0, through the extension and as it is.
void from_module() {
  const std::string module = contents_of("add.spv");
  cl_platform_id platform = nullptr;
  CHECK(clGetPlatformIDs(1, &platform, nullptr));
  const auto create =
      number != 0 ? clCreateProgramWithIL
                  : reinterpret_cast<decltype(&clCreateProgramWithIL)>(
                        clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR"));
  cl_program program = create(context, module.data(), module.size(), nullptr);
  const cl_float step = 5;
  const cl_uchar uses_step = 1;
  if (number != 0) {
    CHECK(clSetProgramSpecializationConstant(program, 7, sizeof step, &step));
    CHECK(clSetProgramSpecializationConstant(program, 8, sizeof uses_step, &uses_step));
  }
  CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_mem y = floats(1);
  launch(kernel_of(program, "add", y, 2.0F), {1});
  print(y, 1);
}

/// Keeps its binary in the file "cached".
void cached() {
  if (!std::filesystem::exists("cached")) {
    cl_program program = build(add_source);
    size_t size = 0;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::string binary(size, '\0');
    char* start = binary.data();
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
    std::ofstream("cached", std::ios::binary) << binary;
  }
  const std::string binary = contents_of("cached");
  const size_t size = binary.size();
  const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, nullptr);
  CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_mem y = floats(64);
  launch(kernel_of(program, "add", y, 1.0F), {64});
  print(y, 64);
}

/// NUMBER launches of next to nothing.
void near_header() {
  std::ofstream("near.h") << "#define STEP 2\n";
  cl_mem y = floats(1, 0);
  launch(kernel_of(build("#include \"near.h\"\nkernel void step_on(global float* y) { *y += STEP; }", "-I."),
                   "step_on", y),
         {1});
  print(y, 1);
}

/// As a server that tidies up does.
void closes_descriptors() {
  cl_mem y = floats(1, 0);
  cl_kernel kernel = kernel_of(build(add_source), "add", y, 1.0F);
  ::close_range(3, ~0U, 0);
  std::ofstream own("own.txt");
  launch(kernel, {1});
  print(y, 1);
}

void tiny() {
  cl_mem y = floats(1, 0);
  cl_kernel kernel = kernel_of(build(add_source), "add", y, 1.0F);
  for (size_t i = 0; i < number; ++i) launch(kernel, {1});
  print(y, 1);
}

/// For the benchmark: launches of NUMBER rounds each, for a quarter of a second after some to warm up.
void steady() {
  cl_mem y = floats(64);
  cl_kernel kernel =
      kernel_of(build("kernel void spin(global float* y, int n) { float x = y[get_global_id(0)];"
                      "  while (n--) x = x * 0.5f + 1; y[get_global_id(0)] = x; }"),
                "spin", y, cl_int{});
  const auto launch_some = [&] {
    for (int i = 0; i < 100; ++i) {
      CHECK(set(kernel, 1, static_cast<cl_int>(number)));
      launch(kernel, {64});
    }
    CHECK(clFinish(queue));
    return 100;
  };
  for (int i = 0; i < 3; ++i) launch_some();
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  int launches = 0;
  while (elapsed() < 0.25) launches += launch_some();
  std::fprintf(stderr, "%.1f ns a launch\n", elapsed() * 1e9 / launches);
}

/// A light kernel, then a heavy one whose first launch is a small trial. Each has 256 KiB of data.
void uneven() {
  constexpr size_t count = 65536;
  cl_program program = build(std::string(add_source) + R"(
    kernel void heavy(global float* y, local float* room) {
      float x = room[get_local_id(0)] = y[get_global_id(0)];
      for (int i = 0; i < ROUNDS; ++i) x = x * 0.5f + 1;
      y[get_global_id(0)] = x + get_local_size(0);
    })",
                             "-DROUNDS=2000");
  launch(kernel_of(program, "add", floats(count, 7), 1.0F), {64});
  cl_mem y = floats(count);
  for (const size_t global : {size_t{64}, count, count / 2})
    launch(kernel_of(program, "heavy", y, SizeOnly{256}), {global}, {64});
  print(y, count);
}

void crash() {
  tiny();
  std::fflush(stdout);
  launch(kernel_of(build("kernel void wild(global float* y, long far) { y[far] = 1; }"), "wild", floats(64),
                   cl_long{1} << 45),
         {1});
  clFinish(queue);
}

/// Makes the file "waiting", and waits for a signal.
void wait_for_signal() {
  tiny();
  std::ofstream("waiting").flush();
  ::pause();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> scenarios{{"arguments", arguments},
                                                               {"headers", headers},
                                                               {"generated", generated},
                                                               {"images", images},
                                                               {"shared", shared_memory},
                                                               {"linked", linked},
                                                               {"fixed", fixed_point},
                                                               {"gated", gated},
                                                               {"threads", threads},
                                                               {"cached", cached},
                                                               {"module", from_module},
                                                               {"tiny", tiny},
                                                               {"steady", steady},
                                                               {"uneven", uneven},
                                                               {"crash", crash},
                                                               {"wait", wait_for_signal},
                                                               {"forked", tiny},
                                                               {"near", near_header},
                                                               {"closes", closes_descriptors}};
  if (argc < 2 || !scenarios.contains(argv[1])) return 64;
  number = argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 3;
  // The loader has taken the layer in before the fork.
  cl_uint platforms = 0;
  const bool forks =
      std::string(argv[1]) == "forked" && clGetPlatformIDs(0, nullptr, &platforms) == CL_SUCCESS;
  if (forks && ::fork() != 0) ::wait(nullptr);
  open_device();
  scenarios.find(argv[1])->second();
  return 0;
}
