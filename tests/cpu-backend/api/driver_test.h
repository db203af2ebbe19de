#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cpu-backend/api/cl_kernel_lab.h"
#include "cpu-backend/api/opencl.h"

namespace kl::test {

using Sizes = std::array<size_t, 3>;
using testing::ElementsAre;
using testing::HasSubstr;

/// Throws unless `code` is `CL_SUCCESS`, which ends the test.
void ok(cl_int code);

/// The result of a `clGet*Info` call as a list.
template <class T, class Query, class... Args>
std::vector<T> query_list(Query query, Args... args) {
  constexpr size_t item_size = sizeof(std::array<T, 1>);
  size_t size = 0;
  ok(query(args..., 0, nullptr, &size));
  EXPECT_EQ(size % item_size, 0);
  std::vector<T> items(size / item_size);
  ok(query(args..., size, items.data(), nullptr));
  return items;
}

template <class T, class Query, class... Args>
T query(Query query, Args... args) {
  const std::vector<T> items = query_list<T>(query, args...);
  EXPECT_EQ(items.size(), 1);
  return items.at(0);
}

template <class Query, class... Args>
std::string query_text(Query query, Args... args) {
  const std::vector<char> text = query_list<char>(query, args...);
  EXPECT_EQ(text.at(text.size() - 1), '\0');
  return text.data();
}

/// The error code of a call that should create nothing.
template <class Create, class... Args>
cl_int refusal(Create create, Args... args) {
  cl_int code = CL_SUCCESS;
  EXPECT_EQ(create(args..., &code), nullptr);
  return code;
}

/// The object that a call creates. The caller releases it.
template <class Create, class... Args>
auto create(Create create, Args... args) {
  cl_int code = CL_INVALID_VALUE;
  auto object = create(args..., &code);
  ok(code);
  return object;
}

/// Waits for another thread to make `condition` true, without calling the driver. False after a minute.
bool eventually(const std::function<bool()>& condition);

/// A context and a profiling queue on the built-in driver, with a disk cache in a temporary folder.
class DriverTest : public testing::Test {
protected:
  static void SetUpTestSuite();
  void SetUp() override;
  void TearDown() override;

  static std::filesystem::path folder();

  /// Releases `object` when the test ends.
  cl_mem own(cl_mem object) { return own(object, clReleaseMemObject); }
  cl_event own(cl_event object) { return own(object, clReleaseEvent); }
  cl_kernel own(cl_kernel object) { return own(object, clReleaseKernel); }
  cl_program own(cl_program object) { return own(object, clReleaseProgram); }
  cl_sampler own(cl_sampler object) { return own(object, clReleaseSampler); }
  cl_context own(cl_context object) { return own(object, clReleaseContext); }
  cl_device_id own(cl_device_id object) { return own(object, clReleaseDevice); }
  cl_command_queue own(cl_command_queue object) { return own(object, clReleaseCommandQueue); }

  cl_command_queue make_queue(cl_command_queue_properties flags = 0);
  cl_event make_user_event();

  template <class T>
  cl_mem make_buffer(std::vector<T> items, cl_mem_flags flags = 0) {
    return own(create(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, items.size() * sizeof(T),
                      items.data()));
  }

  template <class T = int>
  std::vector<T> read(cl_mem buffer) {
    std::vector<T> items(query<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, items.size() * sizeof(T), items.data(), 0, nullptr,
                           nullptr));
    return items;
  }

  cl_program make_program(const std::string& source);
  cl_program build(const std::string& source, const std::string& options = "");
  std::string log_of(cl_program program) const;

  /// The program's kernel `k`, with its first arguments set.
  template <class... Args>
  cl_kernel kernel_of(cl_program program, Args... args) {
    cl_kernel kernel = own(create(clCreateKernel, program, "k"));
    [[maybe_unused]] cl_uint index = 0;
    (ok(clSetKernelArg(kernel, index++, sizeof(std::array<Args, 1>), &args)), ...);
    return kernel;
  }

  cl_int launch(cl_kernel kernel, size_t items = 1, cl_event* event = nullptr) const;

  /// What one work-item of `k(global T*)` leaves in a buffer that holds `input`.
  template <class T = int>
  T result_of(cl_program program, T input = 0) {
    cl_mem buffer = make_buffer<T>({input});
    ok(launch(kernel_of(program, buffer)));
    return read<T>(buffer)[0];
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

private:
  template <class Id>
  Id own(Id object, cl_int (*release)(Id)) {
    releases_.emplace_back([=] { return release(object); });
    return object;
  }

  std::vector<std::function<cl_int()>> releases_;
};

}  // namespace kl::test
