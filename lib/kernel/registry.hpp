// A set of templates.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "kernel/template.hpp"

namespace tilewright::kernels {

/// A value. Copies share their templates, each of which lasts as long as any registry that has it.
class Registry {
 public:
  /// Throws ValueError if the name is taken, or if the declaration lacks a part.
  const Template& add(Template declared);

  /// Throws ValueError.
  const Template& at(std::string_view name) const;
  /// Null if there is no such template.
  const Template* find(std::string_view name) const;
  /// In the order in which they were added.
  std::vector<const Template*> all() const;

 private:
  std::vector<std::shared_ptr<const Template>> templates_;
};

}  // namespace tilewright::kernels
