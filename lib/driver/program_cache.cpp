#include "driver/program_cache.hpp"

#include <chrono>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "driver/advice.hpp"
#include "driver/hopper.hpp"
#include "driver/kernel_form.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace tilewright::driver {
namespace {

constexpr size_t max_programs = 512;

std::filesystem::path kernel_folder() {
  const std::filesystem::path folder = support::cache_folder();
  if (folder.empty() || support::environment("TILEWRIGHT_DISK_CACHE") == "0") return {};
  return folder / "kernels";
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, cl::Device device, const core::DeviceInfo& info)
    : context_(std::move(context)),
      device_(std::move(device)),
      options_(info.has_exact_divide ? "-w -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"
                                     : "-w -cl-std=CL1.2"),
      key_prefix_(
          fmt::format("{}\n{}\n{}\n{}\n", TILEWRIGHT_VERSION, info.name, info.driver, options_)),
      programs_(max_programs),
      disk_(kernel_folder()) {}

std::shared_ptr<Kernel> ProgramCache::kernel(const std::string& source, const std::string& name,
                                             const std::string& label, Forms forms) {
  if (auto kernel = find(source, name)) return kernel;
  programs_.insert(source, {build(source, label, forms), {}});
  return find(source, name);
}

std::shared_ptr<Kernel> ProgramCache::find(const std::string& source, const std::string& name) {
  Entry* const entry = programs_.find(source);
  if (entry == nullptr) return nullptr;
  std::shared_ptr<Kernel>& kernel = entry->kernels[name];
  if (!kernel) kernel = std::make_shared<Kernel>(entry->program, name);
  return kernel;
}

void ProgramCache::add_folder(const std::filesystem::path& folder) {
  const auto warn = [&](const std::string& fault) {
    support::warn(fmt::format("passing over kernels in {}: {}", folder.string(), fault));
  };
  BinaryCache cache(folder, false);
  try {
    const auto [fitting, foreign, damaged] = cache.take_census(key_prefix_);
    if (damaged > 0)
      warn(fmt::format("{} of {} files are damaged", damaged, fitting + foreign + damaged));
    if (fitting > 0) return added_.push_back(std::move(cache));
    // One folder may serve several devices, so foreign files beside fitting ones are no fault.
    if (foreign > 0) warn("they were compiled for another device, driver or release of Tilewright");
    if (foreign + damaged == 0) warn("it holds none");
  } catch (const std::filesystem::filesystem_error& error) {
    warn(error.code().message());
  }
}

std::optional<cl::Program> ProgramCache::find_on_disk(const std::string& key) const {
  for (const BinaryCache& cache : added_) {
    const std::optional<std::string> binary = cache.load(key);
    if (!binary) continue;
    if (auto program = load(*binary)) return program;
    support::warn(fmt::format("passing over kernels in {}: the driver refuses some of them",
                              cache.folder().string()));
  }
  const std::optional<std::string> binary = disk_.load(key);
  return binary ? load(*binary) : std::nullopt;
}

cl::Program ProgramCache::build(const std::string& source, const std::string& label, Forms forms) {
  const std::string key = key_prefix_ + source + '\0';
  if (const auto program = find_on_disk(key)) {
    ++loads_;
    if (support::logging()) support::log("load " + label);
    return *program;
  }
  const auto start = std::chrono::steady_clock::now();
  cl::Program program = compile(source, label, forms);
  ++compiles_;
  std::string binary;
  if (has_hopper_instructions(source)) {
    binary = unlock_hopper_instructions(binary_of(program));
    const std::optional<cl::Program> unlocked = load(binary);
    if (!unlocked) throw DeviceError(fmt::format("{} does not load for sm_90a", label));
    program = *unlocked;
  } else if (disk_.writable()) {
    binary = binary_of(program);
  }
  if (disk_.writable() && !binary.empty()) disk_.store(key, binary);
  if (support::logging()) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    support::log(fmt::format("compile {} in {:.2f} s", label, taken.count()));
  }
  return program;
}

std::optional<cl::Program> ProgramCache::load(const std::string& binary) const {
  cl_int status = CL_SUCCESS;
  const cl::Program::Binaries binaries{{binary.begin(), binary.end()}};
  cl::Program program(context_, {device_}, binaries, nullptr, &status);
  if (status != CL_SUCCESS || program.build({device_}, options_.c_str()) != CL_SUCCESS)
    return std::nullopt;
  return program;
}

cl::Program ProgramCache::compile(const std::string& source, const std::string& label,
                                  Forms forms) const {
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, source, false, &status);
  check(status, "making a program");
  status =
      program.build({device_}, (options_ + (forms.empty() ? "" : " -cl-kernel-arg-info")).c_str());
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw DeviceError(fmt::format("{} does not compile:\n{}{}", label,
                                  program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_),
                                  unusable_cache_hint(Device(device_()).platform())));
  }
  check(status, "compiling " + label);
  for (const core::KernelForm& form : forms) check_form(program, form);
  return program;
}

/// Empty if the driver gives none.
std::string ProgramCache::binary_of(const cl::Program& program) const {
  cl_int status = CL_SUCCESS;
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>(&status);
  if (status != CL_SUCCESS) return "";
  // An adopted context may have other devices, for which nothing was built.
  for (const auto& binary : binaries) {
    if (!binary.empty()) return {binary.begin(), binary.end()};
  }
  return "";
}

}  // namespace tilewright::driver
