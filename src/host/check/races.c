/* Races, and reads of shared memory that nothing wrote. Each word that a launch touches remembers
 * its last write and two of its reads. Two accesses race if they come from different threads, one
 * writes, they are not both atomic, and nothing orders them.
 *
 * Barriers and warps' operations order exactly. Fences are taken generously, so that no correct
 * hand-over is reported: what a warp did before a fence is ordered before all that follows an
 * atomic read in another warp, and likewise for blocks. */
#include "host/check/state.h"

#include <stdio.h>

enum { PAGE = 4096, WORD = 4 };

typedef struct record {
  uint32_t block, time;
  int32_t line;         /* from the kernel's name, which lies in the same library */
  uint16_t thread, how; /* the second is 0 if there has been no access */
} record;

typedef struct cell {
  record write, reads[2];
} cell;

/* It has a cell for each word, until something uses a part of one; then for each byte. */
typedef struct dlg_shadow_page {
  uintptr_t number;
  size_t cell_bytes;
  cell *cells;
} page;

/* ---- Finding the cells ---- */

static page *slot_for(const dlg_shadow *shadow, uintptr_t number) {
  size_t i = number * 0x9e3779b97f4a7c15 >> 32 & (shadow->capacity - 1);
  while (shadow->pages[i].cells && shadow->pages[i].number != number)
    i = (i + 1) & (shadow->capacity - 1);
  return &shadow->pages[i];
}

static bool grow(dlg_shadow *shadow) {
  dlg_shadow grown = {.count = shadow->count, .capacity = dlg_max(2 * shadow->capacity, 64)};
  if (!(grown.pages = dlg_alloc(grown.capacity * sizeof *grown.pages))) return false;
  for (size_t i = 0; i < shadow->capacity; i++)
    if (shadow->pages[i].cells) *slot_for(&grown, shadow->pages[i].number) = shadow->pages[i];
  dlg_release(shadow->pages);
  *shadow = grown;
  return true;
}

/* NULL if memory ran out. */
static page *page_of(dlg_shadow *shadow, uintptr_t address, size_t cell_bytes) {
  if (2 * shadow->count >= shadow->capacity && !grow(shadow)) return NULL;
  page *found = slot_for(shadow, address / PAGE);
  if (found->cells && found->cell_bytes <= cell_bytes) return found;
  cell *cells = dlg_alloc(PAGE / cell_bytes * sizeof *cells);
  if (!cells) return NULL;
  for (size_t i = 0; found->cells && i < PAGE / cell_bytes; i++)
    cells[i] = found->cells[i * cell_bytes / found->cell_bytes];
  shadow->count += !found->cells;
  dlg_release(found->cells);
  *found = (page){address / PAGE, cell_bytes, cells};
  return found;
}

void dlg_shadow_release(dlg_shadow *shadow) {
  for (size_t i = 0; i < shadow->capacity; i++)
    dlg_release(shadow->pages[i].cells);
  dlg_release(shadow->pages);
}

/* ---- Order ---- */

static uint32_t *fence_of(const dlg_checker *checker, size_t block) {
  return &checker->checks->fenced[block % checker->checks->block_count];
}

void dlg_check_fence(dlg_checker *checker, unsigned thread, unsigned how) {
  if (!(how & (DLG_FENCES_BLOCK | DLG_FENCES_ALL))) return;
  checker->warp_fenced[thread / DLG_LANES] = ++checker->now;
  if (how & DLG_FENCES_ALL) *fence_of(checker, checker->number) = checker->now;
}

/* Whether nothing orders an earlier access before this one. */
static bool is_loose(const dlg_checker *checker, const record *earlier, const record *now) {
  if (!earlier->how) return false;
  if (earlier->block != now->block)
    return !checker->listening_warps || earlier->time >= *fence_of(checker, earlier->block);
  if (earlier->thread == now->thread || earlier->time < checker->block_met) return false;
  unsigned theirs = earlier->thread / DLG_LANES, ours = now->thread / DLG_LANES;
  uint32_t met = checker->warps_met[ours][theirs];
  if (ours == theirs)
    met = (uint32_t)dlg_max(met, checker->lanes_met[now->thread][earlier->thread % DLG_LANES]);
  if (checker->listening_warps >> ours & 1)
    met = (uint32_t)dlg_max(met, checker->warp_fenced[theirs]);
  return earlier->time >= met;
}

static bool races(const dlg_checker *checker, const record *earlier, const record *now) {
  bool prepares_swap = (earlier->how & DLG_SWAPS && !(now->how & DLG_WRITES)) ||
                       (now->how & DLG_SWAPS && !(earlier->how & DLG_WRITES));
  return !(earlier->how & now->how & DLG_IS_ATOMIC) && !prepares_swap &&
         is_loose(checker, earlier, now);
}

/* ---- One access ---- */

typedef struct visit {
  dlg_checker *checker;
  record now;
  const char *name;
  bool is_shared, changes_nothing;
} visit;

static const char *verb_of(const record *access) {
  return access->how & DLG_WRITES ? "write" : "read";
}

static const char *line_of(const dlg_checker *checker, const record *access) {
  return (const char *)((intptr_t)checker->checks->kernel.name + access->line);
}

static void check_against(const visit *v, const record *earlier) {
  dlg_checker *checker = v->checker;
  if (!races(checker, earlier, &v->now)) return;
  char block[sizeof(dlg_place_text) + 16] = "";
  if (earlier->block != v->now.block)
    snprintf(block, sizeof block, " of block %s",
             dlg_place_in(checker->block->groups, earlier->block).text);
  dlg_check_fail(checker, v->now.thread, line_of(checker, &v->now),
                 v->is_shared ? "race in shared memory" : "race in global memory",
                 "nothing orders this %s of %.30s and the %s at %s by thread %s%s",
                 verb_of(&v->now), v->name, verb_of(earlier), line_of(checker, earlier),
                 dlg_place_in(checker->block->size, earlier->thread).text, block);
}

/* Threads may all store one value, as to a flag, and each may then read it. */
static void visit_to_write(const visit *v, cell *history) {
  if (v->changes_nothing && is_loose(v->checker, &history->write, &v->now)) {
    history->write.how |= DLG_SWAPS;
    return;
  }
  check_against(v, &history->write);
  check_against(v, &history->reads[0]);
  check_against(v, &history->reads[1]);
  history->write = v->now;
}

static void visit_to_read(const visit *v, cell *history) {
  check_against(v, &history->write);
  history->reads[is_loose(v->checker, &history->reads[0], &v->now)] = v->now;
}

/* Returns whether anything had written it. */
static bool visit_cell(const visit *v, cell *history) {
  /* Shared memory is new with each block, though its addresses are not. */
  const record *last = history->write.how ? &history->write : history->reads;
  if (v->is_shared && last->block != v->now.block) *history = (cell){0};
  bool was_written = history->write.how;
  (v->now.how & DLG_WRITES ? visit_to_write : visit_to_read)(v, history);
  return was_written;
}

/* Returns how many of the bytes nothing had written. */
static size_t visit_all(const visit *v, const dlg_host_access *access, uintptr_t address) {
  size_t cell_bytes = (address | access->size) % WORD ? 1 : WORD, unwritten = 0;
  const page *at = NULL;
  for (uintptr_t end = address + access->size; address < end; address += at->cell_bytes) {
    if (!at || address % PAGE == 0) at = page_of(&v->checker->checks->shadow, address, cell_bytes);
    if (!at)
      dlg_check_fail(v->checker, v->now.thread, access->line, "lack of memory",
                     "checking takes 12 to 48 times the memory that a launch may write");
    size_t index = address % PAGE / (at->cell_bytes == WORD ? WORD : 1);
    if (!visit_cell(v, &at->cells[index])) unwritten += at->cell_bytes;
  }
  return unwritten;
}

void dlg_check_history(dlg_checker *checker, unsigned thread, const dlg_host_access *access,
                       uintptr_t address, const char *name) {
  if (access->how & DLG_IS_ATOMIC && access->how & DLG_READS)
    checker->listening_warps |= 1U << thread / DLG_LANES;
  int32_t line = (int32_t)((uintptr_t)access->line - (uintptr_t)checker->checks->kernel.name);
  visit v = {
      checker,
      {(uint32_t)checker->number, checker->now, line, (uint16_t)thread, (uint16_t)access->how},
      name,
      dlg_is_shared(checker, address),
      access->value && !memcmp(access->value, (void *)address, access->size)};
  size_t unwritten = visit_all(&v, access, address);
  /* A struct may be copied with its padding, or with fields that are never used. */
  bool is_wrong = access->how & DLG_IS_AGGREGATE ? unwritten == access->size : unwritten > 0;
  bool is_used = (access->how & (DLG_READS | DLG_ONLY_COPIES)) == DLG_READS;
  if (!is_wrong || !v.is_shared || !is_used || checker->unwritten.line) return;
  checker->unwritten.line = access->line;
  checker->unwritten.name = name;
  checker->unwritten.thread = thread;
}
