/* On the host, cuda::std is the host's own library. */
#ifndef DLGPU_CC_STANDARD_H
#define DLGPU_CC_STANDARD_H

#include <array>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

namespace cuda {
namespace std = ::std;
}

#endif
