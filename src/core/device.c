/* The public functions on device handles: names are parsed here, and the rest goes to a back end. */
#include "core/device.h"

#include <stdlib.h>
#include <strings.h>

#include "core/error.h"

enum { MOST_THREADS = 1024, MOST_DIGITS = 4 };

/* Whether `name` is "kind" or "kind:N". */
static bool names(const char *name, const char *kind, int *number) {
  size_t length = strlen(kind);
  if (strncasecmp(name, kind, length) != 0) return false;
  const char *rest = name + length;
  *number = -1;
  if (*rest != ':') return !*rest;
  size_t digits = strspn(++rest, "0123456789");
  if (!digits || digits > MOST_DIGITS || rest[digits]) return false;
  *number = (int)strtol(rest, NULL, 10);
  return true;
}

tier_status tier_device_open(const char *name, tier_device **device) {
  if (!name || !device) return TIER_REFUSE("%s is null", name ? "device" : "name");
  int number;
  if (!strcasecmp(name, "cpu")) return tier_cpu_open(device);
  if (names(name, "cuda", &number)) return tier_gpu_open(TIER_ON_CUDA, number, device);
  if (names(name, "hip", &number)) return tier_gpu_open(TIER_ON_HIP, number, device);
  if (names(name, "lockstep", &number) && (number < 0 || number == 32 || number == 64))
    return tier_gpu_open(TIER_ON_LOCKSTEP, number, device);
  return TIER_REFUSE("no device has the name \"%.60s\": use cpu, cuda[:N], hip[:N] or lockstep[:32|:64]", name);
}

void tier_device_close(tier_device *device) {
  if (device) device->backend->close(device);
}

const char *tier_device_description(const tier_device *device) {
  if (!device) device = tier_default_device;
  return device->backend->describe(device);
}

tier_status tier_device_set_threads(tier_device *device, int threads) {
  if (!device) return TIER_REFUSE("device is null: open \"cpu\" to set its threads");
  if (!device->backend->set_threads) return TIER_REFUSE("device is not a CPU, so it has no threads to set");
  if (threads < 0 || threads > MOST_THREADS)
    return TIER_REFUSE("threads is %d, but must be 0 to %d", threads, MOST_THREADS);
  device->backend->set_threads(device, threads);
  return TIER_OK;
}

tier_status tier_device_set_gpu_stream(tier_device *device, void *gpu_stream) {
  if (!device || !device->backend->set_gpu_stream) return TIER_REFUSE("device is not a GPU, so it has no GPU stream");
  device->backend->set_gpu_stream(device, gpu_stream);
  return TIER_OK;
}

tier_status tier_device_wait(tier_device *device) {
  return device && device->backend->wait ? device->backend->wait(device) : TIER_OK;
}
