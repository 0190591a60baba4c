/* The job is first tried as it is, which on a sound machine is all. If that fails, each part of the
 * drivers is started alone; and if the sound ones fail together, they are added one by one. */
#include "survey.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SECONDS = 15, MAX_SECONDS = 86400 };

/* The first try gets a share of the time, so that a driver that hangs does not cost all of it
 * twice. One that is merely slow is found sound, and is then given the whole. */
static const double FIRST_SHARE = 1.0 / 3;

/* ---- The parts, which are the bits of a set ---- */

enum { CUDA, NVRTC, LOADER, LAYERS, FIRST_ICD, PART_END = FIRST_ICD + MAX_ICDS };
typedef uint64_t parts;
#define ONLY(part) ((parts)1 << (part))

static const struct {
  const char *what, *off, *remedy;
} FIXED[FIRST_ICD] = {
    [CUDA] = {"CUDA driver", "DLGPU_CUDA_LIBRARY=none",
              "set DLGPU_CUDA_LIBRARY to none, or to a sound driver"},
    [NVRTC] = {"NVRTC library", "DLGPU_NVRTC_LIBRARY=none",
               "set DLGPU_NVRTC_LIBRARY to none, or to a sound NVRTC"},
    [LOADER] = {"OpenCL library", "DLGPU_OPENCL_LIBRARY=none",
                "set DLGPU_OPENCL_LIBRARY to none, or to a sound loader"},
    [LAYERS] = {"OpenCL layer", "OPENCL_LAYERS=", "unset OPENCL_LAYERS"},
};

typedef struct {
  survey *plan;
  const job *work;
  icd icds[MAX_ICDS];
  parts all, kept;
  bool chooses_icds; /* even where all of them are kept */
} search;

/* The part, with the one that it cannot be started without. */
static parts with_host(int part) {
  return ONLY(part) | ONLY(part <= NVRTC ? CUDA : LOADER);
}

static word_list settings_for(const search *s, parts used) {
  word_list settings = {0};
  icd chosen[MAX_ICDS];
  size_t count = 0;
  for (int part = FIRST_ICD; part < PART_END; part++)
    if (used & ONLY(part)) chosen[count++] = s->icds[part - FIRST_ICD];
  bool is_choice = s->chooses_icds || (s->all & ~used) >> FIRST_ICD;
  if (used & ONLY(LOADER) && is_choice && !choose_icds(chosen, count, &settings))
    used &= ~ONLY(LOADER);
  for (int part = 0; part < FIRST_ICD; part++)
    if (s->all & ~used & ONLY(part)) add_word(&settings, FIXED[part].off);
  return settings;
}

/* ---- Blame ---- */

static fault *add_fault(survey *plan, const outcome *failed) {
  fault **end = &plan->faults;
  while (*end)
    end = &(*end)->next;
  *end = scrap(sizeof **end);
  (*end)->problem = failed->ending;
  (*end)->last_words = last_words(failed);
  return *end;
}

static fault *blame(search *s, int part, const outcome *failed) {
  fault *found = add_fault(s->plan, failed);
  if (part < FIRST_ICD) {
    found->what = FIXED[part].what;
    found->file = part == LAYERS ? getenv("OPENCL_LAYERS") : failed->file;
    found->remedy = FIXED[part].remedy;
  } else {
    const icd *driver = &s->icds[part - FIRST_ICD];
    found->what = "OpenCL driver";
    found->file = driver->file;
    found->library = driver->library;
    found->remedy = driver->remedy;
  }
  for (int other = 0; other < PART_END; other++)
    if (with_host(other) & ONLY(part)) s->kept &= ~ONLY(other);
  return found;
}

/* Probes each kept part, with its host or with all before it. Tells whether any was blamed. */
static bool probe_parts(search *s, bool together) {
  word_list settings[PART_END];
  int probed[PART_END];
  size_t count = 0;
  parts before = s->kept, so_far = 0;
  search choosing = *s;
  choosing.chooses_icds = true;
  /* Layers come last, because a loader opens none until it has a driver. */
  for (int step = 0; step < PART_END; step++) {
    int part = step == PART_END - 1 ? LAYERS : step + (step >= LAYERS);
    if (!(s->kept & ONLY(part))) continue;
    so_far |= ONLY(part);
    settings[count] = settings_for(&choosing, together ? so_far : with_host(part));
    probed[count++] = part;
  }
  const job probe = {s->work->of, "probe", NULL};
  const outcome *outcomes = run_jobs(&probe, NULL, settings, count, s->plan->seconds);
  for (size_t i = 0; i < count; i++) {
    if (outcomes[i].is_done || !(s->kept & ONLY(probed[i]))) continue;
    fault *found = blame(s, probed[i], &outcomes[i]);
    if (!together) continue;
    found->problem = scrap_text("%s beside the other drivers, though not alone", found->problem);
    break;
  }
  return s->kept != before;
}

/* It may fail only now and then, or the loader may have a folder of its own. */
static bool blame_unknown(search *s, const outcome *failed) {
  if (s->chooses_icds) return false;
  s->chooses_icds = true;
  fault *found = add_fault(s->plan, failed);
  found->what = "driver";
  found->problem = scrap_text("%s, but none that could be asked by itself did", found->problem);
  found->remedy = "find it with DLGPU_LOG=debug, and rule its back end out with DLGPU_DEVICES";
  return true;
}

static const outcome *try_job(search *s, double seconds) {
  s->plan->settings = settings_for(s, s->kept);
  return run_jobs(s->work, s->plan->request.selector, &s->plan->settings, 1, seconds);
}

const outcome *run_survey(survey *plan, const job *work) {
  search s = {.plan = plan, .work = work};
  const outcome *tried = try_job(&s, plan->seconds * FIRST_SHARE);
  if (!tried->is_done) {
    s.all = ONLY(CUDA) | ONLY(NVRTC) | ONLY(LOADER) | (getenv("OPENCL_LAYERS") ? ONLY(LAYERS) : 0);
    s.kept = s.all |= (ONLY(list_icds(s.icds)) - 1) << FIRST_ICD;
    if (probe_parts(&s, false) || tried->timed_out) tried = try_job(&s, plan->seconds);
  }
  while (!tried->is_done && (probe_parts(&s, true) || blame_unknown(&s, tried)))
    tried = try_job(&s, plan->seconds);
  relay_noise(tried);
  return tried;
}

/* ---- Arguments and output ---- */

int parse_survey(const command *of, char **args, survey *out) {
  *out = (survey){.seconds = DEFAULT_SECONDS};
  char **others = args;
  for (char **arg = args; *arg; arg++) {
    if (strcmp(*arg, "--timeout") != 0) {
      *others++ = *arg;
      continue;
    }
    char *end = NULL;
    if (*++arg) out->seconds = strtod(*arg, &end);
    if (!end || *end || !(out->seconds > 0 && out->seconds <= MAX_SECONDS))
      return misuse(of, "--timeout takes a number of seconds, above 0 and up to %d", MAX_SECONDS);
  }
  *others = NULL;
  return parse_device_request(of, args, &out->request);
}

void print_faults(const survey *done) {
  for (const fault *each = done->faults; each; each = each->next) {
    printf("\nFAULT: %s %s", each->file ? "the" : "some", each->what);
    if (each->file) printf(" %s", each->file);
    if (each->library) printf(" (%s)", each->library);
    printf(" %s.\n", each->problem);
    if (each->last_words) printf("  Its last words: %s\n", each->last_words);
    printf("  This report leaves it out, but a program that loads it will fare the same.\n"
           "  To leave it out of your programs, %s.\n",
           each->remedy);
  }
}

void write_faults(json_writer *json, const survey *done) {
  json_open(json, "faults", '[');
  for (const fault *each = done->faults; each; each = each->next) {
    json_open(json, NULL, '{');
    json_string(json, "what", each->what);
    json_string(json, "file", each->file);
    json_string(json, "library", each->library);
    json_string(json, "problem", each->problem);
    json_string(json, "last_words", each->last_words);
    json_string(json, "remedy", each->remedy);
    json_close(json, '}');
  }
  json_close(json, ']');
}
