#include "host.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

char *new_folder(void) {
  char *path = format("%s/my files XXXXXX", temporary_folder);
  assert_non_null(mkdtemp(path));
  return path;
}

char *write_file(const char *folder, const char *name, const void *bytes, size_t size) {
  char *path = format("%s/%s", folder, name);
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  assert_int_equal(write(file, bytes, size), size);
  assert_int_equal(close(file), 0);
  return path;
}

char *write_text(const char *folder, const char *name, const char *text) {
  return write_file(folder, name, text, strlen(text));
}

char *read_file(const char *path, size_t *size) {
  struct stat about;
  assert_int_equal(stat(path, &about), 0);
  size_t length = (size_t)about.st_size;
  char *bytes = host_zeros(length);
  int file = open(path, O_RDONLY);
  assert_int_equal(read(file, bytes, length), length);
  assert_int_equal(close(file), 0);
  if (size) *size = length;
  return bytes;
}

void run_child(const char *name, const char *const *variables) {
  finish_child(start_child(name, variables));
}

typedef struct worker {
  pthread_t thread;
  dlgpu_status (*work)(size_t index, void *user);
  size_t index;
  void *user;
  dlgpu_status result;
} worker;

static void *run_worker(void *argument) {
  worker *self = argument;
  self->result = self->work(self->index, self->user);
  if (self->result != DLGPU_OK)
    fprintf(stderr, "thread %zu: %s\n", self->index, dlgpu_last_error());
  return NULL;
}

void run_threads(size_t count, dlgpu_status (*work)(size_t index, void *user), void *user) {
  worker *workers = host_zeros(count * sizeof *workers);
  for (size_t i = 0; i < count; i++) {
    workers[i] = (worker){.work = work, .index = i, .user = user};
    assert_int_equal(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
  }
  for (size_t i = 0; i < count; i++)
    pthread_join(workers[i].thread, NULL);
  for (size_t i = 0; i < count; i++)
    assert_int_equal(workers[i].result, DLGPU_OK);
}
