#include <atomic>
#include <mutex>
#include <thread>

#include "tests/cpu-backend/api/driver_test.h"

namespace kl::test {
namespace {

class Events : public DriverTest {
protected:
  static cl_int status(cl_event event) {
    return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  cl_event fill(cl_command_queue on, cl_mem buffer, int value, const std::vector<cl_event>& after = {}) {
    cl_event event = nullptr;
    ok(clEnqueueFillBuffer(on, buffer, &value, sizeof value, 0, sizeof value, after.size(),
                           after.empty() ? nullptr : after.data(), &event));
    return own(event);
  }
};

TEST_F(Events, UserEventHoldsAQueueBack) {
  cl_mem buffer = make_buffer<int>({0});
  cl_event gate = make_user_event();
  fill(queue, buffer, 1, {gate});
  cl_event last = fill(queue, buffer, 2);
  ok(clFlush(queue));
  EXPECT_EQ(status(gate), CL_SUBMITTED);
  EXPECT_EQ(status(last), CL_QUEUED);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
  EXPECT_EQ(clSetUserEventStatus(last, CL_COMPLETE), CL_INVALID_EVENT);
  const std::jthread opener([&] { ok(clSetUserEventStatus(gate, CL_COMPLETE)); });
  EXPECT_EQ(read(buffer)[0], 2);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(Events, FailureReachesDependentCommandsOnly) {
  cl_mem buffer = make_buffer<int>({0});
  cl_event gate = make_user_event();
  cl_event second = fill(make_queue(), buffer, 2, {fill(queue, buffer, 1, {gate})});
  ok(clSetUserEventStatus(gate, -42));
  EXPECT_EQ(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(status(second), 0);
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 1, &gate, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(read(buffer)[0], 0);
}

TEST_F(Events, FlushedWorkProgressesAcrossQueuesWithoutTheHost) {
  int host = 0;
  cl_mem buffer = own(create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof host, &host));
  cl_event gate = make_user_event();
  fill(queue, buffer, 2, {fill(make_queue(), buffer, 1, {gate})});
  ok(clFlush(queue));
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(eventually([&] { return std::atomic_ref(host) == 2; }));
  ok(clFinish(queue));
}

TEST_F(Events, PollingAloneCompletesACommand) {
  cl_event event = fill(queue, make_buffer<int>({0}), 1);
  EXPECT_TRUE(eventually([&] { return status(event) == CL_COMPLETE; }));
}

TEST_F(Events, CallbacksComeInOrderAndOnce) {
  struct Seen {
    std::mutex mutex;
    std::vector<cl_int> statuses;
  } seen;
  const auto note = [](cl_event, cl_int reached, void* data) {
    auto& seen = *static_cast<Seen*>(data);
    const std::scoped_lock lock(seen.mutex);
    seen.statuses.push_back(reached);
  };
  cl_event gate = make_user_event();
  cl_event event = fill(queue, make_buffer<int>({0}), 1, {gate});
  for (const cl_int when : {CL_COMPLETE, CL_SUBMITTED, CL_RUNNING})
    ok(clSetEventCallback(event, when, note, &seen));
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clFinish(queue));
  ok(clSetEventCallback(event, CL_RUNNING, note, &seen));
  EXPECT_THAT(seen.statuses, ElementsAre(CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_RUNNING));
}

TEST_F(Events, CallbackMayReleaseItsEventAndOpenAGate) {
  cl_mem buffer = make_buffer<int>({0});
  cl_event gate = make_user_event();
  cl_event marker = nullptr;
  ok(clEnqueueMarker(queue, &marker));
  fill(queue, buffer, 5, {gate});
  const auto open = [](cl_event self, cl_int, void* other) {
    clReleaseEvent(self);
    clSetUserEventStatus(static_cast<cl_event>(other), CL_COMPLETE);
  };
  ok(clSetEventCallback(marker, CL_COMPLETE, open, gate));
  EXPECT_EQ(read(buffer)[0], 5);
}

TEST_F(Events, OutOfOrderQueuePassesBlockedCommandsButNotBarriers) {
  cl_command_queue loose = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = make_buffer<int>({0});
  cl_event gate = make_user_event();
  fill(loose, buffer, 1, {gate});
  cl_event marker = nullptr;
  ok(clEnqueueMarker(loose, &marker));
  cl_event passing = fill(loose, buffer, 2);
  ok(clEnqueueBarrier(loose));
  cl_event behind = fill(loose, buffer, 3);
  ok(clWaitForEvents(1, &passing));
  EXPECT_EQ(read(buffer)[0], 2);
  EXPECT_EQ(status(own(marker)), CL_QUEUED);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clWaitForEvents(1, &behind));
  EXPECT_EQ(read(buffer)[0], 3);
}

TEST_F(Events, ProfilingLeavesCompilationOut) {
  cl_kernel kernel = kernel_of(build("kernel void k(global int* p) { *p = 1; }"), make_buffer<int>({0}));
  cl_ulong before = 0;
  ok(clGetHostTimer(device, &before));
  cl_event event = nullptr;
  ok(launch(kernel, 1, &event));
  ok(clWaitForEvents(1, &event));
  own(event);
  std::vector<cl_ulong> times{before + query<cl_ulong>(clGetKernelInfo, kernel, CL_KERNEL_COMPILE_TIME_KL)};
  EXPECT_GT(times[0], before);
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    times.push_back(query<cl_ulong>(clGetEventProfilingInfo, event, name));
  }
  EXPECT_TRUE(std::ranges::is_sorted(times));

  cl_event untimed = fill(make_queue(), make_buffer<int>({0}), 1);
  ok(clWaitForEvents(1, &untimed));
  EXPECT_EQ(clGetEventProfilingInfo(untimed, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(Events, HostThreadsShareQueuesAndAKernel) {
  constexpr size_t items = 4096;
  constexpr int rounds = 300;
  cl_mem counts = make_buffer(std::vector<int>(items));
  cl_kernel kernel =
      kernel_of(build("kernel void k(global int* p) { atomic_inc(p + get_global_id(0)); }"), counts);
  const std::array queues{queue, make_queue(), make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  const auto work = [&](int thread) {
    cl_event previous = nullptr;
    for (int round = 0; round < rounds; ++round) {
      cl_command_queue on = queues[(round + thread) % queues.size()];
      cl_event next = nullptr;
      ok(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, nullptr, previous ? 1 : 0,
                                previous ? &previous : nullptr, &next));
      if (previous) ok(clReleaseEvent(previous));
      previous = next;
      if (round % 7 == thread) ok(clFlush(on));
      if (round % 11 == thread) ok(clFinish(on));
    }
    ok(clWaitForEvents(1, &previous));
    ok(clReleaseEvent(previous));
  };
  std::vector<std::jthread> threads(4);
  for (int thread = 0; thread < 4; ++thread) threads[thread] = std::jthread(work, thread);
  threads.clear();
  EXPECT_EQ(read(counts), std::vector<int>(items, 4 * rounds));
}

}  // namespace
}  // namespace kl::test
