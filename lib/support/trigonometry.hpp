// Functions that are right to a double's last place or so for any angle, however large.
#pragma once

namespace tilewright::support {

long double sine(double angle);
long double cosine(double angle);
long double tangent(double angle);

}  // namespace tilewright::support
