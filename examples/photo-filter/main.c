/* Turns a photo into an inked drawing: on a GPU if there is one, and else on the CPU. */
#include "files.h"
#include "filter.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static const char USAGE[] = "Usage: photo-filter [-d SELECTOR] [-o OUT.png] [IMAGE]\n"
                            "  IMAGE  a PNG or a JPEG; without one, it draws a picture\n"
                            "  -d     the device, such as opencl:cpu; the default is gpu,host\n"
                            "  -o     the file to write; the default is filtered.png\n";

typedef struct {
  const char *input, *output, *selector;
} request;

static request parse(int argc, char **argv) {
  static const struct option LONG_OPTIONS[] = {{"device", required_argument, NULL, 'd'},
                                               {"output", required_argument, NULL, 'o'},
                                               {"help", no_argument, NULL, 'h'},
                                               {0}};
  request job = {.output = "filtered.png", .selector = "gpu,host"};
  int option;
  while ((option = getopt_long(argc, argv, "d:o:h", LONG_OPTIONS, NULL)) == 'd' || option == 'o')
    *(option == 'd' ? &job.selector : &job.output) = optarg;
  if (option != -1 || argc - optind > 1) {
    fputs(USAGE, option == 'h' ? stdout : stderr);
    exit(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
  }
  job.input = argv[optind];
  return job;
}

static bool run(const char *selector, picture photo, filtered *out) {
  dlgpu_context *context;
  device_times took;
  dlgpu_status status = dlgpu_context_create(selector, &context);
  if (status == DLGPU_OK) {
    const dlgpu_device *device = dlgpu_context_device(context);
    printf("Device:   %s, through %s\n", device->name, dlgpu_backend_get(device->backend)->name);
    status = filter_on_device(context, photo, out, &took);
  }
  if (status == DLGPU_OK)
    printf("Times:    build %.1f ms, upload %.1f ms, kernels %.1f ms, download %.1f ms\n",
           took.build * 1e3, took.upload * 1e3, took.kernels * 1e3, took.download * 1e3);
  else
    fprintf(stderr, "photo-filter: %s\n", dlgpu_last_error());
  dlgpu_context_destroy(context);
  return status == DLGPU_OK;
}

static bool load(const char *path, picture *photo) {
  const char *problem = NULL;
  if (path)
    problem = picture_load(path, photo);
  else
    *photo = picture_draw();
  if (problem)
    fprintf(stderr, "photo-filter: cannot read %s: %s\n", path, problem);
  else
    printf("Picture:  %s, %d x %d\n", path ? path : "a drawing", photo->width, photo->height);
  return !problem;
}

static bool save(const char *path, picture image) {
  const char *problem = picture_save(path, image);
  if (problem)
    fprintf(stderr, "photo-filter: cannot write %s: %s\n", path, problem);
  else
    printf("Wrote:    %s\n", path);
  return !problem;
}

int main(int argc, char **argv) {
  request job = parse(argc, argv);
  if (job.input && is_same_file(job.input, job.output)) {
    fprintf(stderr, "photo-filter: %s is the input file; name another with -o\n", job.output);
    return EXIT_USAGE;
  }
  picture photo;
  if (!load(job.input, &photo)) return EXIT_FAILURE;
  filtered result = {.image = picture_create(photo.width, photo.height)};
  bool done = run(job.selector, photo, &result) && save(job.output, result.image);
  free(photo.pixels);
  free(result.image.pixels);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
