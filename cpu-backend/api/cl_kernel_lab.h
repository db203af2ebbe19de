#pragma once

/* The `cl_kl_explain` extension of the Kernel Lab CPU driver, for C and C++. See docs/driver.md. */

#define CL_KL_EXPLAIN_EXTENSION_NAME "cl_kl_explain"

/* clGetKernelInfo. The first three describe the code of the kernel's latest launch. */
#define CL_KERNEL_IR_KL 0x4B4C0001           /* char[]: optimised LLVM IR */
#define CL_KERNEL_ASSEMBLY_KL 0x4B4C0002     /* char[]: assembly with .loc directives */
#define CL_KERNEL_REMARKS_KL 0x4B4C0003      /* char[]: JSON, the compiler's decisions */
#define CL_KERNEL_COMPILE_TIME_KL 0x4B4C0004 /* cl_ulong: nanoseconds that launches spent compiling */
#define CL_KERNEL_CACHED_KL \
  0x4B4C0005 /* cl_bool: whether the disk cache had all the code that launches needed */
#define CL_KERNEL_CONTESTED_KL 0x4B4C0006 /* cl_bool: whether launches are trying several kinds of code */

/* clGetKernelArgInfo */
#define CL_KERNEL_ARG_LAYOUT_KL 0x4B4C0101 /* char[]: JSON, the layout of the value or of the pointee */

/* clGetProgramBuildInfo */
#define CL_PROGRAM_BUILD_CACHED_KL 0x4B4C0201  /* cl_bool: whether the disk cache served the build */
#define CL_PROGRAM_BUILD_OUTLINE_KL 0x4B4C0202 /* char[]: JSON, missing headers and what each kernel uses */

/* clGetProgramInfo */
#define CL_PROGRAM_INCLUDES_KL                                                \
  0x4B4C0301 /* char[]: JSON, the headers that any branch of the source names \
              */

/* The `cl_kl_watch` extension. See docs/watching.md. */

#define CL_KL_WATCH_EXTENSION_NAME "cl_kl_watch"

/* Each of its functions gives one JSON text to a function of this type, before it returns. */
typedef void (*cl_receiver_kl)(const char* json, void* user_data); /* NOLINT(modernize-use-using): C */

/* The type of clWatchKernelKL: a launch that blocks, and reports what its work-items did. */
#define CL_WATCH_KERNEL_TYPE_KL                                                                         \
  cl_int (*)(cl_command_queue, cl_kernel, cl_uint work_dim, const size_t* offset, const size_t* global, \
             const size_t* local, const char* request, cl_receiver_kl, void* user_data)

/* The type of clGetKernelGpuCodeKL and clGetKernelLinesKL. */
#define CL_EXAMINE_KERNEL_TYPE_KL cl_int (*)(cl_kernel, const char* request, cl_receiver_kl, void* user_data)
