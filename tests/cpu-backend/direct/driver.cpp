#include "tests/cpu-backend/direct/driver.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace kl::test {
namespace {

void check(cl_int status, const std::string& action) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("OpenCL error " + std::to_string(status) + " in " + action);
}

/// Calls a function whose last parameter takes the status, and owns the object that it makes.
template <class Create, class Release, class... Parameters>
auto make(const char* what, Create create, Release release, Parameters... parameters) {
  cl_int status = CL_SUCCESS;
  auto* object = create(parameters..., &status);
  check(status, std::string("making ") + what);
  return std::shared_ptr<std::remove_pointer_t<decltype(object)>>(object, release);
}

cl_platform_id load_platform(std::string path) {
  if (path.ends_with(".icd")) std::getline(std::ifstream(path), path);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* find = library ? dlsym(library, "clGetExtensionFunctionAddress") : nullptr;
  if (!find) throw std::runtime_error(dlerror());
  void* list = reinterpret_cast<void* (*)(const char*)>(find)("clIcdGetPlatformIDsKHR");
  cl_platform_id platform = nullptr;
  check(reinterpret_cast<decltype(&clGetPlatformIDs)>(list)(1, &platform, nullptr), "listing platforms");
  return platform;
}

const std::size_t* data_or_null(const std::vector<std::size_t>& sizes) {
  return sizes.empty() ? nullptr : sizes.data();
}

}  // namespace

Argument Argument::image(Argument pixels, cl_image_format format, const cl_image_desc& shape) {
  pixels.kind = Kind::image;
  pixels.format = format;
  pixels.shape = shape;
  return pixels;
}

Argument Argument::sampler(bool normalised, cl_addressing_mode addressing, cl_filter_mode filter) {
  Argument argument(Kind::sampler, nullptr, 0);
  argument.normalised = normalised;
  argument.addressing = addressing;
  argument.filter = filter;
  return argument;
}

Driver::Driver(const std::string& path) {
  cl_platform_id platform = load_platform(path);
  api_ = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);
  check(api_->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "listing devices");
  context_ = make("a context", api_->clCreateContext, api_->clReleaseContext, nullptr, 1, &device_, nullptr,
                  nullptr);
  queue_ =
      make("a queue", api_->clCreateCommandQueue, api_->clReleaseCommandQueue, context_.get(), device_, 0);
}

Program Driver::build(const std::string& source, const std::string& options) const {
  const char* text = source.c_str();
  Program program = make("a program", api_->clCreateProgramWithSource, api_->clReleaseProgram, context_.get(),
                         1, &text, nullptr);
  if (api_->clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr) == CL_SUCCESS)
    return program;
  std::size_t size = 0;
  api_->clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, 0);
  api_->clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  throw std::runtime_error("the build failed:\n" + log);
}

std::shared_ptr<void> Driver::create_object(const Argument& argument) const {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  void* data = const_cast<void*>(argument.data);
  switch (argument.kind) {
    case Argument::Kind::buffer:
      return make("a buffer", api_->clCreateBuffer, api_->clReleaseMemObject, context_.get(), flags,
                  argument.size, data);
    case Argument::Kind::image:
      return make("an image", api_->clCreateImage, api_->clReleaseMemObject, context_.get(), flags,
                  &argument.format, &argument.shape, data);
    case Argument::Kind::sampler:
      return make("a sampler", api_->clCreateSampler, api_->clReleaseSampler, context_.get(),
                  argument.normalised, argument.addressing, argument.filter);
    default:
      return nullptr;
  }
}

void Driver::read_back(const Argument& argument, cl_mem memory) const {
  if (argument.kind == Argument::Kind::buffer) {
    check(api_->clEnqueueReadBuffer(queue_.get(), memory, CL_TRUE, 0, argument.size, argument.output, 0,
                                    nullptr, nullptr),
          "reading a buffer");
    return;
  }
  const cl_image_desc& shape = argument.shape;
  const std::size_t origin[3] = {};
  std::size_t region[3] = {shape.image_width, std::max<std::size_t>(shape.image_height, 1),
                           std::max<std::size_t>(shape.image_depth, 1)};
  if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) region[1] = shape.image_array_size;
  if (shape.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY) region[2] = shape.image_array_size;
  check(api_->clEnqueueReadImage(queue_.get(), memory, CL_TRUE, origin, region, 0, 0, argument.output, 0,
                                 nullptr, nullptr),
        "reading an image");
}

void Driver::run(const Program& program, const std::string& name, const Range& range,
                 const std::vector<Argument>& arguments) const {
  const auto kernel =
      make("a kernel", api_->clCreateKernel, api_->clReleaseKernel, program.get(), name.c_str());
  std::vector<std::shared_ptr<void>> objects;
  for (const Argument& argument : arguments) {
    const cl_uint index = objects.size();
    const auto first = std::ranges::find(arguments, argument.output, &Argument::output);
    const bool repeated = argument.output && &*first != &argument;
    objects.push_back(repeated ? objects[first - arguments.begin()] : create_object(argument));
    const void* object = objects.back().get();
    check(object ? api_->clSetKernelArg(kernel.get(), index, sizeof object, &object)
                 : api_->clSetKernelArg(kernel.get(), index, argument.size, argument.data),
          "setting argument " + std::to_string(index) + " of " + name);
  }
  check(api_->clEnqueueNDRangeKernel(queue_.get(), kernel.get(), range.global.size(),
                                     data_or_null(range.offset), range.global.data(),
                                     data_or_null(range.local), 0, nullptr, nullptr),
        "launching " + name);
  check(api_->clFinish(queue_.get()), "running " + name);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    if (arguments[i].output) read_back(arguments[i], static_cast<cl_mem>(objects[i].get()));
}

std::vector<cl_image_format> Driver::image_formats() const {
  const auto list = [&](cl_uint size, cl_image_format* formats) {
    cl_uint count = 0;
    check(api_->clGetSupportedImageFormats(context_.get(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, size,
                                           formats, &count),
          "listing image formats");
    return count;
  };
  std::vector<cl_image_format> formats(list(0, nullptr));
  list(formats.size(), formats.data());
  return formats;
}

}  // namespace kl::test
