/* Usage: gemm_host gemm.cl N [DEVICE_NAME_PART]
   A program of one's own, as a user would write it: it looks its device up in the header that tuning the
   library's gemm exported, and prints its own median time over the lab's. Build it with -DTUNED='"tuned.h"'
   -lOpenCL. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include TUNED

enum { samples = 101, most_platforms = 16, longest_name = 256, longest_source = 1 << 16 };

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static const gemm_setting* find_setting(const char* wanted, int n, cl_device_id* device) {
  cl_platform_id platforms[most_platforms];
  cl_uint count = 0;
  clGetPlatformIDs(most_platforms, platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    char platform[longest_name], name[longest_name];
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, device, NULL) != CL_SUCCESS) continue;
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof platform, platform, NULL);
    clGetDeviceInfo(*device, CL_DEVICE_NAME, sizeof name, name, NULL);
    const gemm_setting* setting = gemm_lookup(platform, name, n);
    if (setting && setting->device && strstr(name, wanted)) return setting;
  }
  return NULL;
}

static cl_kernel build(cl_context context, const char* path, const gemm_setting* setting) {
  static char text[longest_source];
  FILE* file = fopen(path, "r");
  require(file && fread(text, 1, sizeof text - 1, file) > 0, "reading the source");
  fclose(file);
  const char* source = text;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  require(clBuildProgram(program, 0, NULL, setting->options, NULL, NULL) == CL_SUCCESS, "building");
  return clCreateKernel(program, setting->launches[0].kernel, NULL);
}

int main(int argc, char** argv) {
  require(argc > 2, "usage: gemm_host gemm.cl N [DEVICE_NAME_PART]");
  const int n = atoi(argv[2]);
  cl_device_id device = NULL;
  const gemm_setting* setting = find_setting(argc > 3 ? argv[3] : "", n, &device);
  require(setting && setting->size_n == n, "finding a setting for a device here at that size");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_kernel kernel = build(context, argv[1], setting);

  const size_t count = (size_t)n * n;
  float* input = (float*)malloc(count * sizeof(float));
  for (size_t i = 0; i < count; ++i) input[i] = 2.0f * (float)rand() / (float)RAND_MAX - 1;
  cl_mem buffers[3];
  for (cl_uint i = 0; i < 3; ++i) {
    buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(float), input, NULL);
    clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
  }
  clSetKernelArg(kernel, 3, sizeof n, &n);

  const gemm_launch* launch = &setting->launches[0];
  double times[samples];
  for (int i = 0; i < samples; ++i) {
    cl_event event;
    cl_ulong start = 0, end = 0;
    require(clEnqueueNDRangeKernel(queue, kernel, launch->dimensions, NULL, launch->global,
                                   launch->local[0] ? launch->local : NULL, 0, NULL, &event) == CL_SUCCESS,
            "launching");
    clWaitForEvents(1, &event);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    times[i] = (double)(end - start);
  }
  qsort(times, samples, sizeof times[0], ascending);

  float last = 0;
  double error = 0;
  clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, (count - 1) * sizeof(float), sizeof last, &last, 0, NULL,
                      NULL);
  for (size_t k = 0; k < (size_t)n; ++k) error += (double)input[count - n + k] * input[k * n + n - 1];
  error -= last;
  require(error * error < 1e-4, "computing the last element");
  printf("%s: %.0f ns, which is %.3f of the lab's %.0f ns, with %s\n", setting->device, times[samples / 2],
         times[samples / 2] / setting->time_ns, setting->time_ns, setting->options);
  free(input);
  return 0;
}
