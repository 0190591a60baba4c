/* Texts that the build has compressed: kernels, headers and lists of names. For each, embed.py
 * writes a function that yields it, by way of dlg_unpack_once. */
#ifndef DLG_PACKED_H
#define DLG_PACKED_H

#include <stdatomic.h>
#include <stddef.h>

/* Fills `text` the first time, and yields it. It allocates nothing and checks nothing: the data is
 * our own. */
const char *dlg_unpack_once(const unsigned char *packed, char *text, size_t length,
                            atomic_bool *is_unpacked);

#endif
