#include "cpu-backend/api/dispatch.h"

#include <cstddef>
#include <cstring>
#include <initializer_list>

namespace kl::cpu {

const cl_icd_dispatch& dispatch_table() {
  // The table ends with OpenCL 3.1's one new call, for which older headers have no member.
  struct Table {
    cl_icd_dispatch entries;
    void* beyond;
  };
  static const Table table = [] {
    Table made{};
    for (const auto add : {add_platform_entries,       add_device_entries,  add_device_query_entries,
                           add_context_entries,        add_queue_entries,   add_event_entries,
                           add_ordering_entries,       add_memory_entries,  add_buffer_entries,
                           add_buffer_command_entries, add_image_entries,   add_image_command_entries,
                           add_mapping_entries,        add_sampler_entries, add_program_entries,
                           add_build_entries,          add_kernel_entries,  add_kernel_query_entries,
                           add_launch_entries,         add_svm_entries,     add_absent_entries}) {
      add(made.entries);
    }
    void* const suggest = suggested_local_size_entry();
    constexpr std::size_t slot = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void*);
    std::memcpy(reinterpret_cast<std::byte*>(&made) + slot, static_cast<const void*>(&suggest),
                sizeof suggest);
    return made;
  }();
  return table.entries;
}

}  // namespace kl::cpu
