#include "lang/pp/lexer.h"

static bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\r';
}

/* Reads one character, which may be spelled as a trigraph. */
static char take_char(const char **at) {
  static const char spelled[] = "=/'()!<>-";
  static const char meant[] = "#\\^[]|{}~";
  const char *text = *at;
  bool is_trigraph = text[0] == '?' && text[1] == '?' && dlg_is_one_of(text[2], spelled);
  *at += is_trigraph ? 3 : 1;
  if (is_trigraph) return meant[strchr(spelled, text[2]) - spelled];
  return text[0];
}

/* Moves past a backslash that ends its line, if there is one. */
static bool skip_splice(const char **at) {
  const char *after = *at;
  if (take_char(&after) != '\\') return false;
  while (is_blank(*after))
    after++;
  if (*after == '\n') *at = after + 1;
  return *after == '\n';
}

char dlg_take_source_char(const char **at) {
  while (skip_splice(at)) {
  }
  return take_char(at);
}

/* Replaces trigraphs and joins each line that ends in a backslash to the next. */
static const char *join_lines(dlg_lexer *lexer, const char *text) {
  if (!strchr(text, '\\') && !strstr(text, "??")) return text;
  char *joined = dlg_lang_alloc(lexer->unit, strlen(text) + 1, 1);
  if (!joined) return "";
  for (char *out = joined; *text;) {
    if (!skip_splice(&text)) {
      *out++ = take_char(&text);
      continue;
    }
    const char **splices =
        dlg_lang_grow(lexer->unit, lexer->splices, lexer->splice_count, sizeof *splices);
    if (!splices) return "";
    splices[lexer->splice_count++] = out;
    lexer->splices = splices;
  }
  return joined;
}

static bool is_name_char(char c) {
  return dlg_is_word_char(c) || c == '$' || (unsigned char)c > 127;
}

static size_t scan_number(const char *text) {
  size_t length = 1;
  while (dlg_is_word_char(text[length]) || text[length] == '.' ||
         (dlg_is_one_of(text[length], "+-") && dlg_is_one_of(text[length - 1], "eEpP")))
    length++;
  return length;
}

/* A literal that is never closed takes the rest of its line, and is stray. */
static size_t scan_quoted(const char *text, dlg_token_kind *kind) {
  size_t length = 1;
  for (; text[length] != text[0]; length++) {
    if (text[length] == '\\' && text[length + 1] && text[length + 1] != '\n') length++;
    if (!text[length] || text[length] == '\n') {
      *kind = DLG_TOKEN_STRAY;
      return length;
    }
  }
  *kind = text[0] == '"' ? DLG_TOKEN_STRING : DLG_TOKEN_CHAR;
  return length + 1;
}

static size_t scan_punctuator(const char *text) {
  static const char long_ones[][5] = {
      "%:%:", "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
      "*=",   "/=",  "%=",  "+=",  "-=", "&=", "^=", "|=", "##", "<:", ":>", "<%", "%>", "%:"};
  if (!dlg_is_one_of(text[1], ":<>.+-=&|#%")) return 1;
  for (size_t i = 0; i < DLG_COUNT(long_ones); i++)
    if (long_ones[i][0] == text[0] && dlg_starts_with(text, long_ones[i]))
      return strlen(long_ones[i]);
  return 1;
}

size_t dlg_scan_token(const char *text, dlg_token_kind *kind) {
  *kind = DLG_TOKEN_END;
  if (!text[0]) return 0;
  *kind = DLG_TOKEN_NUMBER;
  if (dlg_is_digit(text[0]) || (text[0] == '.' && dlg_is_digit(text[1]))) return scan_number(text);
  size_t length = text[0] == 'L' ? 1 : 0;
  if (text[length] == '"' || text[length] == '\'') return length + scan_quoted(text + length, kind);
  *kind = DLG_TOKEN_NAME;
  while (is_name_char(text[length]))
    length++;
  if (length) return length;
  *kind = dlg_is_one_of(text[0], "(),;[]{}*+-=./<>&|!~%^?:#") ? DLG_TOKEN_PUNCT : DLG_TOKEN_STRAY;
  return scan_punctuator(text);
}

static void count_splices(dlg_lexer *lexer) {
  for (; lexer->splice_count && *lexer->splices <= lexer->at; lexer->splice_count--) {
    lexer->splices++;
    lexer->line++;
  }
}

static void skip_block_comment(dlg_lexer *lexer) {
  const char *at = lexer->at + 2;
  dlg_token opening = {.file = lexer->file, .line = lexer->line};
  for (; *at && !(at[0] == '*' && at[1] == '/'); at++)
    lexer->line += *at == '\n';
  if (!*at) dlg_lang_error(lexer->unit, &opening, "this comment is never closed");
  lexer->at = *at ? at + 2 : at;
}

static void skip_space(dlg_lexer *lexer, dlg_token *token) {
  for (;; token->spaced = true) {
    const char *at = lexer->at;
    count_splices(lexer);
    if (*at == '\n') {
      if (!token->starts_line) lexer->ended_line = lexer->line;
      token->starts_line = true;
      token->indent = 0;
      lexer->line++;
      lexer->at++;
    } else if (is_blank(*at)) {
      if (token->starts_line && token->indent < 64) token->indent++;
      lexer->at++;
    } else if (at[0] == '/' && at[1] == '/') {
      lexer->at += strcspn(at, "\n");
    } else if (at[0] == '/' && at[1] == '*') {
      skip_block_comment(lexer);
    } else {
      return;
    }
  }
}

/* In a header's name, backslashes and slashes are themselves. */
static size_t scan_header(const char *text) {
  if (text[0] != '<' && text[0] != '"') return 0;
  size_t length = 1 + strcspn(text + 1, text[0] == '<' ? ">\n" : "\"\n");
  return text[length] && text[length] != '\n' ? length + 1 : 0;
}

/* R"mark(...)mark", from its quote on; 0 if it is never closed. */
static size_t scan_raw_string(const char *text) {
  size_t mark = dlg_word_length(text + 1);
  if (text[1 + mark] != '(' || mark > 16) return 0;
  for (const char *end = text; (end = strchr(end + 1, ')'));)
    if (strncmp(end + 1, text + 1, mark) == 0 && end[1 + mark] == '"')
      return (size_t)(end - text) + mark + 2;
  return 0;
}

/* The length that C++ gives to a token that has `length` in C. */
static size_t rescan_as_cxx(const char *text, size_t length, dlg_token_kind *kind) {
  while (*kind == DLG_TOKEN_NUMBER && text[length] == '\'' && dlg_is_word_char(text[length + 1]))
    length += scan_number(text + length);
  if (dlg_starts_with(text, "R\"")) {
    size_t raw = scan_raw_string(text + 1);
    *kind = raw ? DLG_TOKEN_STRING : DLG_TOKEN_STRAY;
    return raw ? 1 + raw : strlen(text);
  }
  return dlg_starts_with(text, "<::") ? 1 : dlg_starts_with(text, "::") ? 2 : length;
}

static dlg_spelling *spelling_of(dlg_lang_unit *unit, const char *text, size_t length) {
  static const char digraphs[][2][5] = {{"%:%:", "##"}, {"<:", "["}, {":>", "]"},
                                        {"<%", "{"},    {"%>", "}"}, {"%:", "#"}};
  bool may_be_digraph = length > 1 && dlg_is_one_of(text[0], "%<:");
  for (size_t i = 0; may_be_digraph && i < DLG_COUNT(digraphs); i++)
    if (dlg_starts_with(text, digraphs[i][0])) return dlg_spelling_of(unit, digraphs[i][1]);
  return length ? dlg_intern(unit, text, length) : &unit->nothing;
}

static dlg_spelling *own_spelling(dlg_lexer *lexer, dlg_spelling *shared) {
  dlg_spelling *own = dlg_lang_alloc(lexer->unit, 1, sizeof *own);
  if (!own) return shared;
  *own = (dlg_spelling){.text = shared->text, .length = shared->length, .origin = lexer->at};
  return own;
}

static dlg_token read_token(dlg_lexer *lexer, bool starts_line) {
  dlg_token token = {.file = lexer->file, .starts_line = starts_line};
  skip_space(lexer, &token);
  dlg_token_kind kind = DLG_TOKEN_HEADER;
  size_t length = lexer->in_include && !token.starts_line ? scan_header(lexer->at) : 0;
  if (!length) length = dlg_scan_token(lexer->at, &kind);
  if (dlg_is_cxx(lexer->unit)) length = rescan_as_cxx(lexer->at, length, &kind);
  token.symbol = spelling_of(lexer->unit, lexer->at, length);
  if (lexer->unit->marks_origins && (*lexer->at == '{' || kind == DLG_TOKEN_STRING))
    token.symbol = own_spelling(lexer, token.symbol);
  token.kind = kind & 7U;
  token.line = lexer->line;
  if (kind == DLG_TOKEN_END) token.starts_line = true;
  for (size_t i = 0; kind == DLG_TOKEN_STRING && i < length; i++)
    lexer->line += lexer->at[i] == '\n';
  lexer->at += length;
  return token;
}

void dlg_lexer_start(dlg_lexer *lexer, dlg_lang_unit *unit, const char *file, const char *text) {
  *lexer = (dlg_lexer){.unit = unit, .file = file, .line = 1};
  lexer->text = lexer->at = join_lines(lexer, text);
  if (unit->status != DLGPU_OK) lexer->splice_count = 0;
  lexer->ahead = read_token(lexer, true);
}

dlg_token dlg_lexer_next(dlg_lexer *lexer) {
  if (lexer->unit->status != DLGPU_OK) lexer->ahead = dlg_end_token(lexer->unit);
  dlg_token token = lexer->ahead;
  if (token.kind == DLG_TOKEN_END) return token;
  lexer->ahead = read_token(lexer, false);
  lexer->in_include = token.starts_line && dlg_is(&token, "#") &&
                      dlg_is_listed(lexer->ahead.symbol->text, "include import");
  return token;
}

void dlg_lexer_rest_of_line(dlg_lexer *lexer, dlg_tokens *out) {
  while (!lexer->ahead.starts_line)
    dlg_tokens_add(lexer->unit, out, dlg_lexer_next(lexer));
}

void dlg_lexer_renumber(dlg_lexer *lexer, const char *file, uint32_t line) {
  uint32_t shift = line - (lexer->ended_line + 1);
  lexer->line += shift;
  lexer->ahead.line += shift;
  lexer->file = lexer->ahead.file = file;
}
