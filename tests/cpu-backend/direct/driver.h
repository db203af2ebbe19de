#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <memory>
#include <string>
#include <vector>

struct _cl_icd_dispatch;  // NOLINT(bugprone-reserved-identifier): Khronos's name

namespace kl::test {

/// A kernel's argument. Memory that it names is copied in before the launch, and out again unless constant.
/// Arguments that name the same memory get the same buffer.
struct Argument {
  enum class Kind { value, buffer, image, sampler };

  template <class T>
  Argument(std::vector<T>& items)
      : data(items.data()), output(items.data()), size(items.size() * sizeof(T)) {}
  template <class T>
  Argument(const std::vector<T>& items) : data(items.data()), size(items.size() * sizeof(T)) {}

  template <class T>
  static Argument value(const T& value) {
    return {Kind::value, &value, sizeof value};
  }
  static Argument local(std::size_t size) { return {Kind::value, nullptr, size}; }
  /// Pixels without padding between rows or slices.
  static Argument image(Argument pixels, cl_image_format format, const cl_image_desc& shape);
  static Argument sampler(bool normalised, cl_addressing_mode addressing, cl_filter_mode filter);

  Kind kind = Kind::buffer;
  const void* data = nullptr;
  void* output = nullptr;
  std::size_t size = 0;
  cl_image_format format{};
  cl_image_desc shape{};
  bool normalised = false;
  cl_addressing_mode addressing = 0;
  cl_filter_mode filter = 0;

private:
  Argument(Kind kind, const void* data, std::size_t size) : kind(kind), data(data), size(size) {}
};

struct Range {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;   ///< empty lets the driver choose
  std::vector<std::size_t> offset;  ///< may be empty
};

using Program = std::shared_ptr<_cl_program>;

/// The first device of one OpenCL driver, loaded directly so that neither the machine's loader nor its other
/// drivers play a part. Every failure throws `std::runtime_error`.
class Driver {
public:
  /// `path` names the driver's library or its `.icd` file.
  explicit Driver(const std::string& path);

  Program build(const std::string& source, const std::string& options = "") const;
  void run(const Program& program, const std::string& kernel, const Range& range,
           const std::vector<Argument>& arguments) const;
  std::vector<cl_image_format> image_formats() const;

private:
  std::shared_ptr<void> create_object(const Argument& argument) const;
  void read_back(const Argument& argument, cl_mem memory) const;

  const _cl_icd_dispatch* api_ = nullptr;
  cl_device_id device_ = nullptr;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
};

}  // namespace kl::test
