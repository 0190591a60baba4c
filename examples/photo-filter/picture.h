/* Pictures in memory and in files. */
#ifndef PICTURE_H
#define PICTURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RED, GREEN, BLUE, ALPHA };

typedef struct {
  uint8_t channel[4];
} pixel;

/* Row by row from the top, with few enough pixels for an int to count their bytes. */
typedef struct {
  int width, height;
  pixel *pixels; /* for free() */
} picture;

static inline size_t picture_area(picture image) {
  return (size_t)image.width * (size_t)image.height;
}

/* Zeroed memory, or the end of the program. */
void *allocate(size_t count, size_t size);

picture picture_create(int width, int height);

/* A sunset over hills, for when the user has no photo at hand. */
picture picture_draw(void);

/* Each gives NULL, or else what went wrong. Loading takes a PNG or a JPEG, and turns it upright. */
const char *picture_load(const char *path, picture *out);
const char *picture_save(const char *path, picture image);

#endif
