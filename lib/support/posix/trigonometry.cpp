#include "support/trigonometry.hpp"

#include <cmath>

namespace tilewright::support {

long double sine(double angle) { return std::sin(static_cast<long double>(angle)); }
long double cosine(double angle) { return std::cos(static_cast<long double>(angle)); }
long double tangent(double angle) { return std::tan(static_cast<long double>(angle)); }

}  // namespace tilewright::support
