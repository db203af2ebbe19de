#include <algorithm>
#include <array>
#include <optional>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>
#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/device.h"
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/limits.h"
#include "cpu-backend/api/platform.h"
#include "cpu-backend/api/queue.h"
#include "cpu-backend/builtins/features.h"
#include "cpu-backend/compiler/program_ir.h"
#include "cpu-backend/compiler/spirv/module.h"
#include "cpu-backend/runtime/host_memory.h"
#include "cpu-backend/runtime/processor.h"

namespace kl::cpu {
namespace {

/// OpenCL C chooses a rounding mode only in conversions and in stores of `half`. All of those have all four.
constexpr cl_device_fp_config fp_config = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_FMA | CL_FP_ROUND_TO_NEAREST |
                                          CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
constexpr cl_device_atomic_capabilities atomic_capabilities =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

// From `cl_ext_float_atomics`, which Debian 12's headers predate: loads and stores, additions, and minima and
// maxima, in global memory and, 16 bits further up, in local memory.
constexpr cl_device_info single_atomics_query = 0x4231, double_atomics_query = 0x4232,
                         half_atomics_query = 0x4233;
constexpr cl_bitfield every_float_atomic = 0x7 | 0x7 << 16;

// From `cl_khr_spirv_queries`, likewise.
constexpr cl_device_info spirv_instruction_sets_query = 0x12B9, spirv_extensions_query = 0x12BA,
                         spirv_capabilities_query = 0x12BB;

/// The same for as long as `identity` is, in every process.
auto uuid_of(const std::string& identity) {
  return llvm::MD5::hash(llvm::arrayRefFromStringRef(identity));
}

cl_uint native_width(unsigned element_bytes) {
  return std::min(host_processor().vector_bytes / element_bytes, 16U);
}

/// The queries whose type is `cl_uint`, `cl_bool` or an enumeration.
std::optional<cl_uint> uint_property(const Device& device, cl_device_info name) {
  switch (name) {
    case CL_DEVICE_VENDOR_ID:
      return host_processor().pci_vendor;
    case CL_DEVICE_NUMERIC_VERSION:
      return api_version;
    case CL_DEVICE_REFERENCE_COUNT:
      return device.reference_count();
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return device.team.size();
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
      return device.can_be_partitioned() ? device.team.size() : 0;
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
      return limits::dimensions;
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
      return host_processor().megahertz;
    case CL_DEVICE_ADDRESS_BITS:
      return 64;
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
      return native_width(1);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
      return native_width(2);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:  // computed in `float`
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
      return native_width(4);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
      return native_width(8);
    // Work-items fill the lanes, so a kernel gains nothing from vector types of its own.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
      return 1;
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
      return 128;
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS:
    case CL_DEVICE_MAX_CONSTANT_ARGS:
      return 64;
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
      return HostMemory::alignment * 8;
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
      return HostMemory::alignment;
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
      return CL_READ_WRITE_CACHE;
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
      return host_processor().cache_line_bytes;
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return CL_GLOBAL;
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
      return CL_TRUE;
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return limits::work_group_size / sub_group_sizes.front();
    // In pixels.
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
      return 1;
    // That of `-cl-std=CLC++`. The query's ten bits for a major version could not hold 2021.
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
      return CL_MAKE_VERSION(1, 0, 0);
    case CL_DEVICE_LUID_VALID_KHR:
    case CL_DEVICE_NODE_MASK_KHR:
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
      return 0;
    default:
      return std::nullopt;
  }
}

/// The queries whose type is `cl_ulong`, a bit field or `size_t`, which is as wide.
std::optional<cl_ulong> ulong_property(cl_device_info name) {
  static_assert(sizeof(size_t) == sizeof(cl_ulong));
  switch (name) {
    case CL_DEVICE_TYPE:
      return CL_DEVICE_TYPE_CPU;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return limits::work_group_size;
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return preferred_group_multiple();
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return global_memory_bytes();
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return max_allocation_bytes();
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
      return host_processor().cache_bytes;
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return limits::local_bytes;
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
      return std::min<cl_ulong>(max_allocation_bytes(), 16 << 20);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
      return 4096;
    case CL_DEVICE_PRINTF_BUFFER_SIZE:
      return 16 << 20;
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
      return 1;
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
      return limits::image_2d_size;
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
      return limits::image_3d_size;
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      return limits::image_buffer_pixels;
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
      return limits::image_layers;
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return fp_config | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return fp_config;
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return CL_EXEC_KERNEL;
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      return Queue::supported_properties;
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      return atomic_capabilities;
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return atomic_capabilities | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
    case CL_DEVICE_SVM_CAPABILITIES:
      return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
             CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS;
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return max_variable_bytes;
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      return CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
             CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR;
    case single_atomics_query:
    case double_atomics_query:
    case half_atomics_query:
      return every_float_atomic;
    case CL_DEVICE_LUID_KHR:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      return 0;
    default:
      return std::nullopt;
  }
}

std::optional<std::string> text_property(cl_device_info name) {
  switch (name) {
    case CL_DEVICE_NAME:
      return "Kernel Lab CPU (" + host_processor().name + ")";
    case CL_DEVICE_VENDOR:
      return vendor_name;
    case CL_DRIVER_VERSION:
      return KL_VERSION;
    case CL_DEVICE_PROFILE:
      return profile_name;
    case CL_DEVICE_VERSION:
      return version_text;
    // The query names the latest version that is compatible with all before it, which those from 3.0 are not.
    case CL_DEVICE_OPENCL_C_VERSION:
      return "OpenCL C 1.2 Kernel Lab";
    case CL_DEVICE_EXTENSIONS:
      return extension_text();
    // The required form, with a date that claims nothing.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
      return "v0000-01-01-00";
    case CL_DEVICE_BUILT_IN_KERNELS:
      return "";
    case CL_DEVICE_IL_VERSION:
      return "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4";
    default:
      return std::nullopt;
  }
}

void get_device_info(cl_device_id id, cl_device_info name, size_t capacity, void* value, size_t* size) {
  const Device& device = Device::from(id);
  const Answer answer{capacity, value, size};
  if (const auto number = uint_property(device, name)) return answer.value<cl_uint>(*number);
  if (const auto number = ulong_property(name)) return answer.value<cl_ulong>(*number);
  if (const auto text = text_property(name)) return answer.text(*text);
  switch (name) {
    case CL_DEVICE_PLATFORM:
      return answer.value<cl_platform_id>(Platform::only());
    case CL_DEVICE_PARENT_DEVICE:
      return answer.value<cl_device_id>(device.parent ? device.parent->id() : nullptr);
    case CL_DEVICE_PARTITION_TYPE:
      return answer.list(device.partition);
    case CL_DEVICE_PARTITION_PROPERTIES:
      return answer.list(device.can_be_partitioned()
                             ? Device::Partition{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS}
                             : Device::Partition{0});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.list(std::vector(limits::dimensions, limits::work_group_size));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      return answer.list(extension_versions());
    case CL_DEVICE_OPENCL_C_FEATURES:
      return answer.list(name_versions(language_features, CL_MAKE_VERSION(3, 0, 0)));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return answer.list(std::array{name_version("OpenCL C", CL_MAKE_VERSION(1, 0, 0)),
                                    name_version("OpenCL C", CL_MAKE_VERSION(1, 1, 0)),
                                    name_version("OpenCL C", CL_MAKE_VERSION(1, 2, 0)),
                                    name_version("OpenCL C", CL_MAKE_VERSION(3, 0, 0)),
                                    name_version("OpenCL C", CL_MAKE_VERSION(3, 1, 0))});
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
      return answer.list(sub_group_sizes);
    case CL_DEVICE_UUID_KHR:
      return answer.list(uuid_of(vendor_name + host_processor().name));
    case CL_DRIVER_UUID_KHR:
      return answer.list(uuid_of(version_text));
    // A product of bytes is no quicker than the same sum written out.
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return answer.value<cl_device_integer_dot_product_acceleration_properties_khr>({});
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
      return answer.nothing();
    case CL_DEVICE_ILS_WITH_VERSION:
      return answer.list(std::array{
          name_version("SPIR-V", CL_MAKE_VERSION(1, 0, 0)), name_version("SPIR-V", CL_MAKE_VERSION(1, 1, 0)),
          name_version("SPIR-V", CL_MAKE_VERSION(1, 2, 0)), name_version("SPIR-V", CL_MAKE_VERSION(1, 3, 0)),
          name_version("SPIR-V", CL_MAKE_VERSION(1, 4, 0))});
    case spirv_instruction_sets_query:
      return answer.list(std::array{"OpenCL.std"});
    case spirv_extensions_query:
      return answer.list(spirv::extensions());
    case spirv_capabilities_query:
      return answer.list(spirv::capabilities());
    default:
      unknown_query();
  }
}

}  // namespace

std::size_t preferred_group_multiple() {
  return host_processor().vector_bytes;
}

void add_device_query_entries(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = entry<get_device_info>;
}

}  // namespace kl::cpu
