#include "core/compile/cache.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/list.h"
#include "base/log.h"
#include "base/settings.h"

#include <dlgpu/program.h>
#include <stdlib.h>
#include <time.h>

enum { DEFAULT_LIMIT = 256 << 20, MEMORY_LIMIT = 32 << 20, ABANDONED_AFTER_SECONDS = 600 };
#define SUFFIX ".dlgpu-cache"

typedef struct remembered {
  dlg_link link;
  size_t size;
  char archive[]; /* starts with its key */
} remembered;

static dlg_mutex lock = DLG_MUTEX_INIT;
static dlg_link memory = {&memory, &memory}; /* least recently used first */
static size_t memory_bytes;
static atomic_uint_least64_t hits, misses;

static uint64_t limit(void) {
  const char *text = dlg_setting_get(DLG_SETTING_CACHE_SIZE);
  uint64_t bytes = DEFAULT_LIMIT;
  if (!text || dlg_parse_size(text, &bytes)) return bytes;
  dlg_log(DLGPU_LOG_WARN, "DLGPU_CACHE_SIZE is \"%s\", not a size such as 0, 64M or 1G", text);
  return DEFAULT_LIMIT;
}

bool dlg_cache_is_on(void) {
  return limit() > 0;
}

void dlg_cache_count(bool was_hit) {
  atomic_fetch_add(was_hit ? &hits : &misses, 1);
}

/* Under the lock. */
static void forget_down_to(size_t bytes) {
  for (dlg_link *link = memory.next; memory_bytes > bytes;) {
    remembered *oldest = DLG_ITEM(link, remembered, link);
    link = link->next;
    memory_bytes -= oldest->size;
    dlg_list_remove(&oldest->link);
    dlg_release(oldest);
  }
}

static void remember(const dlg_text *archive) {
  remembered *entry =
      archive->length <= MEMORY_LIMIT ? dlg_alloc(sizeof *entry + archive->length) : NULL;
  if (!entry) return;
  entry->size = archive->length;
  memcpy(entry->archive, archive->data, entry->size);
  dlg_lock(&lock);
  forget_down_to(MEMORY_LIMIT - entry->size);
  dlg_list_append(&memory, &entry->link);
  memory_bytes += entry->size;
  dlg_unlock(&lock);
}

static bool recall(const dlg_digest *key, dlg_compiled *compiled) {
  dlg_lock(&lock);
  remembered *newest = NULL;
  DLG_LIST_EACH (link, &memory) {
    remembered *entry = DLG_ITEM(link, remembered, link);
    if (!memcmp(entry->archive, key, sizeof *key)) newest = entry;
  }
  bool found = newest && dlg_archive_read(newest->archive, newest->size, key, compiled);
  if (found) {
    dlg_list_remove(&newest->link);
    dlg_list_append(&memory, &newest->link);
  }
  dlg_unlock(&lock);
  return found;
}

/* Whether there is one. */
static bool find_folder(dlg_text *folder) {
  const char *chosen = dlg_setting_get(DLG_SETTING_CACHE_DIR);
  if (chosen) {
    dlg_text_add(folder, chosen);
  } else {
    dlg_user_cache_folder(folder);
    if (folder->length) dlg_text_add(folder, "/dlgpu");
  }
  return folder->length && !folder->failed;
}

static bool add_file_name(dlg_text *folder, const dlg_digest *key) {
  dlg_text_add(folder, "/");
  for (size_t i = 0; i < sizeof key->bytes; i++)
    dlg_text_format(folder, "%02x", key->bytes[i]);
  dlg_text_add(folder, SUFFIX);
  return !folder->failed;
}

typedef struct file {
  const char *path;
  dlg_file_facts facts;
} file;

typedef struct listing {
  dlg_arena arena;
  file *files;
  size_t count, entries;
  uint64_t bytes;
  bool has_gaps;
} listing;

/* A writer's temporary file has more after the suffix. */
static bool is_entry(const char *path) {
  return !strcmp(strrchr(path, '.'), SUFFIX);
}

static void list_file(const char *path, void *user) {
  listing *list = user;
  file found = {.path = dlg_arena_string(&list->arena, path)};
  file *files = dlg_arena_grow(&list->arena, list->files, list->count, sizeof *files);
  bool is_listed =
      found.path && files && dlg_file_examine(path, &found.facts) && found.facts.is_regular;
  list->has_gaps |= found.facts.is_in_doubt;
  if (!is_listed) return;
  files[list->count++] = found;
  list->files = files;
  list->entries += is_entry(path);
  list->bytes += found.facts.size;
}

/* After a failure the list has what could be found. */
static dlgpu_status list_folder(listing *list) {
  size_t shortages = dlg_shortages();
  dlg_text folder = {0};
  bool is_whole =
      !find_folder(&folder) ||
      (dlg_folder_match(folder.data, "*" SUFFIX "*", list_file, list) && !list->has_gaps);
  dlgpu_status status =
      is_whole ? DLGPU_OK : dlg_fail(DLGPU_ERR_UNAVAILABLE, "cannot list \"%s\"", folder.data);
  dlg_text_release(&folder);
  return dlg_unless_short(shortages, status);
}

static int oldest_first(const void *a, const void *b) {
  int64_t first = ((const file *)a)->facts.modified_ns,
          second = ((const file *)b)->facts.modified_ns;
  return (first > second) - (first < second);
}

static void evict(uint64_t bytes) {
  listing list = {0};
  list_folder(&list);
  if (list.count) qsort(list.files, list.count, sizeof *list.files, oldest_first);
  for (size_t i = 0; i < list.count; i++) {
    const file *old = &list.files[i];
    bool is_abandoned = !is_entry(old->path) &&
                        time(NULL) - old->facts.modified_ns / 1000000000 > ABANDONED_AFTER_SECONDS;
    if ((is_abandoned || list.bytes > bytes) && dlg_file_remove(old->path))
      list.bytes -= old->facts.size;
  }
  dlg_arena_release(&list.arena);
}

/* An entry is code, so one that somebody else could have written is not used. */
static bool read_entry(const char *path, const dlg_digest *key, dlg_compiled *compiled) {
  dlg_file_facts facts;
  if (!dlg_file_examine(path, &facts)) return false;
  dlg_text archive = {0};
  bool is_good = facts.is_regular && facts.is_private && facts.size <= limit() &&
                 dlg_file_read(path, (size_t)facts.size, &archive) == DLGPU_OK &&
                 dlg_archive_read(archive.data, archive.length, key, compiled);
  if (is_good) {
    dlg_file_touch(path);
    remember(&archive);
  } else {
    dlg_log(DLGPU_LOG_WARN, "the cache entry %s is damaged or not private; compiling instead",
            path);
  }
  dlg_text_release(&archive);
  return is_good;
}

bool dlg_cache_find(const dlg_digest *key, dlg_compiled *compiled) {
  if (recall(key, compiled)) return true;
  dlg_text path = {0};
  bool found =
      find_folder(&path) && add_file_name(&path, key) && read_entry(path.data, key, compiled);
  dlg_text_release(&path);
  return found;
}

void dlg_cache_store(const dlg_digest *key, const dlg_compiled *compiled) {
  dlg_text archive = {0}, path = {0};
  dlg_archive_write(compiled, key, &archive);
  if (!archive.failed) remember(&archive);
  uint64_t bytes = limit();
  if (!archive.failed && archive.length <= bytes && find_folder(&path)) {
    dlg_folder_create(path.data);
    if (add_file_name(&path, key) &&
        dlg_file_replace(path.data, archive.data, archive.length) != DLGPU_OK)
      dlg_log(DLGPU_LOG_WARN, "the kernel is not cached: %s", dlg_cause());
    evict(bytes);
  }
  dlg_text_release(&archive);
  dlg_text_release(&path);
}

static dlgpu_status query(dlgpu_cache_stat stat, uint64_t *value) {
  DLG_TRY(DLG_OUTPUT(value));
  DLG_TRY(dlg_check_process());
  listing list = {0};
  dlgpu_status status = stat <= DLGPU_CACHE_BYTES ? list_folder(&list) : DLGPU_OK;
  dlg_arena_release(&list.arena);
  DLG_TRY(status);
  const uint64_t figures[] = {[DLGPU_CACHE_ENTRIES] = list.entries,
                              [DLGPU_CACHE_BYTES] = list.bytes,
                              [DLGPU_CACHE_LIMIT] = limit(),
                              [DLGPU_CACHE_HITS] = atomic_load(&hits),
                              [DLGPU_CACHE_MISSES] = atomic_load(&misses)};
  if ((size_t)stat >= DLG_COUNT(figures))
    return dlg_invalid("%d is not a dlgpu_cache_stat", (int)stat);
  *value = figures[stat];
  return DLGPU_OK;
}

dlgpu_status dlgpu_cache_query(dlgpu_cache_stat stat, uint64_t *value) {
  return dlg_finish(__func__, query(stat, value));
}

size_t dlgpu_cache_folder(char *text, size_t capacity) {
  dlg_text folder = {0};
  if (!dlg_forked()) find_folder(&folder);
  return dlg_text_deliver(&folder, text, capacity);
}

static dlgpu_status clear(void) {
  DLG_TRY(dlg_check_process());
  dlg_lock(&lock);
  forget_down_to(0);
  dlg_unlock(&lock);
  listing list = {0};
  dlgpu_status status = list_folder(&list);
  for (size_t i = 0; i < list.count; i++)
    if (!dlg_file_remove(list.files[i].path))
      status = dlg_fail(DLGPU_ERR_UNAVAILABLE, "cannot remove \"%s\"", list.files[i].path);
  dlg_arena_release(&list.arena);
  return status;
}

dlgpu_status dlgpu_cache_clear(void) {
  return dlg_finish(__func__, clear());
}
