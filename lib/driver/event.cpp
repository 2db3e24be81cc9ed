#include <tilewright/device.hpp>
#include <tilewright/error.hpp>

#include "driver/opencl.hpp"
#include "driver/process.hpp"

namespace tilewright {

Event::Event(cl_event event) {
  driver::check(clRetainEvent(event), "sharing an event");
  event_.reset(event, [](cl_event dead) {
    if (driver::may_release()) clReleaseEvent(dead);
  });
}

void Event::wait() const {
  driver::enter_opencl();
  driver::check(cl::Event(native(), true).wait(), "waiting for the device");
}

std::int64_t Event::elapsed_time() const {
  wait();
  const cl::Event event(native(), true);
  cl_ulong start = 0;
  cl_ulong end = 0;
  const cl_int status = event.getProfilingInfo(CL_PROFILING_COMMAND_START, &start);
  if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
    throw DeviceError("elapsed_time: the event's queue was made without profiling");
  }
  driver::check(status, "reading an event's start");
  driver::check(event.getProfilingInfo(CL_PROFILING_COMMAND_END, &end), "reading an event's end");
  return static_cast<std::int64_t>(end - start);
}

}  // namespace tilewright
