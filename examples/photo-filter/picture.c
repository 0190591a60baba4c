#include "picture.h"

#include "files.h"
#include "orientation.h"

#include <errno.h>
#include <limits.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdlib.h>
#include <string.h>

/* stb counts bytes in an int, and doubles its buffers as it writes. */
enum { MAX_AREA = 200 * 1000 * 1000 };

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (memory) return memory;
  fputs("photo-filter: out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

picture picture_create(int width, int height) {
  picture image = {.width = width, .height = height};
  image.pixels = allocate(picture_area(image), sizeof(pixel));
  return image;
}

static const char *decode(const uint8_t *bytes, size_t size, picture *out) {
  picture stored = {0};
  if (size > INT_MAX) return "the file is larger than 2 GiB";
  if (!stbi_info_from_memory(bytes, (int)size, &stored.width, &stored.height, NULL))
    return "it is not a PNG or a JPEG that stb_image can read";
  if (picture_area(stored) > MAX_AREA) return "it has more than 200 million pixels";
  stored.pixels = (pixel *)stbi_load_from_memory(bytes, (int)size, &stored.width, &stored.height,
                                                 NULL, STBI_rgb_alpha);
  if (!stored.pixels) return "it is damaged or cut short";
  *out = turn_upright(stored, find_orientation(bytes, size));
  stbi_image_free(stored.pixels);
  return NULL;
}

/* Reads without seeking, so that a pipe will do. It stops past INT_MAX bytes. */
static bool read_all(FILE *file, char **bytes, size_t *size) {
  FILE *memory = open_memstream(bytes, size);
  if (!memory) return false;
  char block[1 << 16];
  size_t got, total = 0;
  while (total <= INT_MAX && (got = fread(block, 1, sizeof block, file)) > 0 && !ferror(memory))
    total += fwrite(block, 1, got, memory);
  bool failed = ferror(file) || ferror(memory);
  return fclose(memory) == 0 && !failed;
}

const char *picture_load(const char *path, picture *out) {
  FILE *file = fopen(path, "rb");
  if (!file) return strerror(errno);
  char *bytes = NULL;
  size_t size;
  const char *problem =
      read_all(file, &bytes, &size) ? decode((uint8_t *)bytes, size, out) : strerror(errno);
  free(bytes);
  fclose(file);
  return problem;
}

typedef struct {
  const char *path, *problem;
} destination;

/* stb calls this once, with the whole file. */
static void save_encoded(void *user, void *png, int size) {
  destination *to = user;
  if (!save_file(to->path, png, (size_t)size)) to->problem = strerror(errno);
}

const char *picture_save(const char *path, picture image) {
  destination to = {.path = path};
  if (!stbi_write_png_to_func(save_encoded, &to, image.width, image.height, STBI_rgb_alpha,
                              image.pixels, 0))
    return "out of memory";
  return to.problem;
}
