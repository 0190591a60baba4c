/* Turns `k<<<grid, block>>>(x)` into `(dlgpu_cc::configure(grid, block), k(x))`. */
#include "sides.h"

/* The opening bracket of the closing one at `at`. */
static size_t opening_of(const token *tokens, size_t at) {
  size_t open = at;
  while (open && (tokens[open].partner != at || open == at))
    open--;
  return open;
}

static size_t opening_angle_of(const token *tokens, size_t at) {
  for (size_t depth = 0; at && !is(&tokens[at], "; { }"); at--) {
    if (is(&tokens[at], ") ]")) at = opening_of(tokens, at);
    depth = depth + is(&tokens[at], ">") - is(&tokens[at], "<");
    if (!depth || !at) return at;
  }
  return 0;
}

static bool may_be_callee(const token *t) {
  return t->word->is_name && !is(t, "if else for while do switch");
}

/* Back over `a::k<T>`, `table[i]`, `(*f)` and `this->k`. 0 if it is none of those. */
static size_t start_of_callee(const token *tokens, size_t end) {
  for (size_t at = end - 1; at;) {
    const token *t = &tokens[at];
    if (is(t, ") ] >")) {
      size_t open = is(t, ">") ? opening_angle_of(tokens, at) : opening_of(tokens, at);
      if (!open || (is(t, ")") && !may_be_callee(&tokens[open - 1]))) return open;
      at = open - 1;
    } else if (!may_be_callee(t)) {
      return 0;
    } else if (!is(t - 1, ":: . ->")) {
      return at;
    } else if (is(t - 1, "::") && !may_be_callee(t - 2) && !is(t - 2, ">")) {
      return at - 1;
    } else {
      at -= 2;
    }
  }
  return 0;
}

/* The first of the three >. Editors put spaces among them, which nvcc allows. */
static size_t end_of_configuration(const token_list *list, size_t at) {
  for (; at + 3 < list->end && !is(&list->items[at], "; }"); at = step(list, at)) {
    const token *t = &list->items[at];
    if (is(t, ">") && is(t + 1, ">") && is(t + 2, ">") && is(t + 3, "(")) return at;
  }
  return 0;
}

static void rewrite_launch(token_list *list, size_t at) {
  token *tokens = list->items;
  size_t callee = start_of_callee(tokens, at), end = end_of_configuration(list, at + 2);
  if (!callee) refuse_at(&tokens[at], "expected a kernel before <<<");
  if (!end) refuse_at(&tokens[at], "expected >>> and the kernel's arguments");
  const char *kernel = excerpt(list, callee, at);
  drop(list, callee, at + 2);
  drop(list, end, end + 3);
  tokens[at].instead = "(::dlgpu_cc::configure(";
  tokens[end].instead = scrap_text("), %s", kernel);
  tokens[tokens[end + 3].partner].after = ")";
}

void rewrite_launches(outline *o) {
  for (size_t at = 1; at < o->tokens.end; at++) {
    const token *t = &o->tokens.items[at];
    if (is(t, "<<") && is(t + 1, "<") && !is(t - 1, "operator") && !t->instead)
      rewrite_launch(&o->tokens, at);
  }
}
