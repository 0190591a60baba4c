/* Cameras store a photo as the sensor saw it, and note in its Exif data which way is up. */
#ifndef ORIENTATION_H
#define ORIENTATION_H

#include "picture.h"

/* The orientation, 1 to 8, of a JPEG or PNG file. It is 1, upright, if the file does not tell. */
int find_orientation(const uint8_t *file, size_t size);

/* Makes a new picture. */
picture turn_upright(picture stored, int orientation);

#endif
