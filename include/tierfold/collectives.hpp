// tierfold::WarpReduce, WarpScan, BlockReduce and BlockScan: the methods and template arguments of CUB's and hipCUB's
// classes, in the order of docs/order.md, so that `namespace cub = tierfold;` moves a kernel over. They take any
// trivially copyable type, and any associative functor or lambda, which sees only real, adjacent operands, left first.
// For nvcc, NVRTC, hipcc and the lockstep executor, from C++14. docs/kernels.md is the manual.
#ifndef TIERFOLD_COLLECTIVES_HPP
#define TIERFOLD_COLLECTIVES_HPP

#include "detail/block_classes.hpp"
#include "detail/warp_classes.hpp"

#endif
