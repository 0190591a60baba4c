/* What the cases of a source must give: the source itself, built by the host's C++ compiler. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include "cases.h"

/* Returns OUT_BYTES for each case, to be freed. Prints why and returns NULL if the source does not
 * compile, or if a case hangs, writes nothing, or depends on the order of its threads. `folder` is
 * for temporary files. */
char *expected_results(const char *folder, const char *name, const char *text,
                       const kernel_case *cases, size_t count);

#endif
