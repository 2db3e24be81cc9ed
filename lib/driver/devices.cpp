#include "driver/devices.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "core/identity.hpp"
#include "driver/advice.hpp"
#include "driver/driver_table.hpp"
#include "driver/opencl.hpp"
#include "driver/process.hpp"
#include "support/text.hpp"

namespace tilewright {
namespace {

using driver::query;

/// Some drivers, PoCL among them, set themselves up in a way that is not safe from two threads.
std::mutex discovery;

cl::Device wrap(const Device& device) { return cl::Device(device.native(), true); }

bool contains(std::string_view text, std::string_view part) {
  return support::lower_case(text).find(support::lower_case(part)) != std::string::npos;
}

std::vector<Device> devices_or_throw() {
  std::vector<Device> all = devices();
  if (all.empty()) {
    const std::string hint = driver::missing_devices_hint();
    throw DeviceError(
        "no OpenCL device was found. " +
        (hint.empty() ? "Install your GPU's OpenCL driver, or PoCL (pocl-opencl-icd) for the CPU."
                      : hint));
  }
  return all;
}

core::DeviceReport report_of(const Device& device) {
  const cl::Device handle = wrap(device);
  const std::string extensions = query<CL_DEVICE_EXTENSIONS>(handle);
  core::DeviceReport report{
      .platform = device.platform().name(),
      .vendor = query<CL_DEVICE_VENDOR>(handle),
      .name = device.name(),
      .device_version = query<CL_DEVICE_VERSION>(handle),
      .driver_version = query<CL_DRIVER_VERSION>(handle),
      .is_cpu = !device.is_gpu() && (query<CL_DEVICE_TYPE>(handle) & CL_DEVICE_TYPE_CPU) != 0};
  if (contains(extensions, "cl_nv_device_attribute_query")) {
    report.nvidia_architecture = 10 * query<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(handle) +
                                 query<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>(handle);
  }
  cl_uint id = 0;
  if (device.is_gpu() && contains(extensions, "cl_intel_device_attribute_query") &&
      handle.getInfo(CL_DEVICE_ID_INTEL, &id) == CL_SUCCESS)
    report.pci_id = fmt::format("{:#06x}", id);
  return report;
}

}  // namespace

std::string Platform::name() const { return query<CL_PLATFORM_NAME>(cl::Platform(id_)); }

std::vector<Device> Platform::devices() const {
  driver::enter_opencl();
  const std::lock_guard lock(discovery);
  std::vector<cl::Device> found;
  // A platform that cannot list its devices has none to offer, and must not hide the others.
  if (cl::Platform(id_).getDevices(CL_DEVICE_TYPE_ALL, &found) != CL_SUCCESS) return {};
  std::vector<Device> result;
  result.reserve(found.size());
  for (const cl::Device& device : found) result.emplace_back(device());
  return result;
}

std::string Device::name() const { return query<CL_DEVICE_NAME>(wrap(*this)); }

Platform Device::platform() const {
  cl_platform_id id = nullptr;
  driver::check(wrap(*this).getInfo(CL_DEVICE_PLATFORM, &id), "asking for a device's platform");
  return Platform(id);
}

bool Device::is_gpu() const {
  return (query<CL_DEVICE_TYPE>(wrap(*this)) & CL_DEVICE_TYPE_GPU) != 0;
}

bool Device::has_float64() const {
  return contains(query<CL_DEVICE_EXTENSIONS>(wrap(*this)), "cl_khr_fp64");
}

std::vector<Platform> platforms() {
  driver::enter_opencl();
  const std::lock_guard lock(discovery);
  std::vector<cl::Platform> found;
  // Some ICD loaders split this list in place, which would hide drivers from child processes.
  char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = drivers != nullptr ? drivers : "";
  const cl_int status = cl::Platform::get(&found);
  if (drivers != nullptr && drivers != whole) whole.copy(drivers, whole.size());
  if (status != CL_SUCCESS) return {};
  std::vector<Platform> result;
  result.reserve(found.size());
  for (const cl::Platform& platform : found) result.emplace_back(platform());
  return result;
}

std::vector<Device> devices() {
  std::vector<Device> all;
  for (const Platform& platform : platforms()) {
    for (const Device& device : platform.devices()) all.push_back(device);
  }
  return all;
}

Device find_device(std::string_view index_or_name) {
  const std::vector<Device> all = devices_or_throw();
  // A number past the last index may be part of a name, such as "4090".
  const auto index = support::parse_integer(index_or_name);
  if (index && *index >= 0 && *index < std::ssize(all)) return all[*index];
  const bool may_be_name = !index || *index >= 100;
  std::string listing;
  for (size_t at = 0; at < all.size(); ++at) {
    if (may_be_name && contains(all[at].name(), index_or_name)) return all[at];
    listing += fmt::format("{}{}: {}", at > 0 ? "; " : "", at, all[at].name());
  }
  if (const std::string hint = driver::missing_devices_hint(); !hint.empty())
    listing += ". " + hint;
  throw DeviceError(
      fmt::format("no OpenCL device matches '{}'; there are {}", index_or_name, listing));
}

Device default_device() {
  if (const std::string wanted = support::environment("TILEWRIGHT_DEVICE"); !wanted.empty()) {
    return find_device(wanted);
  }
  const std::vector<Device> all = devices_or_throw();
  const auto gpu = std::find_if(all.begin(), all.end(), [](const Device& d) { return d.is_gpu(); });
  return gpu != all.end() ? *gpu : all.front();
}

core::DeviceInfo driver::describe(const Device& device) {
  const cl::Device handle = wrap(device);
  const core::DeviceReport report = report_of(device);
  const cl_device_fp_config floats = query<CL_DEVICE_SINGLE_FP_CONFIG>(handle);

  core::DeviceInfo info;
  info.identity = core::identify(report);
  info.former_identity = core::former_identity(report);
  info.name = report.name;
  info.driver = fmt::format("{}, driver {}", report.device_version, report.driver_version);
  info.is_cpu = report.is_cpu;
  info.compute_units = query<CL_DEVICE_MAX_COMPUTE_UNITS>(handle);
  // Every kernel is launched in one dimension.
  info.max_group_size = std::min(query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(handle),
                                 query<CL_DEVICE_MAX_WORK_ITEM_SIZES>(handle).at(0));
  info.local_memory = query<CL_DEVICE_LOCAL_MEM_SIZE>(handle);
  info.max_argument_bytes = query<CL_DEVICE_MAX_PARAMETER_SIZE>(handle);
  info.max_allocation = query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(handle);
  info.global_memory = query<CL_DEVICE_GLOBAL_MEM_SIZE>(handle);
  info.vector_bytes =
      std::clamp<int64_t>(4 * query<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(handle), 16, 64);
  info.has_float64 = device.has_float64();
  info.has_fma = (floats & CL_FP_FMA) != 0;
  info.has_exact_divide = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  driver::apply_driver_table(report, info);
  return info;
}

}  // namespace tilewright
