/* Prints JSON, one member a line. The key is NULL for an array's elements and
 * for the outermost value. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Starts as all zero. */
typedef struct {
  FILE *to; /* NULL: standard output */
  int depth;
  bool has_members; /* of the innermost open object or array */
} json_writer;

void json_open(json_writer *json, const char *key, char bracket);
void json_close(json_writer *json, char bracket);

/* NULL is null. A byte that is not part of well-formed UTF-8 becomes U+FFFD. */
void json_string(json_writer *json, const char *key, const char *text);
void json_integer(json_writer *json, const char *key, uint64_t value);
/* What is not finite is null. */
void json_number(json_writer *json, const char *key, double value);
void json_bool(json_writer *json, const char *key, bool value);

#endif
