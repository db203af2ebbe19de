#include "cpu-backend/api/sampler.h"

#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/dispatch.h"

namespace kl::cpu {
namespace {

// As Clang's OpenCL C header defines `CLK_FILTER_*`.
constexpr std::uint64_t filter_nearest_bit = 0x10;
constexpr std::uint64_t filter_linear_bit = 0x20;

cl_sampler create_sampler(cl_context context, cl_bool normalised, cl_addressing_mode addressing,
                          cl_filter_mode filter) {
  return makeIntrusiveRefCnt<Sampler>(Context::from(context), normalised, addressing, filter,
                                      std::vector<cl_sampler_properties>())
      ->publish();
}

cl_sampler create_sampler_with_properties(cl_context id, const cl_sampler_properties* list) {
  Context& context = Context::from(id);
  const PropertyList<cl_sampler_properties> properties(
      list, {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
      CL_INVALID_VALUE);
  return makeIntrusiveRefCnt<Sampler>(context, properties.get(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                                      properties.get(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                                      properties.get(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST),
                                      properties.words())
      ->publish();
}

void get_sampler_info(cl_sampler id, cl_sampler_info name, size_t capacity, void* value, size_t* size) {
  const Sampler& sampler = Sampler::from(id);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return answer.value<cl_uint>(sampler.reference_count());
    case CL_SAMPLER_CONTEXT:
      return answer.value<cl_context>(sampler.context->id());
    case CL_SAMPLER_NORMALIZED_COORDS:
      return answer.value<cl_bool>(sampler.normalised);
    case CL_SAMPLER_ADDRESSING_MODE:
      return answer.value<cl_addressing_mode>(sampler.addressing);
    case CL_SAMPLER_FILTER_MODE:
      return answer.value<cl_filter_mode>(sampler.filter);
    case CL_SAMPLER_PROPERTIES:
      return answer.list(sampler.properties);
    default:
      unknown_query();
  }
}

}  // namespace

Sampler::Sampler(Context& context, cl_ulong normalised, cl_ulong addressing, cl_ulong filter,
                 std::vector<cl_sampler_properties> properties)
    : context(&context),
      normalised(normalised),
      addressing(addressing),
      filter(filter),
      properties(std::move(properties)) {
  require(normalised <= CL_TRUE && addressing >= CL_ADDRESS_NONE &&
              addressing <= CL_ADDRESS_MIRRORED_REPEAT &&
              (filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR),
          CL_INVALID_VALUE, "a mode of the sampler is unknown");
}

std::uint64_t Sampler::kernel_bits() const {
  // `CLK_ADDRESS_*` has the API's order, above the bit for normalised coordinates.
  return normalised | (addressing - CL_ADDRESS_NONE) << 1 |
         (filter == CL_FILTER_LINEAR ? filter_linear_bit : filter_nearest_bit);
}

void add_sampler_entries(cl_icd_dispatch& table) {
  table.clCreateSampler = entry<create_sampler>;
  table.clCreateSamplerWithProperties = entry<create_sampler_with_properties>;
  table.clRetainSampler = entry<Sampler::retain>;
  table.clReleaseSampler = entry<Sampler::release>;
  table.clGetSamplerInfo = entry<get_sampler_info>;
}

}  // namespace kl::cpu
