#ifndef FNMATCH_H
#define FNMATCH_H

/* It knows "*", "?" and ranges such as "[0-9]". */
int fnmatch(const char *pattern, const char *text, int flags);

#endif
