/* Tests that hold on fake and real drivers alike, in the fake drivers' harness. With TEST_DEVICE
 * set to a filter, such as gpu or cpu, they run on the machine's own drivers. */
#ifndef ANYWHERE_H
#define ANYWHERE_H

#include "harness.h"
#include "mix.h"

/* As TEST_EACH_DRIVER. `backend` becomes the whole selector, and no driver has been started. */
#define TEST_ANYWHERE(name)      \
  static void name##_body(void); \
  TEST_EACH_DRIVER(name) {       \
    choose_drivers();            \
    name##_body();               \
  }                              \
  static void name##_body(void)
void choose_drivers(void);
extern bool on_real_drivers;

/* As open_device. */
void open_any_device(void);
dlgpu_status make_add_program(dlgpu_context *owner, dlgpu_program **out);
/* Queues what loses the device, by the time of the default stream's next synchronize. */
void queue_loss(void);
/* A few calls of each common kind, with the result checked. */
void do_some_work(void);

void skip_under_sanitizers(void);

enum { THREADS = 4 };
/* Lets THREADS threads go at the same moment, and waits for them. */
void race(void (*run)(size_t thread));

#endif
