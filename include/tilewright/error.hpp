/// The exceptions that Tilewright throws.
#pragma once

#include <stdexcept>

namespace tilewright {

/// The base of every error.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An argument has a wrong value: shapes that do not match, mixed contexts, invalid parameters.
struct ValueError : Error {
  using Error::Error;
};

/// An operation does not exist for a dtype.
struct TypeError : Error {
  using Error::Error;
};

/// An index is out of range.
struct IndexError : Error {
  using Error::Error;
};

/// An axis is out of range.
struct AxisError : ValueError {
  using ValueError::ValueError;
};

/// An integer scalar does not fit the dtype that it must take.
struct OverflowError : ValueError {
  using ValueError::ValueError;
};

/// A profile cannot be read. The message gives the file, the place and the cause.
struct ProfileError : ValueError {
  using ValueError::ValueError;
};

/// The device cannot hold an array. The context stays usable.
struct MemoryError : Error {
  using Error::Error;
};

/// There is no device, or the OpenCL driver refused a call or a kernel.
struct DeviceError : Error {
  using Error::Error;
};

}  // namespace tilewright
