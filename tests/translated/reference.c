#include "reference.h"

#include <dlfcn.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* host_threads.hpp and host_library.hpp. */
extern const char host_cuda[];

typedef bool (*launcher)(void *kernel, const unsigned *grid, const unsigned *block, bool backwards,
                         const void *in, void *out, int n);

/* Two things cannot be had with macros: CUDA's headers, and arrays that share one address. */
static void write_line(FILE *file, const char *line, int length) {
  static const char DYNAMIC[] = "extern __shared__";
  const char *start = line + strspn(line, " ");
  if (!strncmp(start, DYNAMIC, strlen(DYNAMIC))) {
    const char *type = start + strlen(DYNAMIC);
    const char *bracket = type + strcspn(type, "[");
    const char *name = bracket;
    while (name > type && name[-1] != ' ')
      name--;
    fprintf(file, "static %.*s *const %.*s = host::Dynamic();", (int)(name - type), type,
            (int)(bracket - name), name);
  } else if (strncmp(start, "#include", strlen("#include")) != 0) {
    fprintf(file, "%.*s", length, line);
  }
  fputc('\n', file);
}

static bool write_source(const char *path, const char *name, const char *text,
                         const kernel_case *cases, size_t count) {
  FILE *file = fopen(path, "w");
  if (!file) return false;
  fprintf(file, "%s#line 1 \"%s\"\n", host_cuda, name);
  while (*text) {
    int length = (int)strcspn(text, "\n");
    write_line(file, text, length);
    text += length + (text[length] == '\n');
  }
  fputs("template <class I, class O> void *address_of(void (*f)(I, O, int)) { return (void *)f; }\n"
        "void *host_kernels[] = {\n",
        file);
  for (size_t i = 0; i < count; i++)
    fprintf(file, "address_of(%s),\n", cases[i].name);
  fputs("};\n", file);
  return fclose(file) == 0;
}

static void *compile(char *source_path, char *library_path) {
  char *command[] = {"c++",
                     "-std=c++17",
                     "-w",
                     "-fwrapv",
                     "-ffp-contract=off",
                     "-shared",
                     "-Wl,-Bsymbolic",
                     "-fPIC",
                     "-o",
                     library_path,
                     source_path,
                     NULL};
  pid_t child;
  int status = -1;
  if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0)
    waitpid(child, &status, 0);
  void *library = status == 0 ? dlopen(library_path, RTLD_NOW) : NULL;
  if (!library) printf("The host's c++ did not build it: %s\n", status ? "see above" : dlerror());
  return library;
}

/* Returns what is wrong with the case, or NULL. */
static const char *run_case(launcher launch, void *kernel, const kernel_case *c, char *out) {
  static _Alignas(64) char in[IN_BYTES];
  static _Alignas(64) char other[OUT_BYTES];
  fill_input(c, in);
  memset(other, 0, OUT_BYTES);
  if (!launch(kernel, c->grid, c->block, false, in, out, N)) return "hangs";
  if (!memcmp(out, other, OUT_BYTES)) return "writes nothing";
  if (!launch(kernel, c->grid, c->block, true, in, other, N)) return "hangs";
  return results_agree(c, out, other) ? NULL : "has a race";
}

static char *run_cases(void *library, const kernel_case *cases, size_t count) {
  void **kernels = dlsym(library, "host_kernels");
  void *address = dlsym(library, "launch_on_host");
  launcher launch;
  memcpy(&launch, &address, sizeof launch);
  char *results = calloc(count, OUT_BYTES);
  for (size_t i = 0; results && i < count; i++) {
    const char *fault = run_case(launch, kernels[i], &cases[i], results + i * OUT_BYTES);
    if (!fault) continue;
    printf("On the host, %s %s\n", cases[i].name, fault);
    free(results);
    results = NULL;
  }
  return results;
}

char *expected_results(const char *folder, const char *name, const char *text,
                       const kernel_case *cases, size_t count) {
  static unsigned serial; /* a library may outlast its dlclose, and be found again by its name */
  char source_path[PATH_MAX];
  char library_path[PATH_MAX];
  snprintf(source_path, sizeof source_path, "%s/reference.cpp", folder);
  snprintf(library_path, sizeof library_path, "%s/reference-%u.so", folder, serial++);
  if (!write_source(source_path, name, text, cases, count)) {
    perror(source_path);
    return NULL;
  }
  void *library = compile(source_path, library_path);
  if (!library) return NULL;
  char *results = run_cases(library, cases, count);
  dlclose(library);
  unlink(library_path);
  return results;
}
