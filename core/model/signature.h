#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/experiment.h"
#include "core/model/outline.h"

namespace kl {

struct KernelParameter {
  enum class Kind { value, global, constant, local, image, sampler };
  std::string name;
  Kind kind = Kind::value;
  std::string
      type;  ///< Without the "*", and a built-in name where a typedef means one: "float4", "image2d_t".
  std::uint64_t size = 0;  ///< Of that type; 0 when unknown.
  bool read_only = false;
  std::vector<StructType> structs;  ///< When `type` is a struct: it and, before it, those that it holds.
};

struct KernelSignature {
  std::string name;
  std::vector<KernelParameter> parameters;
  std::vector<std::uint64_t> required_local;  ///< reqd_work_group_size, or empty.
  bool approximates =
      false;  ///< It calls native_* or half_* functions, whose accuracy is the driver's choice.
  KernelOutline outline;
};

}  // namespace kl
