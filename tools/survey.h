/* Gets a job done whatever the drivers do: finds those that crash or hang, and leaves them out. */
#ifndef SURVEY_H
#define SURVEY_H

#include "jobs.h"
#include "json.h"

/* Naming the back ends gives a card once for each driver that sees it. */
#define EVERY_DEVICE "cuda,opencl,auto"

typedef struct fault {
  const char *what;           /* such as "OpenCL driver" */
  const char *file, *library; /* NULL if unknown */
  const char *problem, *last_words, *remedy;
  struct fault *next;
} fault;

typedef struct {
  device_request request;
  double seconds; /* that a driver may take to start */
  /* Set by run_survey. */
  fault *faults;
  word_list settings; /* that leave out what is at fault */
} survey;

/* The arguments "[--json] [--timeout SECONDS] [SELECTOR]", in any order. */
int parse_survey(const command *of, char **args, survey *out);

/* The outcome is not done only if the job fails even without whatever could be blamed. */
const outcome *run_survey(survey *plan, const job *work);

void print_faults(const survey *done);
void write_faults(json_writer *json, const survey *done);

#endif
