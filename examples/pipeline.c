/* Usage: pipeline [SELECTOR [FILE]]
 *
 * Writes FILE in base64; "-" is standard input. With no FILE it checks the device against the CPU.
 *
 * Two slots take turns, each with pinned memory and a stream of its own: while the host reads or
 * writes one chunk, the device uploads, encodes and downloads the other. A slot keeps its input
 * until its text is written, so the CPU can take over at any point. Try DLGPU_FAULT=launch:3. */
#include "pipeline.cl.h"

#include <dlgpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

enum { SLOTS = 2, GROUPS = 1 << 18, CHUNK_BYTES = 3 * GROUPS, CHUNK_TEXT = 4 * GROUPS };

typedef struct slot {
  dlgpu_stream *stream;
  dlgpu_mem pinned_bytes, bytes, text, pinned_text;
  size_t length; /* read and not yet written */
} slot;

typedef struct pipeline {
  dlgpu_context *context;
  dlgpu_program *program;
  dlgpu_kernel *encode;
  slot slots[SLOTS];
  size_t reads, writes; /* chunk N goes through slot N % SLOTS */
} pipeline;

static size_t groups_of(size_t length) {
  return (length + 2) / 3;
}

static void encode_chunk_on_cpu(FILE *out, const unsigned char *bytes, size_t length) {
  static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  static char text[CHUNK_TEXT];
  char *next = text;
  for (size_t at = 0; at < length; at += 3) {
    uint32_t bits = 0;
    for (size_t i = 0; i < 3; i++)
      bits = bits << 8 | (at + i < length ? bytes[at + i] : 0);
    for (size_t i = 0; i < 4; i++)
      *next++ = (char)(at + i <= length ? DIGITS[bits >> (18 - 6 * i) & 63] : '=');
  }
  fwrite(text, 4, groups_of(length), out);
}

static void encode_on_cpu(FILE *out, FILE *in) {
  static unsigned char bytes[CHUNK_BYTES];
  while (!feof(in) && !ferror(in) && !ferror(out))
    encode_chunk_on_cpu(out, bytes, fread(bytes, 1, sizeof bytes, in));
}

static bool open_pipeline(pipeline *p, const char *selector) {
  if (dlgpu_context_create(selector, &p->context) ||
      dlgpu_program_load(p->context, pipeline_cl, pipeline_cl_size, &p->program) ||
      dlgpu_kernel_create(p->program, "encode", &p->encode))
    return false;
  for (slot *s = p->slots; s < p->slots + SLOTS; s++)
    if (dlgpu_stream_create(p->context, 0, &s->stream) ||
        dlgpu_malloc_pinned(p->context, CHUNK_BYTES, &s->pinned_bytes, NULL) ||
        dlgpu_malloc_pinned(p->context, CHUNK_TEXT, &s->pinned_text, NULL) ||
        dlgpu_malloc(p->context, CHUNK_BYTES, &s->bytes) ||
        dlgpu_malloc(p->context, CHUNK_TEXT, &s->text))
      return false;
  fprintf(stderr, "Running on %s\n", dlgpu_context_device(p->context)->name);
  return true;
}

static void close_pipeline(pipeline *p) {
  for (slot *s = p->slots; s < p->slots + SLOTS; s++) {
    dlgpu_stream_destroy(s->stream);
    dlgpu_free(s->pinned_bytes);
    dlgpu_free(s->pinned_text);
    dlgpu_free(s->bytes);
    dlgpu_free(s->text);
  }
  dlgpu_kernel_destroy(p->encode);
  dlgpu_program_destroy(p->program);
  dlgpu_context_destroy(p->context);
}

/* Reads a chunk and queues its way through the device, without waiting for any of it. */
static bool start_chunk(pipeline *p, FILE *in) {
  slot *s = &p->slots[p->reads++ % SLOTS];
  void *bytes = dlgpu_mem_host(s->pinned_bytes), *text = dlgpu_mem_host(s->pinned_text);
  s->length = fread(bytes, 1, CHUNK_BYTES, in);
  size_t groups = groups_of(s->length);
  return !(
      dlgpu_memcpy_htod_async(s->stream, s->bytes, bytes, s->length) ||
      DLGPU_LAUNCH(s->stream, p->encode, dlgpu_cover(groups, 1, 1), s->text, s->bytes, s->length) ||
      dlgpu_memcpy_dtoh_async(s->stream, text, s->text, 4 * groups));
}

static bool finish_chunk(pipeline *p, FILE *out) {
  slot *s = &p->slots[p->writes % SLOTS];
  if (dlgpu_stream_synchronize(s->stream)) return false;
  fwrite(dlgpu_mem_host(s->pinned_text), 4, groups_of(s->length), out);
  p->writes++;
  return true;
}

static bool encode_on_device(pipeline *p, FILE *out, FILE *in) {
  for (;;) {
    bool has_more = !feof(in) && !ferror(in) && !ferror(out);
    size_t in_flight = p->reads - p->writes;
    if (!has_more && in_flight == 0) return true;
    if (!(has_more && in_flight < SLOTS ? start_chunk(p, in) : finish_chunk(p, out))) return false;
  }
}

static void encode(const char *selector, FILE *out, FILE *in) {
  pipeline p = {0};
  if (!open_pipeline(&p, selector) || !encode_on_device(&p, out, in)) {
    fprintf(stderr, "Falling back to the CPU after %zu chunks: %s\n", p.writes, dlgpu_last_error());
    /* Pinned memory stays readable when the device is lost. */
    for (size_t n = p.writes; n < p.reads; n++) {
      const slot *s = &p.slots[n % SLOTS];
      encode_chunk_on_cpu(out, dlgpu_mem_host(s->pinned_bytes), s->length);
    }
    encode_on_cpu(out, in);
  }
  close_pipeline(&p);
}

static FILE *opened(FILE *file, const char *name) {
  if (file) return file;
  perror(name);
  exit(EXIT_FAILURE);
}

static bool are_same(FILE *a, FILE *b) {
  if (fseek(a, 0, SEEK_SET) || fseek(b, 0, SEEK_SET)) return false;
  for (int c = 0; c != EOF;)
    if ((c = getc(a)) != getc(b)) return false;
  return true;
}

static bool check_against_cpu(const char *selector) {
  FILE *in = opened(tmpfile(), "tmpfile");
  FILE *actual = opened(tmpfile(), "tmpfile"), *expected = opened(tmpfile(), "tmpfile");
  for (uint32_t i = 0; i < 4 * CHUNK_BYTES + 1000; i++)
    putc((int)(i * 2654435761U >> 24), in);
  rewind(in);
  encode(selector, actual, in);
  rewind(in);
  encode_on_cpu(expected, in);
  long size = ftell(expected);
  bool is_right = size > 0 && are_same(actual, expected);
  printf("%ld digits, %s the CPU's\n", size, is_right ? "the same as" : "NOT the same as");
  fclose(in);
  fclose(actual);
  fclose(expected);
  return is_right;
}

int main(int argc, char **argv) {
  const char *selector = argc > 1 ? argv[1] : "auto";
  if (argc <= 2) return check_against_cpu(selector) ? EXIT_SUCCESS : EXIT_FAILURE;

#ifdef _WIN32
  _setmode(_fileno(stdin), _O_BINARY);
#endif
  FILE *in = strcmp(argv[2], "-") == 0 ? stdin : opened(fopen(argv[2], "rb"), argv[2]);
  encode(selector, stdout, in);
  const char *failed = ferror(in) ? "read" : fflush(stdout) || ferror(stdout) ? "write" : NULL;
  if (failed) fprintf(stderr, "Cannot %s all of the stream\n", failed);
  fclose(in);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
