#include "trials.h"

#include "hazards.h"
#include "known_answers.h"
#include "scraps.h"
#include "try.h"

#include <string.h>

enum { BYTES = HAZARD_WORDS * 4 };

typedef struct {
  const char *name, *file, *opening;
} language;

static const language OPENCL_C = {"OpenCL C", "check.cl",
                                  "#define SHARED local\n"
                                  "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n"
                                  "kernel void trial(global unsigned *words) {\n"
                                  "int t = get_local_id(0), id = get_global_id(0);\n"};
static const language CUDA = {"CUDA C++", "check.cu",
                              "#define SHARED __shared__\n"
                              "#define BARRIER __syncthreads()\n"
                              "__global__ void trial(unsigned *words) {\n"
                              "int t = threadIdx.x, id = blockIdx.x * blockDim.x + t;\n"};

typedef struct {
  const hazard *hazard;
  const language *language;
} trial;

typedef struct {
  dlgpu_context *context;
  dlgpu_mem words;
  uint32_t *before, *after;
} rig;

/* Has no hazard past the last. */
static trial trial_at(size_t index) {
  for (const hazard *each = HAZARDS; each->name; each++) {
    if (!each->is_cuda_only && index-- == 0) return (trial){each, &OPENCL_C};
    if (index-- == 0) return (trial){each, &CUDA};
  }
  return (trial){0};
}

size_t count_trials(void) {
  size_t count = 0;
  while (trial_at(count).hazard)
    count++;
  return count;
}

/* Each has a program to itself, since what dlgpu does for one kernel might hide another's fault. */
static dlgpu_status build(const rig *r, const language *in, const char *body, dlgpu_kernel **out) {
  dlgpu_source source = {.name = in->file, .text = scrap_text("%s%s}\n", in->opening, body)};
  dlgpu_program *program;
  TRY(dlgpu_program_build(r->context, &source, &program));
  dlgpu_status status = dlgpu_kernel_create(program, "trial", out);
  dlgpu_program_destroy(program);
  return status;
}

static dlgpu_status launch(const rig *r, trial t) {
  dlgpu_stream *stream = dlgpu_context_stream(r->context);
  dlgpu_dims dims = dlgpu_grid(t.hazard->blocks, 1, 1, t.hazard->threads, 1, 1);
  dlgpu_kernel *kernel;
  TRY(dlgpu_memcpy_htod(stream, r->words, r->before, BYTES));
  TRY(build(r, t.language, t.hazard->body, &kernel));
  dlgpu_status status = DLGPU_LAUNCH(stream, kernel, dims, r->words);
  dlgpu_kernel_destroy(kernel);
  return status;
}

/* Waits for the kernel, and gives what is wrong with its outcome, or NULL. */
static const char *judge(const rig *r, const hazard *of) {
  dlgpu_stream *stream = dlgpu_context_stream(r->context);
  dlgpu_status status = dlgpu_stream_synchronize(stream);
  if (!of->is_right) return status == DLGPU_OK ? "the wait for the kernel succeeded" : NULL;
  if (status == DLGPU_OK) status = dlgpu_memcpy_dtoh(stream, r->after, r->words, BYTES);
  if (status != DLGPU_OK) return describe_failure(status);
  for (size_t i = 0; i < HAZARD_WORDS; i++)
    if (!of->is_right(r->before, i, r->after[i]))
      return scrap_text("word %zu is wrong: it is 0x%08lx", i, (unsigned long)r->after[i]);
  return NULL;
}

/* A build without translators refuses every kernel in the other language. */
static bool is_language_missing(const rig *r, const language *in) {
  dlgpu_kernel *kernel = NULL;
  dlgpu_status status = build(r, in, "words[id] = t;\n", &kernel);
  dlgpu_kernel_destroy(kernel);
  return status == DLGPU_ERR_UNSUPPORTED;
}

static bool pass_over(FILE *out, const char *verdict, const char *why) {
  fprintf(out, "%s: %.*s\n", verdict, (int)strcspn(why, "\n"), why);
  return true;
}

static bool run_trial(const rig *r, trial t, FILE *out) {
  const dlgpu_device *device = dlgpu_context_device(r->context);
  fputs(TRIAL_MARK, out);
  announce_test(out, scrap_text("%s, %s", t.hazard->name, t.language->name));
  if (!device->has_compiler) return pass_over(out, "skipped", "there is no compiler");

  dlgpu_status status = launch(r, t);
  if (status == DLGPU_OK) return report_test(out, judge(r, t.hazard));
  const char *failure = describe_failure(status);
  if (status == DLGPU_ERR_UNSUPPORTED && is_language_missing(r, t.language))
    return pass_over(out, "skipped", "this dlgpu cannot build that language here");
  /* Such a build also refuses the OpenCL C that it would have to read, to mend a driver's fault. */
  if (status == DLGPU_ERR_UNSUPPORTED && is_language_missing(r, &CUDA))
    return pass_over(out, "ok, by a refusal", failure);
  if (t.hazard->may_be_refused && (status == DLGPU_ERR_UNSUPPORTED || status == DLGPU_ERR_LIMIT))
    return pass_over(out, "ok, by a refusal", failure);
  return status == DLGPU_ERR_LIMIT ? pass_over(out, "skipped", failure) : report_test(out, failure);
}

bool run_trials(const char *selector, size_t first, FILE *out) {
  rig r = {.before = scrap(BYTES), .after = scrap(BYTES)};
  for (size_t i = 0; i < HAZARD_WORDS; i++)
    r.before[i] = sample_word(i);
  dlgpu_status status = dlgpu_context_create(selector, &r.context);
  if (status == DLGPU_OK) status = dlgpu_malloc(r.context, BYTES, &r.words);
  bool passed = status == DLGPU_OK;
  if (!passed) {
    announce_test(out, "second context");
    report_test(out, describe_failure(status));
  }
  for (size_t i = first; status == DLGPU_OK && trial_at(i).hazard; i++)
    passed &= run_trial(&r, trial_at(i), out);
  dlgpu_free(r.words);
  dlgpu_context_destroy(r.context);
  dlgpu_shutdown();
  return passed;
}
