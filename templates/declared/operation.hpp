// The one operation that runs any declared template.
#pragma once

#include <map>

#include "templates/declared/declared.hpp"

namespace tilewright::kernels {

struct DeclaredCall {
  /// The inputs and the inouts, in the declared order.
  std::vector<View> arrays;
  /// The scalars that are not computed, and any of the sizes.
  std::map<std::string, Scalar, std::less<>> values;
  /// By default that of the arrays which declare none; if there are none, the first declared.
  std::optional<DType> dtype;
};

/// The outputs and the new values of the inouts, pending, in the declared order. The context must
/// have the template by the time that they are planned. Throws ValueError or TypeError.
std::vector<View> call_declared(const SharedDeclaration& declaration, const Context& context,
                                DeclaredCall call);

/// For Template::make_core.
std::shared_ptr<const expression::Core> described_core(const SharedDeclaration& declaration,
                                                       const CoreDescription& description);

/// Throws TypeError unless the template is declared for the dtype.
void check_dtype(const Declaration& declaration, DType dtype);

/// The arguments that are the operation's operands, in their order: the inouts, the inputs, and the
/// scalars that the caller gives. Its results are the others' and the inouts', as declared.
std::vector<size_t> operands_of(const Declaration& declaration);

}  // namespace tilewright::kernels
