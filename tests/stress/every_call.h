/* One use of every call that needs a working device, on objects that were made while it worked. */
#ifndef EVERY_CALL_H
#define EVERY_CALL_H

#include "anywhere.h"

/* Opens the device and makes one object of each kind. The pinned memory holds downloaded data. */
void prepare_every_call(void);
/* Hands each call's text and status to `check`. */
void make_every_call(void (*check)(const char *call, dlgpu_status status));
void assert_pinned_data_is_intact(void);
void release_every_object(void);

#endif
