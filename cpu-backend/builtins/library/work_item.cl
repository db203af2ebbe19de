// The work-item functions that follow from those the compiler implements.

#include "prelude.h"

BUILTIN PURE size_t get_global_id(uint), get_global_size(uint), get_global_offset(uint);
BUILTIN PURE size_t get_local_id(uint), get_local_size(uint);


BUILTIN size_t get_global_linear_id() {
  size_t id = 0;
  for (int d = 2; d >= 0; --d) id = id * get_global_size(d) + (get_global_id(d) - get_global_offset(d));
  return id;
}

BUILTIN size_t get_local_linear_id() {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
