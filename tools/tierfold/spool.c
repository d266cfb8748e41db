/* The temporary file: where it goes, and what is said when it cannot be written. */
#include "spool.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *spool_folder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

static _Noreturn void fail_to_spool(void) {
  fail("cannot write a temporary file in %s: %s (TMPDIR chooses the folder)", spool_folder(), strerror(errno));
}

void spool_open(spool *store) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/tierfold-XXXXXX", spool_folder());
  *store = (spool){.file = {.name = "temporary file", .descriptor = mkstemp(path)}};
  if (store->file.descriptor < 0) fail_to_spool();
  unlink(path);
}

void spool_write(spool *store, int64_t offset, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t wrote = pwrite(store->file.descriptor, (const char *)data + done, size - done, offset + (int64_t)done);
    if (wrote < 0) fail_to_spool();
    done += (size_t)wrote;
  }
  if (store->file.size < offset + (int64_t)size) store->file.size = offset + (int64_t)size;
}

rows *spool_rows(spool *store, tier_type type, int64_t columns) {
  int64_t count = store->file.size / (columns * (int64_t)tier_type_size(type));
  store->reader = binary_rows_open(&store->file, type, false, count, columns);
  return &store->reader.source;
}

void spool_close(spool *store) {
  binary_rows_close(&store->reader);
  input_close(&store->file);
}
