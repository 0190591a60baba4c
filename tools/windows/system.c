#include "system.h"

#include "stopwatch.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* ---- Output ---- */

static UINT code_page_before;

static void restore_console(void) {
  fflush(NULL);
  SetConsoleOutputCP(code_page_before);
}

void prepare_output(void) {
  _setmode(_fileno(stdout), _O_BINARY);
  if ((code_page_before = GetConsoleOutputCP()) && SetConsoleOutputCP(CP_UTF8))
    atexit(restore_console);
}

/* ---- Children ---- */

enum { POLL_MS = 10, LAST_READS = 64, PIPE_BYTES = 1 << 16, ABORTED = 3 };

typedef struct {
  HANDLE process, readers[2];
} started;

/* Backslashes are doubled only before a quote, which may be the closing one. */
static const char *quoted(const char *word) {
  char *text = scrap(2 * strlen(word) + 3), *end = text;
  *end++ = '"';
  for (const char *c = word; *c; c++) {
    char after_backslashes = c[strspn(c, "\\")];
    if (after_backslashes == '"' || !after_backslashes) *end++ = '\\';
    *end++ = *c;
  }
  *end = '"';
  return text;
}

static HANDLE create_process(const char **args, HANDLE output, HANDLE errors, HANDLE job) {
  char program[4096], *line = scrap_text("%s", *args);
  while (*++args)
    line = scrap_text("%s %s", line, quoted(*args));
  STARTUPINFOA start = {.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdOutput = output,
                        .hStdError = errors};
  PROCESS_INFORMATION made;
  if (!GetModuleFileNameA(NULL, program, sizeof program) ||
      !CreateProcessA(program, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &made))
    return NULL;
  AssignProcessToJobObject(job, made.hProcess);
  CloseHandle(made.hThread);
  return made.hProcess;
}

static started start(const child *wanted, HANDLE job) {
  started made = {0};
  HANDLE writers[2] = {0};
  bool is_ready = true;
  for (int i = 0; i < 2; i++)
    is_ready = is_ready && CreatePipe(&made.readers[i], &writers[i], NULL, PIPE_BYTES) &&
               SetHandleInformation(writers[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  if (is_ready) made.process = create_process(wanted->args, writers[0], writers[1], job);
  for (int i = 0; i < 2; i++)
    if (writers[i]) CloseHandle(writers[i]);
  return made;
}

/* Takes only what is there, because a driver's own children may keep the pipes open. */
static void read_output(child *from, const started *handles) {
  static char bytes[PIPE_BYTES];
  for (int i = 0; i < 2; i++) {
    DWORD size = 0;
    if (PeekNamedPipe(handles->readers[i], NULL, 0, NULL, &size, NULL) && size &&
        ReadFile(handles->readers[i], bytes, min(size, sizeof bytes), &size, NULL))
      capture_add(i ? &from->noise : &from->answer, bytes, size);
  }
}

/* An exception's code becomes the status, and has the top bit set. */
static void note_end(child *which, DWORD status) {
  which->end = status == ABORTED || status >> 31 ? CHILD_CRASHED : CHILD_EXITED;
  which->exit_status = (int)status;
  which->crash = status == ABORTED                      ? "Aborted"
                 : status == EXCEPTION_ACCESS_VIOLATION ? "Access violation"
                                                        : scrap_text("Exception %#lx", status);
}

static bool is_over(child *which, const started *handles, bool is_late) {
  read_output(which, handles);
  DWORD status;
  if (WaitForSingleObject(handles->process, 0) == WAIT_OBJECT_0 &&
      GetExitCodeProcess(handles->process, &status)) {
    note_end(which, status);
  } else if (is_late) {
    which->end = CHILD_TIMED_OUT;
    TerminateProcess(handles->process, EXIT_FAILURE);
  } else {
    return false;
  }
  for (int reads = 0; reads < LAST_READS; reads++)
    read_output(which, handles);
  return true;
}

/* Its processes end when it is closed, as it is if we are killed. */
static HANDLE create_job(void) {
  HANDLE job = CreateJobObjectA(NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                     JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                     JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

void run_children(child *children, size_t count, double seconds) {
  HANDLE job = create_job();
  started *all = scrap(count * sizeof *all);
  size_t running = 0;
  for (size_t i = 0; i < count; i++)
    running += (all[i] = start(&children[i], job)).process != NULL;
  for (double deadline = seconds_now() + seconds; running; Sleep(POLL_MS))
    for (size_t i = 0; i < count; i++)
      running -= all[i].process && children[i].end == CHILD_NOT_STARTED &&
                 is_over(&children[i], &all[i], seconds_now() > deadline);
  for (started *each = all; each < all + count; each++) {
    CloseHandle(each->readers[0]);
    CloseHandle(each->readers[1]);
    CloseHandle(each->process);
  }
  CloseHandle(job);
}

/* In place of the system's handler, which would offer a debugger. */
static LONG WINAPI end_at_once(EXCEPTION_POINTERS *crash) {
  TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
  return EXCEPTION_EXECUTE_HANDLER;
}

FILE *become_child(void) {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  SetUnhandledExceptionFilter(end_at_once);
  _set_error_mode(_OUT_TO_STDERR);
  int answer = _dup(_fileno(stdout));
  if (answer < 0 || _dup2(_fileno(stderr), _fileno(stdout)) != 0) return NULL;
  /* For drivers, which have C libraries of their own. */
  SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE));
  return _fdopen(answer, "wb");
}

void set_variable(const char *name, const char *value) {
  _putenv(scrap_text("%s=%s", name, value));
}

const char *system_name(void) {
  /* The manifest makes it tell the truth. */
  OSVERSIONINFOA version = {.dwOSVersionInfoSize = sizeof version};
  if (!GetVersionExA(&version)) return "Windows";
  return scrap_text("Windows %lu.%lu.%lu", version.dwMajorVersion, version.dwMinorVersion,
                    version.dwBuildNumber);
}

/* ---- OpenCL drivers, which the loader takes from the registry whatever is set ---- */

size_t list_icds(icd out[MAX_ICDS]) {
  (void)out;
  return 0;
}

bool choose_icds(const icd *chosen, size_t count, word_list *settings) {
  (void)chosen, (void)count, (void)settings;
  return true;
}
