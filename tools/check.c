/* `dlgpu check`: known-answer tests on each device, each device in a process of its own. */
#include "known_answers.h"
#include "survey.h"
#include "trials.h"

#include <stdlib.h>
#include <string.h>

/* The tests of one device get this many times what a driver gets to start. */
enum { PATIENCE = 4 };
/* In the listing, this begins a line that holds a device's selector. Its description follows. */
#define DEVICE_MARK "\n\x1e"

static void write_device(FILE *out, const dlgpu_device *device) {
  const dlgpu_backend_info *backend = dlgpu_backend_get(device->backend);
  fprintf(out, DEVICE_MARK "%s\n", device->selector);
  fprintf(out, "%s (%s)\n  %s, %s, %llu MiB\n  driver %s, through %s\n", device->name,
          device->selector, device->vendor, device->arch,
          (unsigned long long)(device->total_memory >> 20), device->driver_version,
          *backend->library_path ? backend->library_path : "dlgpu itself");
  if (device->has_compiler && device->backend == DLGPU_BACKEND_HOST)
    fprintf(out, "  C compiler %s\n", backend->compiler_path);
  else if (device->has_compiler && *backend->compiler_path)
    fprintf(out, "  NVRTC %d.%d, %s\n", backend->compiler_major, backend->compiler_minor,
            backend->compiler_path);
  if (!device->has_compiler && *backend->reason)
    fprintf(out, "  No compiler: %s\n", backend->reason);
}

static int list_devices(const char *selector, FILE *out) {
  const char *listed = selector ? selector : EVERY_DEVICE;
  const dlgpu_device *device;
  dlgpu_status found = dlgpu_device_get(listed, 0, &device);
  if (found == DLGPU_ERR_INVALID) return fail_with(found);
  if (found != DLGPU_OK) {
    fprintf(out, "%s\n", dlgpu_last_error());
    return EXIT_FAILURE;
  }
  for (dlgpu_backend id = 1; !selector && dlgpu_backend_get(id); id++)
    if (!dlgpu_backend_get(id)->usable)
      fprintf(out, "%s is not usable: %s\n", backend_name(id), dlgpu_backend_get(id)->reason);
  for (size_t i = 0, count = dlgpu_device_count(listed); i < count; i++)
    if (dlgpu_device_get(listed, i, &device) == DLGPU_OK) write_device(out, device);
  return EXIT_SUCCESS;
}

static int test_device(const char *selector, FILE *out) {
  /* It is the compiler that is to be tested, and not what it once made. */
  set_variable("DLGPU_CACHE_SIZE", "0");
  return run_known_answers(selector, out) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The request is the number of the first trial, a space and the selector. */
static int try_device(const char *request, FILE *out) {
  char *space;
  size_t first = strtoul(request, &space, 10);
  set_variable("DLGPU_CACHE_SIZE", "0");
  return run_trials(space + (*space == ' '), first, out) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const job LIST = {&check_command, "list", list_devices};
static const job TEST = {&check_command, "test", test_device};
static const job TRY = {&check_command, "try", try_device};

/* Runs the job in a child, and prints its lines and how it ended, if that was badly. */
static const outcome *run_and_print(const survey *plan, const job *work, const char *request) {
  fflush(stdout);
  const outcome *tested = run_jobs(work, request, &plan->settings, 1, PATIENCE * plan->seconds);
  relay_noise(tested);
  for (const char *c = tested->answer; *c; c++)
    if (*c != *TRIAL_MARK) putchar(*c);
  if (tested->is_done) return tested;
  size_t length = strlen(tested->answer);
  bool is_within_test = length && tested->answer[length - 1] != '\n';
  printf("%sFAILED: it %s\n", is_within_test ? "" : "  ", tested->ending);
  if (last_words(tested)) printf("  Its last words: %s\n", last_words(tested));
  return tested;
}

static bool has_passed(const outcome *tested) {
  return tested->is_done && tested->status == EXIT_SUCCESS;
}

/* After a crash or a hang a new child goes on with the next trial, unless it is the second hang. */
static bool check_trials(const survey *plan, const char *selector) {
  bool passed = true;
  for (size_t next = 0, hangs = 0; next < count_trials() && hangs < 2;) {
    const outcome *tried = run_and_print(plan, &TRY, scrap_text("%zu %s", next, selector));
    passed &= has_passed(tried);
    hangs += tried->timed_out;
    if (!strchr(tried->answer, *TRIAL_MARK)) return false;
    for (const char *c = tried->answer; *c; c++)
      next += *c == *TRIAL_MARK;
  }
  return passed;
}

static bool check_device(const survey *plan, const char *selector) {
  const outcome *tested = run_and_print(plan, &TEST, selector);
  return tested->is_done && check_trials(plan, selector) && has_passed(tested);
}

/* Prints the listing up to the next device, and gives that one's line, or NULL. */
static const char *print_to_next_device(const char *listing) {
  const char *mark = strstr(listing, DEVICE_MARK);
  fwrite(listing, 1, mark ? (size_t)(mark - listing) : strlen(listing), stdout);
  return mark ? mark + strlen(DEVICE_MARK) : NULL;
}

static int run_check(char **args) {
  if (is_child(args)) return serve_parent(args, (const job *const[]){&LIST, &TEST, &TRY, NULL});
  survey plan;
  int status = parse_survey(&check_command, args, &plan);
  if (status != EXIT_SUCCESS) return status;
  if (plan.request.json) return misuse(&check_command, "there is no option --json");

  const outcome *listed = run_survey(&plan, &LIST);
  if (listed->status == EXIT_USAGE) return EXIT_USAGE;
  printf("dlgpu %s on %s\n", dlgpu_version(), system_name());
  size_t count = 0, passed = 0;
  for (const char *line = listed->is_done ? print_to_next_device(listed->answer) : NULL; line;) {
    int length = (int)strcspn(line, "\n");
    const char *selector = scrap_text("%.*s", length, line);
    line = print_to_next_device(line + length);
    passed += check_device(&plan, selector);
    count++;
  }
  print_faults(&plan);
  bool is_well = count && passed == count && !plan.faults;
  printf("\n%s: %zu of %zu %s passed%s.\n", is_well ? "OK" : "FAILED", passed, count,
         count == 1 ? "device" : "devices", plan.faults ? ", and a driver is at fault" : "");
  return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command check_command = {
    .name = "check",
    .synopsis = "[--timeout SECONDS] [SELECTOR]",
    .summary = "Test each device, and print what belongs in a bug report",
    .help = "  SELECTOR   the devices, as for `dlgpu info`; the default is all of them\n"
            "  --timeout  how long a driver may take to start, 15 s by default; each half of\n"
            "             a device's tests gets four times that\n\n"
            "The exit status is 0 if there is a device, each passed, and no driver crashed or "
            "hung.\n",
    .run = run_check,
};
