/* The output of the host's preprocessor, as tokens. Only the program's own files give any: the text
 * of a system's header is passed on as it is. */
#ifndef TOKENS_H
#define TOKENS_H

#include "scraps.h"

#include <stdbool.h>

/* There is one for each spelling in a file. */
typedef struct word {
  const char *text;
  struct declarer *declarers; /* the declarations that give this name */
  bool is_name;               /* an identifier, and no keyword that a declaration may hold */
  bool is_class, is_base, is_namespace, is_reached;
  bool is_on_device;   /* some function of this name is */
  size_t kernel_count; /* of a function's full name: its definitions as a kernel */
  bool is_renamed;     /* some of those have another name on the device */
  bool is_file, is_system_file;
} word;

typedef struct token {
  word *word;
  const char *start, *file; /* the file's name is quoted as in C */
  size_t length, line;
  size_t partner; /* of an opening bracket its closing one; of any other token, itself */
  const char *before, *instead, *after; /* edits; NULL for none */
} token;

typedef struct token_list {
  const char *text;
  token *items; /* the first and the last are empty, so that every token has neighbours */
  size_t end;   /* the last */
  word_list system_files;
  void **words; /* the root of their tree, which lasts as long as they do */
} token_list;

/* Takes CUDA's marks out of the system's headers in `text`, which must outlive the list. */
token_list read_tokens(char *text);

word *word_for(token_list *list, const char *text, size_t length);

/* Whether the token is one of these, which are separated by spaces. */
bool is(const token *t, const char *words);
bool is_pragma(const token *t);

/* The position after a token, and after all that it opens. */
size_t step(const token_list *list, size_t at);
/* After the > that closes the < at `at`, or 0 if that one only compares. */
size_t past_angles(const token_list *list, size_t at);

void drop(token_list *list, size_t first, size_t end);
/* The range with its edits, on one line. */
const char *excerpt(const token_list *list, size_t first, size_t end);
void write_token(FILE *out, const token *t);

/* Prints an error at the token's place, and ends the command. */
PRINTF_LIKE(2, 3) _Noreturn void refuse_at(const token *t, const char *format, ...);

#endif
