#pragma once

#include <CL/opencl.hpp>

#include "core/model/build.h"
#include "core/model/signature.h"

/// The built-in driver's extension, cl_kl_explain (docs/driver.md).
namespace kl::worker {

/// Resolves a typedef or struct into the parameter's type, size and structs.
void explain_parameter(const cl::Kernel& kernel, cl_uint index, KernelParameter& parameter);

/// Adds the listings, remarks and specialisations of the kernel's latest launch, if it has had one.
void explain_kernel(const cl::Kernel& kernel, const std::string& main_file, Build& build);

Outline explain_includes(const cl::Program& program);
Outline explain_build(const cl::Program& program, const cl::Device& device);

double explained_compile_ns(const cl::Kernel& kernel);
bool explained_as_cached(const cl::Kernel& kernel);
bool explained_as_contested(const cl::Kernel& kernel);
bool explained_as_cached(const cl::Program& program, const cl::Device& device);

}  // namespace kl::worker
