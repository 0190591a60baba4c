#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PRINTF_LIKE(1, 0) static void complain(const char *format, va_list values) {
  fputs("dlgpu: ", stderr);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
}

int fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  complain(format, values);
  va_end(values);
  return EXIT_FAILURE;
}

int misuse(const command *of, const char *format, ...) {
  va_list values;
  va_start(values, format);
  complain(format, values);
  va_end(values);
  fprintf(stderr, "Usage: dlgpu %s %s\n", of->name, of->synopsis);
  return EXIT_USAGE;
}

int fail_with(dlgpu_status status) {
  fail("%s", dlgpu_last_error());
  return status == DLGPU_ERR_INVALID ? EXIT_USAGE : EXIT_FAILURE;
}

int parse_device_request(const command *of, char **args, device_request *out) {
  *out = (device_request){0};
  for (; *args; args++) {
    if (strcmp(*args, "--json") == 0)
      out->json = true;
    else if (**args == '-')
      return misuse(of, "there is no option %s", *args);
    else if (out->selector)
      return misuse(of, "\"%s\" is a second selector; join choices with commas", *args);
    else
      out->selector = *args;
  }
  return EXIT_SUCCESS;
}

const char *backend_name(dlgpu_backend backend) {
  return dlgpu_backend_get(backend)->name;
}
