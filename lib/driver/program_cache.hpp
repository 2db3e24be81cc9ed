// From source to kernel, compiling as seldom as possible.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "core/kernel_form.hpp"
#include "driver/binary_cache.hpp"
#include "driver/kernel.hpp"
#include "support/lru_cache.hpp"

namespace tilewright::driver {

/// Looks in memory, then on disk, then compiles. Not safe from two threads.
class ProgramCache {
 public:
  using Forms = std::span<const core::KernelForm>;

  ProgramCache(cl::Context context, cl::Device device, const core::DeviceInfo& info);

  /// `label` names the program in logs. Throws DeviceError with the compiler's messages. A program
  /// that is compiled is checked for the `forms`, which must follow from its source, before it is
  /// kept; that throws ValueError.
  std::shared_ptr<Kernel> kernel(const std::string& source, const std::string& name,
                                 const std::string& label, Forms forms = {});
  /// The same if the program is in memory; else null.
  std::shared_ptr<Kernel> find(const std::string& source, const std::string& name);
  /// Adds a folder to look in, before the user's cache. It is never written to. Warns of what in it
  /// is of no use.
  void add_folder(const std::filesystem::path& folder);
  void clear() { programs_.clear(); }

  int64_t compiles() const { return compiles_; }
  int64_t loads() const { return loads_; }

 private:
  struct Entry {
    cl::Program program;
    std::map<std::string, std::shared_ptr<Kernel>> kernels;
  };

  cl::Program build(const std::string& source, const std::string& label, Forms forms);
  std::optional<cl::Program> find_on_disk(const std::string& key) const;
  std::optional<cl::Program> load(const std::string& binary) const;
  cl::Program compile(const std::string& source, const std::string& label, Forms forms) const;
  std::string binary_of(const cl::Program& program) const;

  cl::Context context_;
  cl::Device device_;
  std::string options_;
  std::string key_prefix_;
  support::LruCache<std::string, Entry> programs_;
  std::vector<BinaryCache> added_;
  BinaryCache disk_;
  int64_t compiles_ = 0;
  int64_t loads_ = 0;
};

}  // namespace tilewright::driver
