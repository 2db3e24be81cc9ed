// Platforms, devices, contexts, queues and events.
#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <tilewright/context.hpp>

#include "convert.hpp"
#include "gil.hpp"

namespace tilewright::python {
namespace {

using namespace nb::literals;

/// A class whose objects are equal if they show the same thing. `int_ptr` is PyOpenCL's name.
template <class Type>
nb::class_<Type> handle_class(nb::module_& module, const char* name, const char* doc) {
  const auto address = [](const Type& self) {
    return reinterpret_cast<std::uintptr_t>(self.native());
  };
  nb::class_<Type> type(module, name, doc);
  type.def_prop_ro("int_ptr", address, "The OpenCL handle.");
  if constexpr (std::equality_comparable<Type>) {
    if constexpr (std::same_as<Type, Queue>) {
      // Taking a queue's handle would loosen the bound on its backlog.
      type.def("__hash__", [](const Queue& self) {
        return reinterpret_cast<std::uintptr_t>(self.context().native());
      });
    } else {
      type.def("__hash__", address);
    }
    type.def(
        "__eq__", [](const Type& a, const Type& b) { return a == b; }, nb::is_operator());
  }
  return type;
}

void bind_devices(nb::module_& module) {
  handle_class<Platform>(module, "Platform", "One OpenCL implementation.")
      .def_prop_ro("name", &Platform::name)
      .def("get_devices", &Platform::devices, Releases())
      .def("__repr__",
           [](const Platform& self) { return fmt::format("<Platform {}>", self.name()); });
  handle_class<Device>(module, "Device", "One OpenCL device.")
      .def_prop_ro("name", &Device::name)
      .def_prop_ro("platform", &Device::platform)
      .def_prop_ro("is_gpu", &Device::is_gpu)
      .def_prop_ro("has_float64", &Device::has_float64)
      .def("__repr__", [](const Device& self) { return fmt::format("<Device {}>", self.name()); });
  handle_class<Event>(module, "Event", "The completion of one kernel.")
      .def("wait", &Event::wait, Releases())
      .def_prop_ro(
          "elapsed_time",
          [](const Event& self) { return released([&] { return self.elapsed_time(); }); },
          "Waits, and gives the run time in nanoseconds. The queue must have profiling on.");

  module.def("platforms", platforms, Releases(), "Every platform.");
  module.def("devices", devices, Releases(), "Every device, in the order that indices count.");
  module.def("find_device", find_device, "index_or_name"_a, Releases(),
             "The device with this index, or the first with this text in its name.");
  module.def("default_device", default_device, Releases(),
             "The device that TILEWRIGHT_DEVICE names; else the first GPU; else the first device.");
}

void bind_context(nb::module_& module) {
  nb::class_<Statistics>(module, "Statistics", "What a context has done and holds.")
      .def_ro("launches", &Statistics::launches)
      .def_ro("compiles", &Statistics::compiles)
      .def_ro("cache_loads", &Statistics::cache_loads)
      .def_ro("bytes_in_use", &Statistics::bytes_in_use)
      .def_ro("bytes_pooled", &Statistics::bytes_pooled)
      .def_ro("copies_to_host", &Statistics::copies_to_host)
      .def_ro("bytes_to_host", &Statistics::bytes_to_host);

  handle_class<Context>(module, "Context", "One device's arrays, compiled kernels and profiles.")
      .def(
          "__init__",
          [](Context* self, const Device& device, bool profiling) {
            released([&] { new (self) Context(device, {profiling}); });
          },
          "device"_a, nb::kw_only(), "profiling"_a = false)
      .def_prop_ro("device", &Context::device)
      .def_prop_ro("queue",
                   [](const Context& self) { return released([&] { return self.queue(); }); })
      .def_prop_ro("queues",
                   [](const Context& self) { return released([&] { return self.queues(); }); })
      .def(
          "add_queue",
          [](const Context& self, bool profiling) { return self.add_queue({profiling}); },
          nb::kw_only(), "profiling"_a = false, Releases())
      .def("synchronize", &Context::synchronize, Releases(),
           "Waits for every queue. Pending expressions stay pending.")
      .def(
          "load_profile",
          [](const Context& self, const std::filesystem::path& path) { self.load_profile(path); },
          "file_or_folder"_a, Releases(), "Loads profiles ahead of all that is loaded or found.")
      .def("load_profile_json", &Context::load_profile_json, "text"_a, Releases())
      .def("search_profiles", &Context::search_profiles, "enabled"_a, Releases(),
           "With False, only overrides, loaded profiles and untuned choices count.")
      .def(
          "load_kernels",
          [](const Context& self, const std::filesystem::path& path) { self.load_kernels(path); },
          "folder"_a, Releases(), "Uses the kernels that `tune compile` put in a folder.")
      .def("statistics", &Context::statistics, Releases())
      .def("clear_caches", &Context::clear_caches, Releases(),
           "Gives pooled memory back to the driver, and forgets compiled kernels and plans.")
      .def("__repr__", [](const Context& self) {
        return fmt::format("<Context on {}>", self.device().name());
      });

  module.def("default_context", default_context, Releases(),
             "The context of arrays that are given none.");
  module.def("set_default_context", set_default_context, "context"_a, Releases(),
             "Replaces the default context. Existing arrays keep theirs.");
}

void bind_queue(nb::module_& module) {
  handle_class<Queue>(module, "Queue", "A command queue.")
      .def_prop_ro("context", [](const Queue& self) { return self.context(); })
      .def_prop_rw(
          "precision",
          [](const Queue& self) { return name_of(released([&] { return self.precision(); })); },
          [](const Queue& self, std::string_view name) {
            released([&] { self.set_precision(parse_precision(name)); });
          },
          "That of the float32 products that name none: ieee, tf32x3 or tf32.")
      .def("synchronize", &Queue::synchronize, Releases())
      .def(
          "_set_override",
          [](const Queue& self, std::string_view name, std::string_view dtype,
             const std::string& variant, const Parameters& parameters) {
            self.set_override(name, parse_dtype(dtype), {variant, parameters});
          },
          Releases())
      .def("_get_override",
           [](const Queue& self, std::string_view name, std::string_view dtype) -> nb::object {
             const auto found =
                 released([&] { return self.get_override(name, parse_dtype(dtype)); });
             if (!found) return nb::none();
             return nb::make_tuple(found->variant, found->parameters);
           })
      .def(
          "_clear_override",
          [](const Queue& self, std::string_view name, std::string_view dtype) {
            self.clear_override(name, parse_dtype(dtype));
          },
          Releases());
}

/// For `tilewright._pyopencl`, which passes only live handles.
void bind_adoption(nb::module_& module) {
  using Address = std::uintptr_t;
  module.def("_adopt_device", [](Address id) { return Device(to_handle<cl_device_id>(id)); });
  module.def("_adopt_event", [](Address event) { return Event(to_handle<cl_event>(event)); });
  module.def(
      "_adopt_context",
      [](Address context) { return Context::adopt(to_handle<cl_context>(context)); }, Releases());
  module.def(
      "_adopt_queue",
      [](Address address, const Context* context) {
        auto* const queue = to_handle<cl_command_queue>(address);
        return context != nullptr ? context->adopt_queue(queue) : Context::adopt(queue).queue();
      },
      "queue"_a, "context"_a.none(), Releases());
}

}  // namespace

void bind_driver(nb::module_& module) {
  bind_devices(module);
  bind_context(module);
  bind_queue(module);
  bind_adoption(module);
}

}  // namespace tilewright::python
