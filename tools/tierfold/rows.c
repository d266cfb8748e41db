/* Chunk sizes, and the sources of rows that hold raw values. */
#include "rows.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "allocate.h"
#include "progress.h"

enum {
  /* Large chunks pay for a mapping, threads or a GPU copy; small ones keep results in cache on their way out. */
  MAPPED_CHUNK_ITEMS = 1 << 20,
  PARSED_CHUNK_ITEMS = 1 << 18,
  MOST_PREFAULTED_BYTES = 64 << 20
};

int64_t rows_per_chunk(const rows *source) {
  int64_t items = source->count < 0 ? PARSED_CHUNK_ITEMS : MAPPED_CHUNK_ITEMS;
  return source->columns < items ? items / source->columns : 1;
}

const void *rows_load(rows *source, void **owned) {
  *owned = NULL;
  if (source->at && source->count > 0) return source->at(source, 0, source->count);
  int64_t loaded = 0, capacity = 0, most = rows_per_chunk(source), count;
  do {
    const void *chunk;
    count = source->next(source, most, &chunk);
    *owned = grow(*owned, &capacity, loaded + count, row_size(source));
    if (count) memcpy((char *)*owned + (size_t)loaded * row_size(source), chunk, (size_t)count * row_size(source));
    loaded += count;
  } while (count == most);
  source->count = loaded;
  return *owned;
}

static _Noreturn void fail_as_truncated(const binary_rows *reader, int64_t bytes_present) {
  fail("%s: truncated: its shape needs %lld bytes of data, but the file has %lld", reader->in->name,
       (long long)reader->source.count * (long long)row_size(&reader->source), (long long)bytes_present);
}

/* Turns the copied bytes into values of this machine. */
static const void *decode(const binary_rows *reader, size_t bytes) {
  char *data = reader->copy;
  size_t item_size = tier_type_size(reader->source.type);
  for (size_t i = 0; reader->booleans && i < bytes; i++) data[i] = (char)(data[i] != 0);
  for (char *item = data; reader->swapped && item < data + bytes; item += item_size)
    for (size_t low = 0, high = item_size - 1; low < high; low++, high--) {
      char byte = item[low];
      item[low] = item[high];
      item[high] = byte;
    }
  return data;
}

static void unmap(binary_rows *reader) {
  if (reader->mapping) munmap(reader->mapping, reader->mapping_size);
  reader->mapping = NULL;
}

/* Only the rows asked for are mapped, so neither resident memory nor address space grows with the file. */
static const void *map_rows(rows *source, int64_t first, int64_t count) {
  binary_rows *reader = (binary_rows *)source;
  size_t bytes = (size_t)count * row_size(source), item_size = tier_type_size(source->type);
  int64_t offset = reader->start + first * (int64_t)row_size(source), lead = offset % sysconf(_SC_PAGESIZE);
  unmap(reader);
  reader->mapping_size = (size_t)lead + bytes;
  reader->mapping =
      mmap(NULL, reader->mapping_size, PROT_READ, MAP_PRIVATE | (bytes <= MOST_PREFAULTED_BYTES ? MAP_POPULATE : 0),
           reader->in->descriptor, offset - lead);
  if (reader->mapping == MAP_FAILED) fail("%s: cannot map %zu bytes: %s", reader->in->name, bytes, strerror(errno));
  progress_show("processed", reader->handed_out * (int64_t)row_size(source), source->count * (int64_t)row_size(source));
  reader->handed_out += count;

  const char *data = (char *)reader->mapping + lead;
  if (!reader->swapped && !reader->booleans && offset % (int64_t)item_size == 0) return data;
  reader->copy = grow(reader->copy, &reader->copy_capacity, count, row_size(source));
  memcpy(reader->copy, data, bytes);
  return decode(reader, bytes);
}

static const void *read_rows(binary_rows *reader, int64_t count) {
  size_t bytes = (size_t)count * row_size(&reader->source);
  reader->copy = grow(reader->copy, &reader->copy_capacity, count, row_size(&reader->source));
  if (input_read(reader->in, reader->copy, bytes) < bytes)
    fail_as_truncated(reader, reader->in->offset - reader->start);
  reader->handed_out += count;
  return decode(reader, bytes);
}

static int64_t next_rows(rows *source, int64_t most, const void **chunk) {
  binary_rows *reader = (binary_rows *)source;
  int64_t left = source->count - reader->handed_out, count = left < most ? left : most;
  if (count) *chunk = source->at ? map_rows(source, reader->handed_out, count) : read_rows(reader, count);
  return count;
}

binary_rows binary_rows_open(input *in, tier_type type, bool swapped, int64_t count, int64_t columns) {
  binary_rows reader = {
      .source = {.type = type, .columns = columns, .count = count, .next = next_rows},
      .in = in,
      .swapped = swapped,
      .start = in->offset,
  };
  if (in->size < 0) return reader;
  reader.source.at = map_rows;
  if ((in->size - in->offset) / (int64_t)row_size(&reader.source) < count)
    fail_as_truncated(&reader, in->size - in->offset);
  return reader;
}

void binary_rows_close(binary_rows *reader) {
  unmap(reader);
  free(reader->copy);
}
