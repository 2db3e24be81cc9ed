#include <algorithm>

#include <fmt/format.h>
#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>
#include <tilewright/execution.hpp>
#include <tilewright/user_template.hpp>

#include "core/overlap.hpp"
#include "driver/devices.hpp"
#include "runtime/choices.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"
#include "support/paths.hpp"
#include "templates/declared/choice.hpp"
#include "templates/declared/operation.hpp"

namespace tilewright {

struct detail::UserTemplateState {
  kernels::Template tmpl;
};

namespace {

using detail::Internals;
using kernels::Declaration;
using kernels::DeclaredArgument;
using kernels::Template;
using runtime::Session;

UserTemplate handle_for(Declaration declaration) {
  return Internals::make<UserTemplate>(std::make_shared<const detail::UserTemplateState>(
      detail::UserTemplateState{kernels::template_of(std::move(declaration))}));
}

/// The library's own copy of the template, which is added if there is none.
const Template& registered(profile::Library& library, const Template& tmpl) {
  const Template* known = library.templates().find(tmpl.name);
  if (known == nullptr) return library.add_template(tmpl);
  if (known->declaration && known->declaration->identity == tmpl.declaration->identity)
    return *known;
  throw ValueError(fmt::format(
      "{}: a different template is named {} already, {}", tmpl.declaration->text.origin, tmpl.name,
      known->declaration ? fmt::format("from {}; use another name, or a new context",
                                       known->declaration->text.origin)
                         : "which is built in; use another name"));
}

kernels::Problem problem_of(const Template& tmpl, const Parameters& given,
                            std::optional<DType> dtype) {
  const Declaration& declaration = *tmpl.declaration;
  if (dtype) kernels::check_dtype(declaration, *dtype);
  core::Sizes sizes;
  for (const auto& [name, value] : given) sizes.set(name, value);
  kernels::Problem problem = tmpl.problem(sizes, dtype.value_or(declaration.dtypes.front()));
  for (const std::string& name : declaration.sizes) {
    if (sizes.value_or(name, 0) < 1)
      throw ValueError(
          fmt::format("{}: the size {} must be given, and at least 1", tmpl.name, name));
  }
  return problem;
}

TemplateChoice describe(const Declaration& declaration, const profile::Choice& chosen,
                        const core::DeviceInfo& device, const kernels::Problem& problem) {
  TemplateChoice choice = kernels::describe_choice(declaration, chosen.candidate, device, problem);
  choice.origin = chosen.origin;
  return choice;
}

bool may_share_elements(const Array& a, const Array& b) {
  return Internals::view(a).node == Internals::view(b).node &&
         core::may_overlap(Internals::view(a).layout, Internals::view(b).layout);
}

/// Writes the results in one statement: each inout's to that array, and the others to new ones.
std::vector<Array> update(const Declaration& declaration, const std::vector<Array>& arrays,
                          std::vector<Array> results) {
  std::vector<Array> targets;
  auto array = arrays.begin();
  for (const DeclaredArgument& argument : declaration.arguments) {
    if (argument.kind == DeclaredArgument::inout) {
      if (std::ranges::any_of(
              targets, [&](const Array& each) { return may_share_elements(each, *array); })) {
        throw ValueError(fmt::format("{}: {} may share elements with another inout",
                                     declaration.name, argument.name));
      }
      targets.push_back(*array);
    }
    if (argument.kind == DeclaredArgument::output) {
      const Array& result = results[targets.size()];
      targets.push_back(empty(result.shape(), result.dtype(), result.context()));
    }
    if (argument.is_read()) ++array;
  }
  enqueue(assign(targets, std::move(results)));
  return targets;
}

}  // namespace

const std::string& UserTemplate::name() const { return state_->tmpl.name; }
TemplateInfo UserTemplate::info() const { return state_->tmpl.info(); }
const std::string& UserTemplate::declaration() const { return state_->tmpl.declaration->text.json; }

const std::map<std::string, std::string>& UserTemplate::sources() const {
  return state_->tmpl.declaration->text.files;
}

std::vector<std::string> UserTemplate::inputs() const {
  std::vector<std::string> names;
  for (const DeclaredArgument& argument : state_->tmpl.declaration->arguments) {
    if (argument.is_read()) names.push_back(argument.name);
  }
  return names;
}

std::vector<Array> UserTemplate::operator()(std::vector<Array> arrays, const NamedValues& values,
                                            const CallOptions& options) const {
  const Declaration& declaration = *state_->tmpl.declaration;
  const bool updates = std::ranges::count(declaration.arguments, DeclaredArgument::inout,
                                          &DeclaredArgument::kind) > 0;
  std::vector<Array> results;
  {
    Session session(options.context  ? *options.context
                    : arrays.empty() ? default_context()
                                     : arrays.front().context(),
                    name());
    const Template& tmpl = registered(session.site().context.profiles, state_->tmpl);
    kernels::DeclaredCall call{{}, values, options.dtype};
    call.arrays.reserve(arrays.size());
    for (Array& array : arrays)
      call.arrays.push_back(updates ? session.look(array) : session.take(array));
    for (auto& view : kernels::call_declared(tmpl.declaration, session.context(), std::move(call)))
      results.push_back(session.give(std::move(view)));
  }
  if (!updates) return results;
  return update(declaration, arrays, std::move(results));
}

void UserTemplate::add_to(const Context& context) const {
  const Session session(context, name());
  registered(session.site().context.profiles, state_->tmpl);
}

TemplateChoice UserTemplate::choose(const Device& device, const Parameters& sizes,
                                    const ChoiceOptions& options) const {
  const kernels::Problem problem = problem_of(state_->tmpl, sizes, options.dtype);
  const core::DeviceInfo info = driver::describe(device);
  profile::Library library(info);
  const Template& tmpl = registered(library, state_->tmpl);
  for (const std::string& path : options.profiles) library.load(support::to_path(path));
  return describe(*tmpl.declaration, library.choose(tmpl, problem).front(), info, problem);
}

TemplateChoice UserTemplate::choose(const Context& context, const Parameters& sizes,
                                    std::optional<DType> dtype) const {
  const kernels::Problem problem = problem_of(state_->tmpl, sizes, dtype);
  const Session session(context, name());
  const runtime::Site site = session.site();
  const Template& tmpl = registered(site.context.profiles, state_->tmpl);
  return describe(*tmpl.declaration, runtime::first_choice(site, tmpl, problem), site.context.info,
                  problem);
}

UserTemplate load_template(const std::string& path) {
  return handle_for(kernels::read_declaration(support::to_path(path)));
}

UserTemplate make_template(const std::string& declaration,
                           const std::map<std::string, std::string>& sources) {
  return handle_for(kernels::parse_declaration({"the declaration", declaration, sources}));
}

}  // namespace tilewright
