// Templates of the user's own.
#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <tilewright/tilewright.hpp>

#include "convert.hpp"
#include "gil.hpp"

namespace tilewright::python {
namespace {

using namespace nb::literals;

template <class Value>
Value cast_or_refuse(nb::handle object, const std::string& name, std::string_view kind) {
  try {
    return nb::cast<Value>(object);
  } catch (const nb::cast_error&) {
    throw TypeError(fmt::format("{} must be {}, not {}", name, kind, nb::repr(object).c_str()));
  }
}

nb::object call(const UserTemplate& self, const nb::args& objects, const nb::kwargs& named) {
  NamedValues values;
  CallOptions options;
  for (const auto& [key, value] : named) {
    const auto name = nb::cast<std::string>(key);
    if (name == "dtype") {
      options.dtype = to_optional_dtype(value);
    } else if (name == "context") {
      options.context = cast_or_refuse<std::optional<Context>>(value, name, "a Context");
    } else {
      values.emplace(name, to_scalar(value));
    }
  }
  const Array* beside = nullptr;
  for (const nb::handle object : objects) beside = beside != nullptr ? beside : as_array(object);
  std::vector<Array> arrays;
  for (const nb::handle object : objects) arrays.push_back(to_array(object, beside));
  std::vector<Array> results = released([&] { return self(std::move(arrays), values, options); });
  if (results.size() == 1) return nb::cast(std::move(results.front()));
  return nb::tuple(nb::cast(std::move(results)));
}

TemplateChoice choose(const UserTemplate& self, const nb::kwargs& named) {
  Parameters sizes;
  std::optional<DType> dtype;
  std::optional<Context> context;
  for (const auto& [key, value] : named) {
    const auto name = nb::cast<std::string>(key);
    if (name == "dtype") {
      dtype = to_optional_dtype(value);
    } else if (name == "context") {
      context = cast_or_refuse<std::optional<Context>>(value, name, "a Context");
    } else {
      sizes[name] = cast_or_refuse<std::int64_t>(value, name, "an integer");
    }
  }
  return released(
      [&] { return self.choose(context ? *context : default_context(), sizes, dtype); });
}

nb::bytes to_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

void bind_choice(nb::module_& module) {
  nb::class_<LaunchInfo>(module, "Launch", "One call of clEnqueueNDRangeKernel.")
      .def_ro("kernel", &LaunchInfo::kernel)
      .def_ro("items", &LaunchInfo::items, "The global size, a multiple of `group`.")
      .def_ro("group", &LaunchInfo::group, "The local size.")
      .def_ro("arguments", &LaunchInfo::arguments, "The names of the kernel's arguments.");
  nb::class_<TemplateChoice>(module, "TemplateChoice", "How to build and launch a template.")
      .def_ro("variant", &TemplateChoice::variant)
      .def_ro("parameters", &TemplateChoice::parameters)
      .def_ro("origin", &TemplateChoice::origin, "Where the parameters came from.")
      .def_ro("options", &TemplateChoice::options, "For the OpenCL compiler.")
      .def_ro("source", &TemplateChoice::source)
      .def_ro("launches", &TemplateChoice::launches)
      .def_ro("values", &TemplateChoice::values, "The scalars that the declaration computes.")
      .def_ro("bytes", &TemplateChoice::bytes, "The size of each array that a launch takes.")
      .def("__repr__", [](const TemplateChoice& self) {
        return fmt::format("<TemplateChoice {} ({})>",
                           to_string(Candidate{self.variant, self.parameters}), self.origin);
      });
}

}  // namespace

void bind_user_templates(nb::module_& module) {
  bind_choice(module);
  nb::class_<UserTemplate>(module, "UserTemplate", "OpenCL kernels with a declaration.")
      .def_prop_ro("name", &UserTemplate::name)
      .def_prop_ro("inputs", &UserTemplate::inputs, "The arrays that a call takes, in order.")
      .def_prop_ro("sizes", [](const UserTemplate& self) { return self.info().sizes; })
      .def("__call__", call,
           "Takes the arrays in order, and scalars, sizes, `dtype` and `context` by name.")
      .def("choose", choose,
           "What a call with these sizes would run. Also takes `dtype` and `context`.")
      .def("_add_to", &UserTemplate::add_to, Releases())
      .def("_files",
           [](const UserTemplate& self) {
             nb::dict files;
             for (const auto& [name, text] : self.sources()) files[name.c_str()] = to_bytes(text);
             return nb::make_tuple(to_bytes(self.declaration()), files);
           })
      .def("__repr__",
           [](const UserTemplate& self) { return fmt::format("<UserTemplate {}>", self.name()); });
  module.def(
      "load_template", [](const std::filesystem::path& path) { return load_template(path); },
      "path"_a, Releases(), "Reads a declaration, and the files that it names.");
  module.def("_make_template",
             [](const std::string& declaration, const std::map<std::string, nb::bytes>& files) {
               std::map<std::string, std::string> sources;
               for (const auto& [name, bytes] : files)
                 sources[name].assign(bytes.c_str(), bytes.size());
               return make_template(declaration, sources);
             });
}

}  // namespace tilewright::python
