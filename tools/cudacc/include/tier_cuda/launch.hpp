// Launches. The translator turns kernel<<<shape>>>(arguments) into launcher(find, call, name, site, shape)(arguments),
// where find(take) is take(kernel), and call(arguments...) is kernel(arguments...).
#ifndef TIER_CUDA_LAUNCH_HPP
#define TIER_CUDA_LAUNCH_HPP

#include "language.hpp"

extern "C" __attribute__((weak, visibility("hidden"))) char __start_tier_managed[], __stop_tier_managed[];

namespace tier_cuda {

template <class T> void check_argument(const tier_cuda_launch_request &request, int index, const T &argument) {
  if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
    bool is_managed = (uintptr_t)argument - (uintptr_t)__start_tier_managed <
                      (uintptr_t)__stop_tier_managed - (uintptr_t)__start_tier_managed;
    if (!is_managed) tier_cuda_check_argument(argument, index, request.name, request.site);
  }
}

template <class Call, class... Arguments>
cudaError_t launch(tier_cuda_launch_request request, Call call, const Arguments &...arguments) {
  [[maybe_unused]] int index = 0;
  (check_argument(request, index++, arguments), ...);
  auto thread = [=] { call(arguments...); };
  request.run = [](const void *closure) { (*static_cast<const decltype(thread) *>(closure))(); };
  request.arguments = &thread;
  request.arguments_size = sizeof thread;
  return tier_cuda_launch(&request);
}

// For a kernel that is overloaded, or whose template arguments are deduced.
template <class Call> struct Launcher {
  template <class... Arguments> void operator()(Arguments... arguments) const { launch(request, call, arguments...); }
  tier_cuda_launch_request request;
  Call call;
};

// For one whose parameters are known, so that the host converts the arguments, and 0 or {} may be one.
template <class Call, class... Parameters> struct TypedLauncher {
  void operator()(Parameters... arguments) const { launch(request, kernel, arguments...); }

  template <class... Arguments, std::enable_if_t<sizeof...(Arguments) != sizeof...(Parameters), int> = 0>
  void operator()(Arguments... arguments) const {
    launch(request, call, arguments...); // with the kernel's default arguments
  }

  tier_cuda_launch_request request;
  Call call;
  void (*kernel)(Parameters...);
};

struct Take {
  template <class Kernel> Kernel *operator()(Kernel *kernel) const { return kernel; }
};

inline tier_cuda_launch_request request_of(const char *name, const char *site, dim3 grid, dim3 block, size_t shared) {
  tier_cuda_launch_request request = {name, site, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared};
#ifdef __HIPCC__
  request.is_hip = true;
#endif
  return request;
}

template <class Call, class... Parameters>
TypedLauncher<Call, Parameters...> typed(tier_cuda_launch_request request, Call call, void (*kernel)(Parameters...)) {
  request.kernel = (const void *)kernel;
  return {request, call, kernel};
}

template <class Find, class Call>
auto launcher(Find find, Call call, const char *name, const char *site, dim3 grid, dim3 block, size_t shared = 0,
              cudaStream_t = nullptr) {
  if constexpr (std::is_invocable_v<Find, Take>)
    return typed(request_of(name, site, grid, block, shared), call, find(Take()));
  else
    return Launcher<Call>{request_of(name, site, grid, block, shared), call};
}

template <class... Parameters, size_t... INDICES>
cudaError_t launch_packed(tier_cuda_launch_request request, void (*kernel)(Parameters...), void **arguments,
                          std::index_sequence<INDICES...>) {
  request.kernel = (const void *)kernel;
  return launch(request, kernel, *static_cast<Parameters *>(arguments[INDICES])...);
}

} // namespace tier_cuda

// The kernel must keep its type. The translator drops a cast to void * that stands in the call.
template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                             TIER_CUDA_STREAM, TIER_CUDA_CALLER) {
  return tier_cuda::launch_packed(tier_cuda::request_of("a kernel", site, grid, block, shared), kernel, arguments,
                                  std::index_sequence_for<Parameters...>());
}

template <class... Parameters>
cudaError_t cudaLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                                        size_t shared = 0, TIER_CUDA_STREAM, TIER_CUDA_CALLER) {
  tier_cuda_launch_request request = tier_cuda::request_of("a kernel", site, grid, block, shared);
  request.is_cooperative = true;
  return tier_cuda::launch_packed(request, kernel, arguments, std::index_sequence_for<Parameters...>());
}

#endif
