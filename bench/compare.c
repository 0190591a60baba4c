/* Measures dlgpu beside the raw driver, and beside libgpuarray where that is installed. */
#include "families/families.h"
#include "harness/process.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_NO_DEVICE = 77 /* which test runners show as a skip */ };

static const struct {
  const char *name, *summary;
  void (*measure)(struct bench *bench);
} FAMILIES[] = {
    {"launch", "the host's cost of a launch, and its heap allocations", measure_launch},
    {"graph", "100 small launches as a graph", measure_graph},
    {"threads", "8 threads launching on their own streams", measure_threads},
    {"pool", "warm malloc and free, also among a million blocks", measure_pool},
    {"copy", "256 MiB to and from malloc'd memory", measure_copy},
    {"sweep", "copies of 4 bytes to 1 GiB", measure_sweep},
    {"tuning", "the 256 MiB copies on 2 to 16 threads", measure_tuning},
    {"job", "upload, 200 kernels with temporaries, download", measure_job},
    {"array", "axpy and sum on 1 GiB", measure_array},
    {"cache", "a cached build in a new process", measure_cache},
    /* Last, since it starts the other back end too. */
    {"available", "dlgpu_available with no driver", measure_available},
};

static const struct {
  const char *name;
  double (*run)(const char *first, const char *second);
} CHILD_TASKS[] = {{"peer", try_peer},
                   {"first-build", time_first_build},
                   {"cached-build", time_cached_build},
                   {"available", time_available}};

struct options {
  const char *selector, *json_path;
  bool is_quick;
  unsigned chosen; /* a bit for each family; 0 means all */
};

static _Noreturn void exit_with_usage(int status) {
  FILE *out = status == EXIT_SUCCESS ? stdout : stderr;
  fputs("usage: compare [SELECTOR] [--quick] [--only NAME,NAME] [--json FILE]\n\n"
        "  --quick  small sizes and few rounds: checks results, says little of speed\n"
        "  --json   also write the rows to FILE, for scripts/chart\n"
        "  --only   measure only these:\n",
        out);
  for (size_t i = 0; i < COUNT(FAMILIES); i++)
    fprintf(out, "    %-10s %s\n", FAMILIES[i].name, FAMILIES[i].summary);
  fputs("\nExit status: 0 if every result was right, whatever the times; 1 if not;\n"
        "2 for bad usage; 77 if no device matches.\n",
        out);
  exit(status);
}

static unsigned parse_family(const char *name) {
  for (size_t i = 0; i < COUNT(FAMILIES); i++)
    if (strcmp(name, FAMILIES[i].name) == 0) return 1U << i;
  fprintf(stderr, "compare: there is no measurement called \"%s\"\n", name);
  exit_with_usage(EXIT_USAGE);
}

static struct options parse_options(int argc, char **argv) {
  static const struct option KNOWN[] = {{"quick", no_argument, NULL, 'q'},
                                        {"only", required_argument, NULL, 'o'},
                                        {"json", required_argument, NULL, 'j'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  struct options parsed = {0};
  for (int option; (option = getopt_long(argc, argv, "h", KNOWN, NULL)) != -1;) {
    switch (option) {
    case 'q': parsed.is_quick = true; break;
    case 'j': parsed.json_path = optarg; break;
    case 'o':
      for (char *rest = optarg; rest;)
        parsed.chosen |= parse_family(strsep(&rest, ","));
      break;
    default: exit_with_usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
  }
  if (argc - optind > 1) exit_with_usage(EXIT_USAGE);
  parsed.selector = argv[optind];
  return parsed;
}

static int run_child_task(const char *name, const char *first, const char *second) {
  for (size_t i = 0; i < COUNT(CHILD_TASKS); i++)
    if (strcmp(name, CHILD_TASKS[i].name) == 0) {
      printf("\n%.9g\n", CHILD_TASKS[i].run(first, second));
      return EXIT_SUCCESS;
    }
  exit_with_usage(EXIT_USAGE);
}

/* A few buffers of this size are alive at once. */
static size_t large_size(const dlgpu_device *device, bool is_quick) {
  size_t size = is_quick ? 16 << 20 : 1 << 30;
  while (size > 1 << 20 && (size > device->max_allocation || size > device->total_memory / 4))
    size /= 4;
  return size;
}

static void measure(const dlgpu_device *device, const struct options *options) {
  if (options->is_quick) race_briefly();
  report_begin(device, options->is_quick, options->json_path);
  struct bench bench = {.device = device,
                        .is_quick = options->is_quick,
                        .large = large_size(device, options->is_quick),
                        .rig = rig_open(device->selector)};
  for (size_t i = 0; i < COUNT(FAMILIES); i++) {
    if (options->chosen && !(options->chosen >> i & 1)) continue;
    report_family(FAMILIES[i].name);
    FAMILIES[i].measure(&bench);
  }
  report_end();
  if (bench.peer.api) side_close(&bench.peer);
  host_close(&bench.host);
  rig_close(&bench.rig);
}

int main(int argc, char **argv) {
  if (argc == 5 && strcmp(argv[1], "--child") == 0)
    return run_child_task(argv[2], argv[3], argv[4]);
  struct options options = parse_options(argc, argv);
  use_scratch_caches();
  const dlgpu_device *device;
  dlgpu_status status = dlgpu_device_get(options.selector, 0, &device);
  if (status != DLGPU_OK) {
    fprintf(stderr, "compare: %s\n", dlgpu_last_error());
    return status == DLGPU_ERR_UNAVAILABLE ? EXIT_NO_DEVICE : EXIT_USAGE;
  }
  measure(device, &options);
  return EXIT_SUCCESS;
}
