#include "cpu-backend/api/dispatch.h"

#include <initializer_list>

namespace kl::cpu {

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch table = [] {
    cl_icd_dispatch entries{};
    for (const auto add : {add_platform_entries,       add_device_entries,  add_device_query_entries,
                           add_context_entries,        add_queue_entries,   add_event_entries,
                           add_ordering_entries,       add_memory_entries,  add_buffer_entries,
                           add_buffer_command_entries, add_image_entries,   add_image_command_entries,
                           add_mapping_entries,        add_sampler_entries, add_program_entries,
                           add_build_entries,          add_kernel_entries,  add_kernel_query_entries,
                           add_launch_entries,         add_svm_entries,     add_absent_entries}) {
      add(entries);
    }
    return entries;
  }();
  return table;
}

}  // namespace kl::cpu
