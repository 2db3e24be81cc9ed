/// OpenCL platforms, devices and events.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// OpenCL's handle types, declared as <CL/cl.h> declares them, so that users need not include it.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
using cl_platform_id = struct _cl_platform_id*;
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;
using cl_event = struct _cl_event*;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tilewright {

class Device;

/// One OpenCL implementation.
class Platform {
 public:
  explicit Platform(cl_platform_id id) : id_(id) {}

  std::string name() const;
  std::vector<Device> devices() const;
  cl_platform_id native() const { return id_; }

  friend bool operator==(const Platform&, const Platform&) = default;

 private:
  cl_platform_id id_;
};

/// One OpenCL device.
class Device {
 public:
  explicit Device(cl_device_id id) : id_(id) {}

  std::string name() const;
  Platform platform() const;
  bool is_gpu() const;
  bool has_float64() const;
  cl_device_id native() const { return id_; }

  friend bool operator==(const Device&, const Device&) = default;

 private:
  cl_device_id id_;
};

/// Every platform; none if no OpenCL driver is installed.
std::vector<Platform> platforms();
/// Every device of every platform, in the order that device indices count.
std::vector<Device> devices();
/// The device with this index, or the first with this text in its name, in any letter case.
/// Throws DeviceError, which lists the devices.
Device find_device(std::string_view index_or_name);
/// The device that `TILEWRIGHT_DEVICE` names; else the first GPU; else the first device.
Device default_device();

/// The completion of one kernel.
class Event {
 public:
  /// Shares the caller's event.
  explicit Event(cl_event event);

  void wait() const;
  /// Waits, and gives the kernel's run time in nanoseconds. Its queue must have profiling on.
  std::int64_t elapsed_time() const;
  cl_event native() const { return event_.get(); }

 private:
  std::shared_ptr<_cl_event> event_;
};

}  // namespace tilewright
