#include "templates/builtin.hpp"

#include "templates/attention/attention.hpp"
#include "templates/chain/chain.hpp"
#include "templates/conv/conv.hpp"
#include "templates/elementwise/elementwise.hpp"
#include "templates/gemm/gemm.hpp"
#include "templates/reduce/reduce.hpp"
#include "templates/scan/scan.hpp"
#include "templates/sort/sort.hpp"
#include "templates/window/window.hpp"

namespace tilewright::kernels {

const Registry& builtin_templates() {
  // Never destroyed: a static object may compute while the process exits.
  static const Registry& builtin = *[] {
    auto* registry = new Registry;
    for (const auto add_family : {add_elementwise, add_reduce, add_gemm, add_scan, add_chain,
                                  add_attention, add_conv, add_window, add_sort})
      add_family(*registry);
    return registry;
  }();
  return builtin;
}

}  // namespace tilewright::kernels
