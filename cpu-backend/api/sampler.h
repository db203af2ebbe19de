#pragma once

#include <cstdint>
#include <vector>

#include "cpu-backend/api/context.h"

namespace kl::cpu {

class Sampler final : public RefCounted, public Object<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
public:
  /// The modes are as wide as a property's value, so that all of one is validated.
  Sampler(Context& context, cl_ulong normalised, cl_ulong addressing, cl_ulong filter,
          std::vector<cl_sampler_properties> properties);

  /// The value of a `sampler_t` with these modes.
  std::uint64_t kernel_bits() const;

  const Ref<Context> context;
  const cl_bool normalised;
  const cl_addressing_mode addressing;
  const cl_filter_mode filter;
  const std::vector<cl_sampler_properties> properties;
};

}  // namespace kl::cpu
