// The two functions by which an ICD loader takes in a layer.

#include <CL/cl_layer.h>
#include <pthread.h>

#include <algorithm>
#include <cstring>

#include "core/capture/layer/commands.h"
#include "core/capture/layer/events.h"
#include "core/capture/layer/kernels.h"
#include "core/capture/layer/objects.h"
#include "core/capture/layer/one_device.h"
#include "core/capture/layer/programs.h"
#include "core/capture/layer/queues.h"
#include "core/support/files.h"

namespace kl::layer {
namespace {

constexpr cl_uint table_entries = sizeof(cl_icd_dispatch) / sizeof(void*);

/// False where there is nothing to do, as in a process that has outlived its capture.
bool read_instructions() try {
  const char* folder = std::getenv(journal::variable);
  if (folder == nullptr) return false;
  capture_folder = folder;
  journal::decode(read_file(capture_folder / journal::instructions_file), instructions);
  return true;
} catch (const std::exception&) {
  return false;
}

cl_int answer(const void* bytes, std::size_t count, size_t size, void* value, size_t* needed) {
  if (value != nullptr && size < count) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes, count);
  if (needed != nullptr) *needed = count;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace kl::layer

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value,
                                                                size_t* needed) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  constexpr std::string_view title = "Kernel Lab capture";
  if (name == CL_LAYER_API_VERSION) return kl::layer::answer(&version, sizeof version, size, value, needed);
  if (name == CL_LAYER_NAME) return kl::layer::answer(title.data(), title.size() + 1, size, value, needed);
  return CL_INVALID_VALUE;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* below,
                                                             cl_uint* own_entries,
                                                             const cl_icd_dispatch** own) {
  using namespace kl::layer;
  if (below == nullptr || own_entries == nullptr || own == nullptr) return CL_INVALID_VALUE;
  // A process may hold two loaders, and one layer cannot lie above both.
  static std::atomic<bool> is_taken;
  if (is_taken.exchange(true) || !read_instructions()) return CL_INVALID_OPERATION;
  *own_entries = std::min(entries, table_entries);
  std::memcpy(&next, below, *own_entries * sizeof(void*));
  ::pthread_atfork(nullptr, nullptr, [] { ++forks; });
  recorder();

  static cl_icd_dispatch table = next;
  intercept_queues(table);
  intercept_events(table);
  intercept_commands(table);
  intercept_objects(table);
  intercept_programs(table);
  intercept_kernels(table);
  if (instructions.device) intercept_devices(table);
  *own = &table;
  return CL_SUCCESS;
}
