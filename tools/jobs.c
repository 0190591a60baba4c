/* A child's arguments are: --child, its settings, the job's name, and the selector if there is one.
 * It answers in records, each of which is a NUL, a letter and text. */
#include "jobs.h"

#include <stdlib.h>
#include <string.h>

enum { RECORD_ANSWER = 'A', RECORD_FILE = 'F', RECORD_STATUS = 'S' };
enum { MAX_LAST_WORDS = 200 };

static const char CHILD_OPTION[] = "--child";

/* ---- In the child ---- */

static void write_record(FILE *out, char kind, const char *text) {
  fputc('\0', out);
  fprintf(out, "%c%s", kind, text);
  fflush(out);
}

/* The library logs each step before it takes it. */
static void note_file(dlgpu_log_level level, const char *message, void *out) {
  static const char *const STEPS[] = {"opening ", "starting the CUDA driver ", "starting NVRTC ",
                                      "starting the OpenCL drivers through "};
  for (size_t i = 0; i < sizeof STEPS / sizeof *STEPS && level == DLGPU_LOG_DEBUG; i++)
    if (strncmp(message, STEPS[i], strlen(STEPS[i])) == 0)
      write_record(out, RECORD_FILE, message + strlen(STEPS[i]));
}

static int probe(FILE *out) {
  set_variable("DLGPU_LOG", "");
  dlgpu_set_logger(note_file, out);
  for (dlgpu_backend id = 1; dlgpu_backend_get(id);)
    id++;
  dlgpu_set_logger(NULL, NULL);
  return EXIT_SUCCESS;
}

static void perform(const job *work, const char *selector, FILE *out) {
  write_record(out, RECORD_ANSWER, "");
  int status = work && work->run ? work->run(selector, out) : probe(out);
  write_record(out, RECORD_STATUS, scrap_text("%d", status));
}

bool is_child(char **args) {
  return *args && strcmp(*args, CHILD_OPTION) == 0;
}

int serve_parent(char **args, const job *const *jobs) {
  FILE *out = become_child();
  for (args++; *args && strchr(*args, '='); args++) {
    int length = (int)strcspn(*args, "=");
    set_variable(scrap_text("%.*s", length, *args), *args + length + 1);
  }
  if (!out || !*args) return fail("%s is for dlgpu's own use", CHILD_OPTION);
  while (*jobs && strcmp((*jobs)->name, *args) != 0)
    jobs++;
  perform(*jobs, args[1], out);
  fclose(out);
  return EXIT_SUCCESS;
}

/* ---- In the parent ---- */

/* The last record of its kind, or NULL. */
static const char *find_record(const capture *answer, char kind) {
  const char *found = NULL;
  for (size_t i = 0; i + 1 < answer->size; i++)
    if (!answer->bytes[i] && answer->bytes[i + 1] == kind) found = answer->bytes + i + 2;
  return found;
}

static const char *describe_end(const child *ended, bool has_answered, double seconds) {
  const char *when = has_answered ? " as the program ended" : "";
  switch (ended->end) {
  case CHILD_CRASHED: return scrap_text("crashed%s (%s)", when, ended->crash);
  case CHILD_TIMED_OUT: return scrap_text("hung%s (stopped after %g s)", when, seconds);
  case CHILD_EXITED: return scrap_text("forced an exit%s (status %d)", when, ended->exit_status);
  default: return "could not be asked";
  }
}

static outcome read_outcome(const child *ended, double seconds) {
  const char *answer = find_record(&ended->answer, RECORD_ANSWER);
  const char *status = find_record(&ended->answer, RECORD_STATUS);
  return (outcome){.is_done = status && ended->end == CHILD_EXITED && !ended->exit_status,
                   .timed_out = ended->end == CHILD_TIMED_OUT,
                   .status = status ? (int)strtol(status, NULL, 10) : EXIT_FAILURE,
                   .answer = answer ? answer : "",
                   .file = find_record(&ended->answer, RECORD_FILE),
                   .ending = describe_end(ended, status, seconds),
                   .noise = ended->noise};
}

/* Under an emulator or a tight limit on processes, an answer at some risk is better than none. */
static void do_without_child(const job *work, const char *selector, child *instead) {
  FILE *out = tmpfile();
  if (!out) return;
  fail("cannot start a child process; asking in this one, which a broken driver can crash");
  *instead = (child){.end = CHILD_EXITED};
  perform(work, selector, out);
  rewind(out);
  char bytes[BUFSIZ];
  for (size_t size; (size = fread(bytes, 1, sizeof bytes, out)) > 0;)
    capture_add(&instead->answer, bytes, size);
  fclose(out);
}

static const char **arguments_for(const job *work, const char *selector,
                                  const word_list *settings) {
  word_list args = {0};
  add_word(&args, "dlgpu");
  add_word(&args, work->of->name);
  add_word(&args, CHILD_OPTION);
  for (size_t i = 0; i < settings->count; i++)
    add_word(&args, settings->words[i]);
  add_word(&args, work->name);
  if (selector) add_word(&args, selector);
  return args.words;
}

outcome *run_jobs(const job *work, const char *selector, const word_list *settings, size_t count,
                  double seconds) {
  child *children = scrap(count * sizeof *children);
  outcome *outcomes = scrap(count * sizeof *outcomes);
  for (size_t i = 0; i < count; i++)
    children[i].args = arguments_for(work, selector, &settings[i]);
  run_children(children, count, seconds);
  for (size_t i = 0; i < count; i++) {
    /* There may have been too few descriptors or processes for all at once. */
    if (children[i].end == CHILD_NOT_STARTED) run_children(&children[i], 1, seconds);
    bool began = find_record(&children[i].answer, RECORD_ANSWER);
    if (!began && children[i].end != CHILD_TIMED_OUT && work->run && !settings[i].count)
      do_without_child(work, selector, &children[i]);
    outcomes[i] = read_outcome(&children[i], seconds);
  }
  return outcomes;
}

void relay_noise(const outcome *of) {
  if (of->noise.size) fwrite(of->noise.bytes, 1, of->noise.size, stderr);
}

const char *last_words(const outcome *of) {
  const unsigned char *noise = (const unsigned char *)of->noise.bytes;
  size_t end = of->noise.size;
  while (end && noise[end - 1] <= ' ')
    end--;
  size_t start = end;
  while (start && noise[start - 1] != '\n')
    start--;
  char *words = scrap(MAX_LAST_WORDS + 1);
  for (size_t i = 0; i < MAX_LAST_WORDS && start + i < end; i++)
    words[i] = (char)(noise[start + i] >= ' ' && noise[start + i] <= '~' ? noise[start + i] : '?');
  return *words ? words : NULL;
}
