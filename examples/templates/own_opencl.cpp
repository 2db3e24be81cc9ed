// A program that keeps its own OpenCL code. It asks Tilewright one thing: how to build and launch
// the histogram on this device, by the profiles that are shipped with it.
//
//   own_opencl FOLDER      where FOLDER is that of this file
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include <CL/opencl.hpp>
#include <tilewright/user_template.hpp>

namespace {

cl::NDRange range_of(const std::vector<size_t>& extents) {
  if (extents.size() == 1) return {extents[0]};
  if (extents.size() == 2) return {extents[0], extents[1]};
  return {extents[0], extents[1], extents[2]};
}

std::vector<cl_int> histogram(const std::string& folder, const std::vector<float>& values,
                              int bins) {
  const cl::Device device = cl::Device::getDefault();
  const tilewright::TemplateChoice choice =
      tilewright::load_template(folder + "/histogram/histogram.json")
          .choose(device(), {{"N", std::ssize(values)}, {"B", bins}},
                  {.profiles = {folder + "/profiles"}});
  std::cout << choice.variant << ' ' << choice.options << ", from: " << choice.origin << '\n';

  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const cl::Program program(context, choice.source);
  program.build(choice.options.c_str());

  const std::string in_local_memory = "copies";
  std::map<std::string, cl::Buffer> buffers;
  for (const auto& [name, bytes] : choice.bytes) {
    if (name != in_local_memory) buffers[name] = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
  }
  cl::copy(queue, values.begin(), values.end(), buffers.at("values"));

  for (const tilewright::LaunchInfo& launch : choice.launches) {
    cl::Kernel kernel(program, launch.kernel.c_str());
    for (cl_uint at = 0; at < launch.arguments.size(); ++at) {
      const std::string& name = launch.arguments[at];
      if (name == in_local_memory) {
        kernel.setArg(at, cl::Local(choice.bytes.at(name)));
      } else if (buffers.contains(name)) {
        kernel.setArg(at, buffers.at(name));
      } else {
        kernel.setArg(at, static_cast<cl_int>(choice.values.at(name)));
      }
    }
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, range_of(launch.items),
                               range_of(launch.group));
  }

  std::vector<cl_int> counts(bins);
  cl::copy(queue, buffers.at("counts"), counts.begin(), counts.end());
  return counts;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    // A little more than the squares of 0, 0.1, ..., 0.9, over and over.
    std::vector<float> values(1'000'000);
    for (size_t at = 0; at < values.size(); ++at)
      values[at] = static_cast<float>(at % 10 * (at % 10)) / 100 + 0.001F;
    const std::vector<cl_int> counts = histogram(argc > 1 ? argv[1] : ".", values, 4);
    std::cout << "counts =";
    for (const cl_int count : counts) std::cout << ' ' << count;
    std::cout << '\n';
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
