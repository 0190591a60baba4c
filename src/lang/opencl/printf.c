/* OpenCL's printf on CUDA's. The format is rewritten here: CUDA knows no vectors, and takes each
 * argument at exactly the size that its conversion names. */
#include "lang/opencl/parser.h"

#include "lang/pp/constant.h"

enum { MAX_VALUES = 32 }; /* CUDA's limit for one call */

typedef struct printing {
  cl_parser *p;
  const cl_call *call;
  dlg_text format, values;
  size_t next_argument, value_count;
} printing;

static const char *type_for(char conversion, const char *length) {
  if (dlg_is_one_of(conversion, "fFeEgGaA")) return "(double)";
  if (conversion == 's') return "(const char *)";
  if (conversion == 'p') return "(const void *)";
  if (conversion == 'c') return "(int)";
  if (!dlg_is_one_of(conversion, "diouxX")) return NULL;
  bool is_signed = conversion == 'd' || conversion == 'i';
  if (length[0] == 'l' || length[0] == 'z') return "(long long)";
  if (dlg_starts_with(length, "hh"))
    return is_signed ? "(int)(signed char)" : "(int)(unsigned char)";
  if (length[0] == 'h' && length[1] != 'l')
    return is_signed ? "(int)(short)" : "(int)(unsigned short)";
  return "(int)";
}

/* conversion: "%" flags width precision ("v" lanes)? length letter. Returns what follows it. */
static const char *add_conversion(printing *job, const char *percent) {
  cl_parser *p = job->p;
  int style_length = 1 + (int)strspn(percent + 1, "-+ #0123456789.");
  const char *length = percent + style_length;
  unsigned lanes = 0;
  if (*length == 'v') {
    length++;
    lanes = dlg_cl_read_lanes(&length);
  }
  const char *letter = length + strspn(length, "hlz");
  const char *type = type_for(*letter, length);
  size_t argument = job->next_argument++;
  if (!type || argument >= job->call->count || job->call->args[argument].type->lanes != lanes) {
    dlg_lang_error(p->unit, &p->tokens[job->call->name], "printf's conversion %zu %s", argument,
                   type ? "has no argument that fits it" : "is not one of OpenCL's");
    return "";
  }
  for (unsigned i = 0; i < dlg_max(lanes, 1); i++, job->value_count++) {
    dlg_text_format(&job->format, "%s%.*s%s%c", i ? "," : "", style_length, percent,
                    strstr(type, "long") ? "ll" : "", *letter == 'F' ? 'f' : *letter);
    dlg_text_format(&job->values, ", %sa%zu", type, argument);
    if (lanes) dlg_text_format(&job->values, ".s[%u]", i);
  }
  return letter + 1;
}

static void convert_format(printing *job, const char *format) {
  while (*format) {
    if (format[0] == '%' && format[1] != '%') {
      format = add_conversion(job, format);
    } else {
      size_t length = format[0] == '%' ? 2 : 1;
      dlg_text_append(&job->format, format, length);
      format += length;
    }
  }
  if (job->value_count > MAX_VALUES)
    dlg_cl_refuse(job->p, job->call->name, "a printf of more than 32 values");
}

static const char *literal_format(cl_parser *p, const cl_call *call) {
  dlg_text text = {0};
  if (!call->count) dlg_lang_error(p->unit, &p->tokens[call->name], "printf needs a format");
  for (size_t i = call->open + 1; call->count && i < call->args[0].end; i++) {
    const dlg_token *token = &p->tokens[i];
    if (token->kind == DLG_TOKEN_STRING)
      dlg_string_value(token, &text);
    else if (!dlg_is(token, "(") && !dlg_is(token, ")"))
      dlg_cl_refuse(p, i, "a printf whose format is not a string literal");
  }
  return dlg_lang_keep(p->unit, &text);
}

/* The call goes to a lambda, so that each argument is evaluated once. */
const cl_type *dlg_cl_printf(cl_parser *p, const cl_call *call) {
  printing job = {.p = p, .call = call, .next_argument = 1};
  convert_format(&job, literal_format(p, call));
  dlg_text lambda = {0};
  dlg_text_add(&lambda, "([](const char *");
  for (size_t i = 1; i < call->count; i++)
    dlg_text_format(&lambda, ", auto a%zu", i);
  dlg_text_add(&lambda, ") { return ::printf(");
  dlg_text_quote(&lambda, dlg_lang_keep(p->unit, &job.format));
  dlg_text_format(&lambda, "%s) < 0 ? -1 : 0; })", dlg_lang_keep(p->unit, &job.values));
  dlg_replace(p->edits, call->name, dlg_lang_keep(p->unit, &lambda));
  return &dlg_cl_scalar;
}
