/* The kernel cache. What is on disk is put to use by child processes, which start with nothing in
 * memory. */
#include "fixtures.h"
#include "host.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static uint64_t cache_stat(dlgpu_cache_stat stat) {
  uint64_t value;
  assert_ok(dlgpu_cache_query(stat, &value));
  return value;
}

static void restore_settings(void *unused) {
  (void)unused;
  dlgpu_configure("cache_dir", temporary_folder);
  dlgpu_configure("cache_size", NULL);
}

static char *use_empty_cache(const char *folder) {
  char *kept = at_test_end(restore_settings, format("%s", folder));
  assert_ok(dlgpu_configure("cache_dir", folder));
  assert_ok(dlgpu_cache_clear());
  return kept;
}

static void free_glob(void *found) {
  globfree(found);
}

static const glob_t *files_in(const char *folder) {
  glob_t *found = host_zeros(sizeof *found);
  glob(format("%s/*", folder), 0, NULL, found);
  return at_test_end(free_glob, found);
}

/* Checks the answer, and tells whether the cache served the build. */
static bool is_hit(dlgpu_source source, int answer) {
  uint64_t hits = cache_stat(DLGPU_CACHE_HITS), misses = cache_stat(DLGPU_CACHE_MISSES);
  assert_int_equal(answer_of(source), answer);
  hits = cache_stat(DLGPU_CACHE_HITS) - hits;
  assert_int_equal(hits + cache_stat(DLGPU_CACHE_MISSES) - misses, 1);
  return hits;
}

static bool build_numbered(int number) {
  return is_hit((dlgpu_source){.text = ANSWER_IS("N"), .options = LIST(format("-DN=%d", number))},
                number);
}

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

CHILD(build_some) {
  assert_ok(dlgpu_configure("cache_dir", variable("SUITE_CACHE")));
  int hits = 0;
  for (int number = 0; number < strtol(variable("SUITE_BUILDS"), NULL, 10); number++)
    hits += build_numbered(number);
  printf("%d hits\n", hits);
}

static child start_builder(const char *folder, int builds) {
  return start_child("cache/build_some",
                     LIST(format("SUITE_CACHE=%s", folder), format("SUITE_BUILDS=%d", builds)));
}

static void assert_hits_in_new_process(const char *folder, int builds, int hits) {
  child builder = start_builder(folder, builds);
  finish_child(builder);
  assert_contains(read_file(builder.output, NULL), format("\n%d hits", hits));
}

TEST(second_build_is_a_hit_in_this_process_and_the_next) {
  const char *folder = use_empty_cache(new_folder());
  assert_false(build_numbered(0));
  assert_true(build_numbered(0));
  assert_int_equal(cache_stat(DLGPU_CACHE_ENTRIES), 1);
  assert_hits_in_new_process(folder, 2, 1);
  assert_true(build_numbered(1));
}

TEST(hit_still_checks_arguments) {
  use_empty_cache(new_folder());
  dlgpu_source source = {.text =
                             "typedef uchar byte;\n"
                             "kernel void store(global int *out, byte value) { *out = value; }"};
  build(source);
  uint64_t hits = cache_stat(DLGPU_CACHE_HITS);
  dlgpu_kernel *store = kernel_of(build(source), "store");
  assert_int_equal(cache_stat(DLGPU_CACHE_HITS), hits + 1);
  dlgpu_mem out = device_zeros(8);
  assert_invalid(DLGPU_LAUNCH(stream, store, ONE_THREAD, out, 256), "value");
  assert_ok(DLGPU_LAUNCH(stream, store, ONE_THREAD, dlgpu_slice(out, 4, 4), 255));
  assert_values(out, int, 0, 255);
}

static void check_edited_headers(const char *text, const char *outer) {
  use_empty_cache(new_folder());
  const char *near = new_folder(), *far = new_folder();
  dlgpu_source source = {.name = write_text(near, "main", text),
                         .options = LIST(format("-I%s", far))};
  write_text(near, "outer.h", outer);
  const char *inner = write_text(far, "inner.h", "#define VALUE 0\n");
  assert_false(is_hit(source, 0));

  struct stat before;
  assert_int_equal(stat(inner, &before), 0);
  write_text(far, "inner.h", "#define VALUE 1\n");
  assert_int_equal(
      utimensat(AT_FDCWD, inner, (struct timespec[]){before.st_atim, before.st_mtim}, 0), 0);
  assert_false(is_hit(source, 1));

  write_text(near, "inner.h", "#define VALUE 2 /* hides the other */\n");
  assert_false(is_hit(source, 2));
}

static void check_plain_and_computed_includes(const char *text) {
  check_edited_headers(text, "#include \"inner.h\"\n");
  check_edited_headers(text, "#define INNER \"inner.h\"\n#include INNER\n");
}

TEST(edited_header_is_noticed) {
  check_plain_and_computed_includes("#include \"outer.h\"\n" ANSWER_IS("VALUE"));
}

TEST(edited_header_of_cuda_source_is_noticed) {
  skip_unless(on_cuda(), "CUDA");
  check_plain_and_computed_includes("#include \"outer.h\"\n" CUDA_ANSWER_IS("VALUE"));
}

TEST(edited_header_in_memory_is_noticed) {
  use_empty_cache(new_folder());
  dlgpu_header headers[] = {{"value.h", "#define VALUE 0"}, {0}};
  dlgpu_source source = {.text = "#include \"value.h\"\n" ANSWER_IS("VALUE"), .headers = headers};
  assert_false(is_hit(source, 0));
  assert_true(is_hit(source, 0));
  headers[0].text = "#define VALUE 1";
  assert_false(is_hit(source, 1));
}

TEST(entries_are_private_counted_and_cleared) {
  const char *folder = use_empty_cache(format("%s/not/yet/made", new_folder()));
  char told[512];
  assert_int_equal(dlgpu_cache_folder(NULL, 0), strlen(folder));
  assert_int_equal(dlgpu_cache_folder(told, sizeof told), strlen(folder));
  assert_string_equal(told, folder);
  build_numbered(0);
  assert_int_equal(try_build((dlgpu_source){.text = ANSWER_IS("mistake")}), DLGPU_ERR_COMPILE);

  struct stat entry;
  assert_int_equal(files_in(folder)->gl_pathc, 1);
  assert_int_equal(stat(files_in(folder)->gl_pathv[0], &entry), 0);
  assert_int_equal(entry.st_mode & 077, 0);
  const char *notes = write_text(folder, "notes.txt", "mine");
  assert_int_equal(cache_stat(DLGPU_CACHE_BYTES), entry.st_size);

  assert_ok(dlgpu_cache_clear());
  assert_int_equal(cache_stat(DLGPU_CACHE_ENTRIES) + cache_stat(DLGPU_CACHE_BYTES), 0);
  assert_string_equal(read_file(notes, NULL), "mine");
  assert_false(build_numbered(0));
}

TEST(damaged_entries_are_built_again) {
  enum { WAYS = 3 };
  const char *folder = use_empty_cache(new_folder());
  for (int number = 0; number < WAYS; number++)
    build_numbered(number);
  const glob_t *entries = files_in(folder);
  assert_int_equal(entries->gl_pathc, WAYS);
  for (size_t way = 0; way < WAYS; way++) {
    size_t size;
    char *bytes = read_file(entries->gl_pathv[way], &size);
    bytes[size / 2] ^= 1;
    /* Empty, cut before the flipped bit, and whole with it. */
    write_file(folder, strrchr(entries->gl_pathv[way], '/') + 1, bytes, size * way / 2);
  }
  assert_hits_in_new_process(folder, WAYS, 0);
  assert_hits_in_new_process(folder, WAYS, WAYS);
}

TEST(size_is_bounded) {
  use_empty_cache(new_folder());
  build_numbered(0);
  uint64_t limit = cache_stat(DLGPU_CACHE_BYTES) * 5 / 2;
  assert_ok(dlgpu_configure("cache_size", format("%llu", (unsigned long long)limit)));
  assert_int_equal(cache_stat(DLGPU_CACHE_LIMIT), limit);
  for (int number = 1; number < 4; number++) {
    build_numbered(number);
    assert_in_range(cache_stat(DLGPU_CACHE_BYTES), 1, limit);
  }
}

TEST(cache_with_no_room_only_costs_time) {
  const char *folder = use_empty_cache(new_folder());
  assert_ok(dlgpu_configure("cache_size", "100"));
  assert_false(build_numbered(0));
  assert_ok(dlgpu_configure("cache_size", "0"));
  assert_false(build_numbered(1));
  assert_int_equal(files_in(folder)->gl_pathc, 0);
}

/* As on a full disk, a file can be made, and writing it fails part of the way. */
CHILD(build_with_tiny_files) {
  const char *folder = use_empty_cache(new_folder());
  signal(SIGXFSZ, SIG_IGN);
  struct rlimit limit;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){KIB, limit.rlim_max}), 0);
  bool hit = build_numbered(0);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
  assert_false(hit);
  assert_int_equal(files_in(folder)->gl_pathc, 0);
}

TEST(full_disk_only_costs_time) {
  skip_unless(on_cuda() || on_simulator(), "a compiler that writes no files");
  run_child("cache/build_with_tiny_files", NULL);
}

CHILD(build_in_read_only_folder) {
  const char *folder = use_empty_cache(new_folder());
  /* Root writes anywhere until it gives up its capabilities. */
  struct __user_cap_header_struct self = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
  assert_int_equal(syscall(SYS_capset, &self, none), 0);
  assert_int_equal(chmod(folder, 0500), 0);
  assert_false(build_numbered(0));
  assert_true(build_numbered(0));
  assert_int_equal(files_in(folder)->gl_pathc, 0);
}

TEST(read_only_cache_only_costs_time) {
  run_child("cache/build_in_read_only_folder", NULL);
  assert_hits_in_new_process(write_text(new_folder(), "not a folder", ""), 1, 0);
}

/* A file's creation is the moment when some process is in the middle of writing an entry. */
static void kill_when_a_file_appears(int watcher, pid_t victim) {
  char event[sizeof(struct inotify_event) + NAME_MAX + 1];
  if (poll(&(struct pollfd){watcher, POLLIN, 0}, 1, 60000) > 0 &&
      read(watcher, event, sizeof event) < 0)
    perror("inotify");
  kill(victim, SIGKILL);
  waitpid(victim, NULL, 0);
}

TEST(sixteen_processes_fill_it_while_some_are_killed) {
  enum { PROCESSES = 16, VICTIMS = 5, BUILDS = 2, BUILDS_OF_A_VICTIM = 500 };
  /* A driver that has a cache of its own now has these in it, which saves most of the time. */
  for (int number = 0; number < BUILDS; number++)
    build_numbered(number);
  const char *folder = use_empty_cache(new_folder());
  int watcher = inotify_init1(IN_CLOEXEC);
  assert_true(inotify_add_watch(watcher, folder, IN_CREATE) >= 0);
  child builders[PROCESSES];
  for (int i = 0; i < PROCESSES; i++)
    builders[i] = start_builder(folder, i < VICTIMS ? BUILDS_OF_A_VICTIM : BUILDS);
  for (int i = 0; i < VICTIMS; i++)
    kill_when_a_file_appears(watcher, builders[i].pid);
  close(watcher);
  for (int i = VICTIMS; i < PROCESSES; i++)
    finish_child(builders[i]);
  assert_hits_in_new_process(folder, BUILDS, BUILDS);
}
