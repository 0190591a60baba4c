/* The declarations of a file, outside functions.
 *
 * The host's C++ is more than we could parse. This goes by brackets and a few keywords, and finds
 * only what it takes to tell the host's code from the device's. */
#ifndef OUTLINE_H
#define OUTLINE_H

#include "tokens.h"

typedef enum { FUNCTION, VARIABLES, TYPES, USING_NAMESPACE, PRAGMA, ASSERTION } declaration_kind;

enum {
  IS_KERNEL = 1,
  IS_DEVICE = 2,
  IS_HOST = 4,
  IS_CONSTANT = 8,
  IS_MANAGED = 16,
  IS_SHARED = 32,
  IS_CONST = 64,
  IS_CONSTEXPR = 128,
  IS_STATIC = 256,
  IS_EXTERN = 512,
  IS_TYPEDEF = 1024,
  IS_VIRTUAL = 2048,
  IS_FRIEND = 4096,
  IS_INSTANTIATION = 8192,
  IS_DEFAULTED = 16384 /* or deleted, or a deduction guide: it has no code */
};

/* It stands between an overloaded kernel's name and its number, on the device. */
#define OVERLOAD_MARK "__overload"

/* Positions are those of tokens, and 0 stands for none. */
typedef struct declaration {
  declaration_kind kind;
  unsigned flags;
  size_t first, end;
  size_t header, header_end;       /* the `template <...>` that is nearest to its name */
  size_t name;                     /* of a function, or of a type that it defines */
  size_t params, body;             /* a function's opening brackets */
  size_t type_keyword, type_brace; /* that type's `struct` or the like, and its opening brace */
  size_t type_end;                 /* after its closing brace and the attributes there */
  size_t *names, name_count;       /* of its variables, typedefs or enumerators */
  const char *scope;               /* its named namespaces, as in "a::b::" */
  const char *device_name;         /* of a kernel's definition; overloads get different ones */
  word *namesakes;                 /* a function's full name, which its overloads declare too */
  const struct declaration *owner; /* the class that it stands in */
  struct declaration *next;
  bool has_bases, is_kept;
} declaration;

typedef struct declarer {
  declaration *declaration;
  struct declarer *next;
} declarer;

typedef struct outline {
  token_list tokens;
  declaration *declarations;      /* in order, a class before its members */
  size_t *unnamed, unnamed_count; /* the word `namespace` of each that has no name */
} outline;

outline read_outline(char *preprocessed);

void add_declarer(word *name, declaration *d);
/* Gives a function that was just read what follows from the earlier ones of its name. */
void meet_namesakes(outline *o, declaration *function);

/* Of a function or of a template. */
typedef struct {
  size_t first, end; /* without its default */
  size_t name;       /* or 0 */
  size_t name_place; /* the token that a name would go before */
  size_t next;
  bool is_pack, has_default;
} parameter;

/* The one at `first`, in a list that goes up to `end`. */
parameter read_parameter(const token_list *list, size_t first, size_t end);

/* Where a function's name starts, with its qualifiers. */
size_t start_of_name(const outline *o, const declaration *function);
/* The class of a member that is defined outside it, or NULL. */
word *class_of(const outline *o, const declaration *function);
bool is_specialization(const declaration *d);
bool is_device_variable(const declaration *d);

#endif
