/// Templates of your own: OpenCL kernels with a declaration in JSON. See docs/templates.md.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tilewright/array.hpp>
#include <tilewright/context.hpp>

namespace tilewright {

namespace detail {
struct UserTemplateState;
}

/// Scalars and sizes by name.
using NamedValues = std::map<std::string, Scalar, std::less<>>;

struct CallOptions {
  /// By default that of the arrays which declare none; if there are none, the first declared.
  std::optional<DType> dtype{};
  /// For a call with no array; by default the default context.
  std::optional<Context> context{};
};

struct ChoiceOptions {
  /// By default the first declared.
  std::optional<DType> dtype{};
  /// Files or folders, which are asked before the profiles that look-up finds; the last one first.
  std::vector<std::string> profiles{};
};

/// A handle. Safe from many threads.
class UserTemplate {
 public:
  const std::string& name() const;
  TemplateInfo info() const;
  /// The names of the inputs and the inouts, in the order in which a call takes them.
  std::vector<std::string> inputs() const;

  /// Gives the outputs and the inouts, in the declared order. `values` has the scalars that are not
  /// computed, and the sizes that no shape tells. The results are pending, unless there is an
  /// inout: then the kernels are launched at once, and update it in place.
  /// Throws ValueError or TypeError, and what `add_to` throws.
  std::vector<Array> operator()(std::vector<Array> arrays, const NamedValues& values = {},
                                const CallOptions& options = {}) const;

  /// Registers it, as its first call in a context does, so that overrides can name it.
  /// Throws ValueError if the context has a different template of the same name.
  void add_to(const Context& context) const;

  /// What a call with these sizes would run on a device. Compiles nothing, but reads the profiles
  /// each time. Throws ValueError if a size is missing or unknown, or if no candidate is valid.
  TemplateChoice choose(const Device& device, const Parameters& sizes,
                        const ChoiceOptions& options = {}) const;
  TemplateChoice choose(cl_device_id device, const Parameters& sizes,
                        const ChoiceOptions& options = {}) const {
    return choose(Device(device), sizes, options);
  }
  /// The same by a context's profiles, and by the overrides of its default queue.
  TemplateChoice choose(const Context& context, const Parameters& sizes,
                        std::optional<DType> dtype = std::nullopt) const;

  /// What it was made from: `make_template` of these two gives the same template.
  const std::string& declaration() const;
  const std::map<std::string, std::string>& sources() const;

 private:
  friend detail::Internals;
  explicit UserTemplate(std::shared_ptr<const detail::UserTemplateState> state)
      : state_(std::move(state)) {}

  std::shared_ptr<const detail::UserTemplateState> state_;
};

/// Reads a declaration, and the files that it names, which are found from its folder.
/// Throws ValueError with the file, the place and the cause.
UserTemplate load_template(const std::string& path);

/// The same from JSON text. `sources` has the bytes of each file that it names; no file is read.
UserTemplate make_template(const std::string& declaration,
                           const std::map<std::string, std::string>& sources);

}  // namespace tilewright
