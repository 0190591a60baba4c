/* What commands touch, and what they do. */
#include "fake/common/common.h"

bool fake_launch_add(fake_launch *launch, const void *value, size_t size) {
  size_t index = launch->count;
  size_t start = index ? launch->starts[index - 1] + launch->sizes[index - 1] : 0;
  if (index == FAKE_MAX_PARAMS || size > sizeof launch->bytes - start) return false;
  if (value) memcpy(launch->bytes + start, value, size);
  launch->starts[index] = start;
  launch->sizes[index] = size;
  launch->count++;
  return true;
}

static bool is_launch_of(const fake_command *command, const char *kernel, size_t count) {
  return command->action == FAKE_LAUNCH && !strcmp(command->launch.kernel, kernel) &&
         command->launch.count == count;
}

static uint32_t word_at(const unsigned char *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static uint32_t word_argument(const fake_launch *launch, size_t index) {
  return word_at(launch->bytes + launch->starts[index]);
}

static bool fits(const fake_command *command, fake_place place) {
  if (command->rows > 1 && place.bytes && place.pitch < command->width)
    return FAKE_REFUSE(false, "a pitch of %zu is less than the width", place.pitch);
  if (!place.buffer) return true;
  size_t start = (size_t)(place.bytes - place.buffer->bytes), size = place.buffer->size;
  size_t span = (command->rows - 1) * place.pitch + command->width;
  if (start <= size && span <= size - start) return true;
  return FAKE_REFUSE(false, "%zu bytes at %zu pass the end of a buffer of %zu", span, start, size);
}

bool fake_command_prepare(fake_command *command) {
  if (!command->rows) command->rows = 1;
  if (is_launch_of(command, "add", 4)) {
    size_t count = word_argument(&command->launch, 3), threads = command->launch.threads[0];
    command->to = command->pointers[0];
    command->from = command->pointers[1];
    command->width = sizeof(uint32_t) * (count < threads ? count : threads);
    if (command->width && !(command->to.buffer && command->from.buffer))
      return FAKE_REFUSE(false, "the kernel would follow a pointer into no buffer");
  }
  bool moves_bytes = command->action == FAKE_COPY || command->action == FAKE_FILL;
  if (moves_bytes && !command->width) return FAKE_REFUSE(false, "drivers differ on a size of 0");
  return fits(command, command->to) && fits(command, command->from);
}

void fake_command_each_use(const fake_command *command, void (*visit)(fake_object *)) {
  if (command->to.buffer) visit(&command->to.buffer->object);
  if (command->from.buffer) visit(&command->from.buffer->object);
  if (command->program) visit(command->program);
  for (size_t i = 0; i < command->launch.count; i++)
    if (command->pointers[i].buffer) visit(&command->pointers[i].buffer->object);
}

static bool overlap(fake_place a, size_t a_size, fake_place b, size_t b_size) {
  return a.buffer && a.buffer == b.buffer && a.bytes < b.bytes + b_size &&
         b.bytes < a.bytes + a_size;
}

/* Only first rows are compared: that may miss a race, but never invents one. */
bool fake_commands_conflict(const fake_command *a, const fake_command *b) {
  return overlap(a->to, a->width, b->to, b->width) || overlap(a->to, a->width, b->from, b->width) ||
         overlap(a->from, a->width, b->to, b->width);
}

static void run_row(const fake_command *command, size_t row) {
  unsigned char *to = command->to.bytes + row * command->to.pitch;
  if (command->action == FAKE_COPY)
    memmove(to, command->from.bytes + row * command->from.pitch, command->width);
  else
    for (size_t at = 0; at < command->width; at += command->pattern_size)
      memcpy(to + at, command->pattern, command->pattern_size);
}

static void claim_record(unsigned char *record) {
  enum { RECORD_BYTES = 512 };
  static const uint32_t CLAIM_AND_PLACE[] = {1, 2, 3, 4, 5, 6, 7};
  if (word_at(record)) return;
  memset(record, 'x', RECORD_BYTES);
  memcpy(record, CLAIM_AND_PLACE, sizeof CLAIM_AND_PLACE);
}

static void run_launch(const fake_command *command, const fake_object *queue) {
  queue->driver->state->last_launch = command->launch;
  if (is_launch_of(command, "fault", 0)) queue->driver->state->is_lost[queue->device] = true;
  if (is_launch_of(command, "fail", 1)) claim_record(command->pointers[0].bytes);
  if (!is_launch_of(command, "add", 4)) return;
  for (size_t at = 0; at < command->width; at += sizeof(uint32_t)) {
    uint32_t sum = word_at(command->from.bytes + at) + word_argument(&command->launch, 2);
    memcpy(command->to.bytes + at, &sum, sizeof sum);
  }
}

static void run_mapping(fake_buffer *buffer, bool maps) {
  if (!maps && !buffer->maps) {
    fake_violation("the buffer is not mapped");
    return;
  }
  buffer->maps = maps ? buffer->maps + 1 : buffer->maps - 1;
  if (!buffer->mirror) return;
  memcpy(maps ? buffer->mirror : buffer->bytes, maps ? buffer->bytes : buffer->mirror,
         buffer->size);
}

static void check_unmapped(fake_object *object) {
  if (object->kind == FAKE_BUFFER && ((fake_buffer *)object)->maps)
    fake_violation("a command used a buffer while it was mapped");
}

void fake_command_run(const fake_command *command, const fake_object *queue) {
  if (command->action == FAKE_MAP || command->action == FAKE_UNMAP) {
    run_mapping(command->to.buffer, command->action == FAKE_MAP);
    return;
  }
  fake_command_each_use(command, check_unmapped);
  if (command->action == FAKE_LAUNCH)
    run_launch(command, queue);
  else if (command->action != FAKE_MARK)
    for (size_t row = 0; row < command->rows; row++)
      run_row(command, row);
}
