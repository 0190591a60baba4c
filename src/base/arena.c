#include "base/arena.h"

#include "base/alloc.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* AddressSanitizer is told where each block ends, or it would see only whole chunks. */
#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

#ifndef DLG_LARGEST_CHUNK
#define DLG_LARGEST_CHUNK (1 << 20)
#endif
enum { FIRST_CHUNK = 1024 };

struct dlg_arena_chunk {
  struct dlg_arena_chunk *next;
  size_t used, capacity;
  alignas(max_align_t) unsigned char bytes[];
};

static struct dlg_arena_chunk *add_chunk(dlg_arena *arena, size_t size) {
  size_t usual = dlg_min(dlg_max(arena->total, FIRST_CHUNK), DLG_LARGEST_CHUNK);
  size_t capacity = dlg_max(size, usual);
  struct dlg_arena_chunk *chunk = dlg_alloc(sizeof *chunk + capacity);
  if (!chunk) return NULL;
  chunk->capacity = capacity;
  arena->total += capacity;
  /* An outsized block goes behind the current chunk, whose free room is still good. */
  struct dlg_arena_chunk **place =
      size > usual && arena->chunks ? &arena->chunks->next : &arena->chunks;
  chunk->next = *place;
  *place = chunk;
  return chunk;
}

void *dlg_arena_alloc(dlg_arena *arena, size_t size) {
  if (size > SIZE_MAX / 2) return NULL;
  size_t room = dlg_round_up(size + GAP, alignof(uint64_t));
  struct dlg_arena_chunk *chunk = arena->chunks;
  if (!chunk || chunk->capacity - chunk->used < room) chunk = add_chunk(arena, room);
  if (!chunk) return NULL;
  unsigned char *block = chunk->bytes + chunk->used;
  chunk->used += room;
  ASAN_POISON_MEMORY_REGION(block + size, room - size);
  return block;
}

void *dlg_arena_array(dlg_arena *arena, size_t count, size_t size) {
  return size && count > SIZE_MAX / size ? NULL : dlg_arena_alloc(arena, count * size);
}

char *dlg_arena_copy(dlg_arena *arena, const void *bytes, size_t length) {
  char *copy = length < SIZE_MAX ? dlg_arena_alloc(arena, length + 1) : NULL;
  if (copy && length) memcpy(copy, bytes, length);
  return copy;
}

char *dlg_arena_string(dlg_arena *arena, const char *string) {
  return dlg_arena_copy(arena, string, strlen(string));
}

char *dlg_arena_format(dlg_arena *arena, const char *format, ...) {
  va_list args;
  va_start(args, format);
  int length = vsnprintf(NULL, 0, format, args);
  va_end(args);
  char *text = length < 0 ? NULL : dlg_arena_alloc(arena, (size_t)length + 1);
  if (!text) return NULL;
  va_start(args, format);
  vsnprintf(text, (size_t)length + 1, format, args);
  va_end(args);
  return text;
}

void *dlg_arena_grow(dlg_arena *arena, void *items, size_t count, size_t size) {
  /* The capacity is the next power of two, so it need not be stored. */
  bool full = (count & (count - 1)) == 0;
  if (!full) return items;
  void *larger = dlg_arena_array(arena, count ? 2 * count : 1, size);
  if (larger && count) memcpy(larger, items, count * size);
  return larger;
}

void dlg_arena_release(dlg_arena *arena) {
  /* Through a copy, because the arena may live inside one of its own chunks. */
  struct dlg_arena_chunk *chunk = arena->chunks;
  *arena = (dlg_arena){0};
  while (chunk) {
    struct dlg_arena_chunk *next = chunk->next;
    dlg_release(chunk);
    chunk = next;
  }
}
