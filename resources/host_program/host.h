// A thin layer over the OpenCL 1.2 API, for main.cpp. Any failing call ends the program and names itself.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#ifndef DATA_FOLDER
#define DATA_FOLDER "."
#endif

inline void check(cl_int error, const char* call) {
  if (error == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with error %d\n", call, error);
  std::exit(1);
}

inline std::string read_file(const std::string& name) {
  std::ifstream file(DATA_FOLDER "/" + name, std::ios::binary);
  if (!file) {
    std::fprintf(stderr, "cannot read %s/%s\n", DATA_FOLDER, name.c_str());
    std::exit(2);
  }
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class Query, class... Arguments>
std::string info(Query query, Arguments... arguments) {
  size_t size = 0;
  query(arguments..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(arguments..., size, text.data(), nullptr);
  return text.c_str();
}

// The first device whose "platform: device" name holds `wanted`.
inline cl_device_id find_device(const std::string& wanted) {
  cl_platform_id platforms[32];
  cl_uint platform_count = 0;
  check(clGetPlatformIDs(32, platforms, &platform_count), "clGetPlatformIDs");
  std::string others;
  for (cl_uint p = 0; p < std::min(platform_count, 32U); ++p) {
    cl_device_id devices[32];
    cl_uint count = 0;
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 32, devices, &count);
    for (cl_uint d = 0; d < std::min(count, 32U); ++d) {
      const std::string name = info(clGetPlatformInfo, platforms[p], CL_PLATFORM_NAME) + ": " +
                               info(clGetDeviceInfo, devices[d], CL_DEVICE_NAME);
      if (name.find(wanted) != std::string::npos) {
        std::printf("%s, driver %s\n", name.c_str(),
                    info(clGetDeviceInfo, devices[d], CL_DRIVER_VERSION).c_str());
        return devices[d];
      }
      others += "  " + name + "\n";
    }
  }
  std::fprintf(stderr, "No device matches \"%s\". Give a part of one of these names as the argument:\n%s",
               wanted.c_str(), others.c_str());
  std::exit(2);
}

struct Memory {
  cl_mem handle;
  std::string initial;
  std::vector<size_t> region;  // Three extents for an image, and none for a buffer.
};

struct Source {
  std::string text;
  const char* options;
};

struct Local {
  size_t bytes;
};

using Bytes = std::vector<unsigned char>;
using Sizes = std::vector<size_t>;

// One number in an element.
struct Part {
  size_t offset;
  char kind;  // 'h', 'f' or 'd' for a half, float or double; otherwise an integer's size, '1' to '8'.
  double rtol;
  double atol;
};

class Host {
public:
  Host(cl_device_id device, cl_uint compute_units) : device_(device) {
    if (compute_units > 0) {
      const cl_device_partition_property part[] = {CL_DEVICE_PARTITION_BY_COUNTS, compute_units,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
      check(clCreateSubDevices(device, part, 1, &device_, nullptr), "clCreateSubDevices");
    }
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &error_);
    check(error_, "clCreateContext");
    queue_ = clCreateCommandQueue(context_, device_, CL_QUEUE_PROFILING_ENABLE, &error_);
    check(error_, "clCreateCommandQueue");
  }

  // Several sources are compiled one by one and linked. The options' -I folders are relative to `headers`.
  void build(const std::vector<Source>& sources, const std::string& headers) {
    const std::filesystem::path start = std::filesystem::current_path();
    std::filesystem::current_path(DATA_FOLDER "/" + headers);
    std::vector<cl_program> objects;
    for (const Source& source : sources) {
      const char* text = source.text.c_str();
      program_ = objects.emplace_back(clCreateProgramWithSource(context_, 1, &text, nullptr, &error_));
      check(error_, "clCreateProgramWithSource");
      if (sources.size() == 1) {
        check_build(clBuildProgram(program_, 1, &device_, source.options, nullptr, nullptr),
                    "clBuildProgram");
      } else {
        check_build(
            clCompileProgram(program_, 1, &device_, source.options, 0, nullptr, nullptr, nullptr, nullptr),
            "clCompileProgram");
      }
    }
    std::filesystem::current_path(start);
    if (sources.size() == 1) return;
    program_ =
        clLinkProgram(context_, 1, &device_, "", objects.size(), objects.data(), nullptr, nullptr, &error_);
    check_build(error_, "clLinkProgram");
  }

  // The buffer from `offset` on.
  cl_mem part(const Memory& memory, size_t offset) {
    const cl_buffer_region region{offset, memory.initial.size() - offset};
    cl_mem handle = clCreateSubBuffer(memory.handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error_);
    check(error_, "clCreateSubBuffer");
    return handle;
  }

  Memory buffer(std::string bytes) {
    cl_mem handle = clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes.size(), nullptr, &error_);
    check(error_, "clCreateBuffer");
    return upload({handle, std::move(bytes), {}});
  }

  Memory image(std::string bytes, cl_mem_object_type type, cl_image_format format, Sizes shape) {
    cl_image_desc description{};
    description.image_type = type;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
      description.image_array_size = shape.back();
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) description.buffer = buffer(bytes).handle;
    shape.resize(3, 1);
    description.image_width = shape[0];
    description.image_height = shape[1];
    description.image_depth = shape[2];
    cl_mem handle = clCreateImage(context_, CL_MEM_READ_WRITE, &format, &description, nullptr, &error_);
    check(error_, "clCreateImage");
    return upload({handle, std::move(bytes), shape});
  }

  cl_sampler sampler(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
    cl_sampler sampler = clCreateSampler(context_, normalized, addressing, filter, &error_);
    check(error_, "clCreateSampler");
    return sampler;
  }

  template <class... Arguments>
  cl_kernel kernel(const char* name, const Arguments&... arguments) {
    cl_kernel kernel = clCreateKernel(program_, name, &error_);
    check(error_, "clCreateKernel");
    [[maybe_unused]] cl_uint index = 0;
    (check(set(kernel, index++, arguments), "clSetKernelArg"), ...);
    return kernel;
  }

  void restore(const Memory& memory) {
    check(memory.region.empty()
              ? clEnqueueWriteBuffer(queue_, memory.handle, CL_TRUE, 0, memory.initial.size(),
                                     memory.initial.data(), 0, nullptr, nullptr)
              : clEnqueueWriteImage(queue_, memory.handle, CL_TRUE, origin, memory.region.data(), 0, 0,
                                    memory.initial.data(), 0, nullptr, nullptr),
          "clEnqueueWrite");
  }

  void launch(cl_kernel kernel, const Sizes& global, const Sizes& local, const Sizes& offset) {
    check(clEnqueueNDRangeKernel(queue_, kernel, global.size(), offset.empty() ? nullptr : offset.data(),
                                 global.data(), local.empty() ? nullptr : local.data(), 0, nullptr,
                                 &events_.emplace_back()),
          "clEnqueueNDRangeKernel");
  }

  void copy(const Memory& from, const Memory& to) {
    cl_event* event = &events_.emplace_back();
    check(from.region.empty() ? clEnqueueCopyBuffer(queue_, from.handle, to.handle, 0, 0, from.initial.size(),
                                                    0, nullptr, event)
                              : clEnqueueCopyImage(queue_, from.handle, to.handle, origin, origin,
                                                   from.region.data(), 0, nullptr, event),
          "clEnqueueCopy");
  }

  // Waits for the launches and copies since the last call, and returns their time on the device.
  double finish_ns() {
    check(clFinish(queue_), "clFinish");
    double total = 0;
    for (cl_event event : events_) {
      cl_ulong start = 0, end = 0;
      check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr),
            "clGetEventProfilingInfo");
      check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr),
            "clGetEventProfilingInfo");
      total += static_cast<double>(end - start);
      clReleaseEvent(event);
    }
    events_.clear();
    return total;
  }

  std::string download(const Memory& memory) {
    std::string bytes(memory.initial.size(), '\0');
    check(memory.region.empty()
              ? clEnqueueReadBuffer(queue_, memory.handle, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                    nullptr)
              : clEnqueueReadImage(queue_, memory.handle, CL_TRUE, origin, memory.region.data(), 0, 0,
                                   bytes.data(), 0, nullptr, nullptr),
          "clEnqueueRead");
    return bytes;
  }

private:
  static constexpr size_t origin[3] = {0, 0, 0};

  void check_build(cl_int error, const char* call) {
    if (program_ != nullptr)
      std::fputs(info(clGetProgramBuildInfo, program_, device_, CL_PROGRAM_BUILD_LOG).c_str(), stderr);
    check(error, call);
  }

  Memory upload(Memory memory) {
    restore(memory);
    return memory;
  }

  static cl_int set(cl_kernel k, cl_uint i, const Memory& memory) {
    return clSetKernelArg(k, i, sizeof(cl_mem), &memory.handle);
  }
  static cl_int set(cl_kernel k, cl_uint i, const Local& local) {
    return clSetKernelArg(k, i, local.bytes, nullptr);
  }
  static cl_int set(cl_kernel k, cl_uint i, const Bytes& bytes) {
    return clSetKernelArg(k, i, bytes.size(), bytes.data());
  }
  template <class Value>
  static cl_int set(cl_kernel k, cl_uint i, const Value& value) {
    return clSetKernelArg(k, i, sizeof value, &value);
  }

  cl_device_id device_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  cl_int error_ = CL_SUCCESS;
  std::vector<cl_event> events_;
};

// Integers are read as unsigned: they only have to be equal.
inline long double load(const char* element, const Part& part) {
  const char* at = element + part.offset;
  union {
    cl_ulong whole;
    float single;
    double twice;
  } value{};
  std::memcpy(&value, at,
              part.kind == 'd'   ? 8
              : part.kind == 'f' ? 4
              : part.kind == 'h' ? 2
                                 : part.kind - '0');
  if (part.kind == 'd') return value.twice;
  if (part.kind == 'f') return value.single;
  if (part.kind != 'h') return value.whole;
  const int exponent = value.whole >> 10 & 31, fraction = value.whole & 1023;
  const double size = exponent == 31
                          ? (fraction ? NAN : INFINITY)
                          : std::ldexp(exponent ? fraction + 1024 : fraction, std::max(exponent, 1) - 25);
  return value.whole >> 15 ? -size : size;
}

// Prints how an output compares with what is expected, and returns whether it passes.
inline bool verify(const char* name, const std::string& actual, const std::string& expected,
                   size_t element_size, const std::vector<Part>& parts, bool any_order) {
  const auto elements = [&](const std::string& bytes) {
    std::vector<const char*> list;
    for (size_t at = 0; at < bytes.size(); at += element_size) list.push_back(bytes.data() + at);
    if (!any_order) return list;
    std::sort(list.begin(), list.end(), [&](const char* a, const char* b) {
      for (const Part& part : parts) {
        const long double x = load(a, part), y = load(b, part);
        if (std::isnan(x) != std::isnan(y)) return std::isnan(y);
        if (x < y || y < x) return x < y;
      }
      return false;
    });
    return list;
  };
  const auto got = elements(actual), wanted = elements(expected);

  size_t wrong = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    for (const Part& part : parts) {
      const long double a = load(got[i], part), e = load(wanted[i], part);
      if (a == e || (std::isnan(a) && std::isnan(e)) ||
          (std::isfinite(e) && std::abs(a - e) <= part.atol + part.rtol * std::abs(e)))
        continue;
      if (++wrong <= 5)
        std::printf("%s[%zu] at byte %zu is %.17Lg, not %.17Lg\n", name, i, part.offset, a, e);
    }
  }
  std::printf("%s: %zu of %zu numbers are wrong\n", name, wrong, wanted.size() * parts.size());
  return wrong == 0;
}
