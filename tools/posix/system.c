#include "system.h"

#include "places.h"
#include "stopwatch.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/prctl.h>
#endif

void prepare_output(void) {
  /* It is so already. */
}

/* ---- Children ---- */

enum { POLL_MS = 10, LAST_READS = 64 };

/* Moves a descriptor clear of the standard three, any of which may be closed, and out of the reach
 * of other programs. */
static int set_aside(int descriptor) {
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

/* Opens `readers` on the child's output and errors. 0 if it cannot be started. */
static pid_t start(const child *wanted, struct pollfd readers[2]) {
  posix_spawn_file_actions_t actions;
  readers[0] = readers[1] = (struct pollfd){.fd = -1, .events = POLLIN};
  if (posix_spawn_file_actions_init(&actions) != 0) return 0;
  int writers[2] = {-1, -1};
  bool is_ready = !posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  for (int i = 0, ends[2]; i < 2 && (is_ready = is_ready && pipe(ends) == 0); i++) {
    readers[i].fd = set_aside(ends[0]);
    writers[i] = set_aside(ends[1]);
    is_ready = fcntl(readers[i].fd, F_SETFL, O_NONBLOCK) == 0 &&
               posix_spawn_file_actions_adddup2(&actions, writers[i], STDOUT_FILENO + i) == 0;
  }
  pid_t id = 0;
  if (is_ready && posix_spawn(&id, own_path(), &actions, NULL, (char **)wanted->args, environ))
    id = 0;
  posix_spawn_file_actions_destroy(&actions);
  for (int i = 0; i < 2; i++)
    if (writers[i] >= 0) close(writers[i]);
  return id;
}

static void stop_reading(struct pollfd *reader) {
  if (reader->fd >= 0) close(reader->fd);
  reader->fd = -1;
}

static void read_output(child *from, struct pollfd readers[2]) {
  static char bytes[1 << 16];
  for (int i = 0; i < 2; i++) {
    ssize_t size = readers[i].fd >= 0 ? read(readers[i].fd, bytes, sizeof bytes) : 0;
    if (size > 0) capture_add(i ? &from->noise : &from->answer, bytes, (size_t)size);
    if (size == 0) stop_reading(&readers[i]);
  }
}

static bool has_ended(pid_t id, child *which) {
  int status = 0;
  if (waitpid(id, &status, WNOHANG) == 0) return false;
  if (which->end == CHILD_TIMED_OUT) return true;
  which->end = WIFSIGNALED(status) ? CHILD_CRASHED : CHILD_EXITED;
  if (WIFSIGNALED(status))
    which->crash = scrap_text("%s", strsignal(WTERMSIG(status)));
  else
    which->exit_status = WEXITSTATUS(status);
  return true;
}

/* The end of the process counts and not that of its pipes, which a driver's own children may keep
 * open. One that is stuck in the kernel does not even end when killed, and is left behind. */
static bool is_over(pid_t id, child *which, struct pollfd readers[2], double seconds_late) {
  read_output(which, readers);
  if (has_ended(id, which) || (which->end == CHILD_TIMED_OUT && seconds_late > 1)) return true;
  if (seconds_late > 0) {
    which->end = CHILD_TIMED_OUT;
    kill(id, SIGKILL);
  }
  return false;
}

void run_children(child *children, size_t count, double seconds) {
  /* If it is ignored, as by some of the programs that start us, no child's status is kept. */
  signal(SIGCHLD, SIG_DFL);
  pid_t *ids = scrap(count * sizeof *ids);
  struct pollfd *readers = scrap(2 * count * sizeof *readers);
  size_t running = 0;
  for (size_t i = 0; i < count; i++)
    running += (ids[i] = start(&children[i], &readers[2 * i])) != 0;
  for (double deadline = seconds_now() + seconds; running;) {
    poll(readers, (nfds_t)(2 * count), POLL_MS);
    for (size_t i = 0; i < count; i++) {
      if (!ids[i] || !is_over(ids[i], &children[i], &readers[2 * i], seconds_now() - deadline))
        continue;
      for (int reads = 0; reads < LAST_READS; reads++)
        read_output(&children[i], &readers[2 * i]);
      stop_reading(&readers[2 * i]);
      stop_reading(&readers[2 * i + 1]);
      ids[i] = 0;
      running--;
    }
  }
  for (size_t i = 0; i < 2 * count; i++)
    stop_reading(&readers[i]);
}

FILE *become_child(void) {
#if defined(__linux__)
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  int answer = set_aside(STDOUT_FILENO);
  return answer >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 ? fdopen(answer, "w") : NULL;
}

void set_variable(const char *name, const char *value) {
  if (*value)
    setenv(name, value, 1);
  else
    unsetenv(name);
}

const char *system_name(void) {
  struct utsname name;
  if (uname(&name) != 0) return "an unknown system";
  return scrap_text("%s %s %s", name.sysname, name.release, name.machine);
}

/* ---- OpenCL drivers, as ocl-icd and Khronos's loader find them ---- */

enum { IN_FOLDER, IS_VENDORS, IN_FILENAMES };

static const char *variable_or(const char *name, const char *otherwise) {
  const char *value = getenv(name);
  return value && *value ? value : otherwise;
}

static bool is_icd_file(const char *name) {
  return strlen(name) > strlen(".icd") && !strcmp(name + strlen(name) - strlen(".icd"), ".icd");
}

static const char *library_named_in(const char *file) {
  char *line = scrap(PATH_MAX);
  int descriptor = is_icd_file(file) ? open(file, O_RDONLY | O_NONBLOCK) : -1;
  if (descriptor < 0) return NULL;
  bool was_read = read(descriptor, line, PATH_MAX - 1) > 0;
  close(descriptor);
  line[strcspn(line, "\r\n")] = '\0';
  return was_read ? line : NULL;
}

static size_t add_icd(icd *list, size_t count, const char *file, int source) {
  static const char *const REMEDIES[] = {
      [IN_FOLDER] =
          ("rename that file so that it does not end in .icd, or set OCL_ICD_VENDORS to a "
           "folder with copies of the other .icd files"),
      [IS_VENDORS] = "unset OCL_ICD_VENDORS",
      [IN_FILENAMES] = "take it out of OCL_ICD_FILENAMES"};
  if (count == MAX_ICDS) return count;
  list[count] = (icd){file, library_named_in(file), REMEDIES[source], source};
  return count + 1;
}

size_t list_icds(icd out[MAX_ICDS]) {
  const char *usual = variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
  const char *vendors = variable_or("OCL_ICD_VENDORS", usual);
  struct dirent **entries = NULL;
  int entry_count = scandir(vendors, &entries, NULL, alphasort);
  const char *slash = vendors[strlen(vendors) - 1] == '/' ? "" : "/";
  size_t count = entry_count < 0 && vendors != usual ? add_icd(out, 0, vendors, IS_VENDORS) : 0;
  for (int i = 0; i < entry_count; i++) {
    if (is_icd_file(entries[i]->d_name))
      count =
          add_icd(out, count, scrap_text("%s%s%s", vendors, slash, entries[i]->d_name), IN_FOLDER);
    free(entries[i]);
  }
  free(entries);
  char *files = scrap_text("%s", variable_or("OCL_ICD_FILENAMES", ""));
  for (char *file = strtok(files, ":"); file; file = strtok(NULL, ":"))
    count = add_icd(out, count, file, IN_FILENAMES);
  return count;
}

static bool link_into(const char *folder, const char *file) {
  char whole[PATH_MAX];
  if (!realpath(file, whole)) return true; /* a dead link, which no loader opens */
  const char *link = scrap_text("%s%s", folder, strrchr(file, '/'));
  remove_at_end(link);
  return symlink(whole, link) == 0;
}

/* Each stays in the list that it came from, because not every loader reads both. */
bool choose_icds(const icd *chosen, size_t count, word_list *settings) {
  const char *folder = temporary_folder("icds"), *vendors = folder, *files = "";
  if (!folder) return false;
  for (const icd *each = chosen; each < chosen + count; each++) {
    if (each->source == IN_FOLDER && !link_into(folder, each->file)) return false;
    if (each->source == IS_VENDORS) vendors = each->file;
    if (each->source == IN_FILENAMES)
      files = scrap_text("%s%s%s", files, *files ? ":" : "", each->file);
  }
  add_word(settings, scrap_text("OCL_ICD_VENDORS=%s", vendors));
  add_word(settings, scrap_text("OCL_ICD_FILENAMES=%s", files));
  return true;
}
