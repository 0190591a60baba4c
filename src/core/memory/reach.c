#include "core/memory/reach.h"

#include "base/alloc.h"

enum { FIRST_CAPACITY = 64, ANCHOR_BYTES = 16 };

/* ---- The list, under the host_lock ---- */

static dlgpu_status make_room(dlgpu_context *context) {
  dlg_reach *reach = &context->driver.reach;
  if (reach->count < context->reach_capacity) return DLGPU_OK;
  size_t capacity = reach->count ? 2 * reach->count : FIRST_CAPACITY;
  void **addresses = dlg_resize(reach->addresses, capacity * sizeof *addresses);
  if (!addresses) return dlg_no_memory();
  reach->addresses = addresses;
  dlg_buffer **buffers = dlg_resize(context->reached, capacity * sizeof *buffers);
  if (!buffers) return dlg_no_memory();
  context->reached = buffers;
  context->reach_capacity = capacity;
  return DLGPU_OK;
}

static void put_at(dlgpu_context *context, size_t place, dlg_buffer *buffer) {
  context->driver.reach.addresses[place - 1] = (void *)(uintptr_t)buffer->address;
  context->driver.reach.version++;
  context->reached[place - 1] = buffer;
  buffer->place_in_reach = place;
}

/* ---- Buffers ---- */

static dlgpu_status open_with_address(dlgpu_context *context, dlg_buffer *buffer) {
  buffer->wants_address = true;
  DLG_TRY(context->backend->buffer_open(&context->driver, buffer));
  if (!buffer->address) return DLGPU_OK;
  dlg_lock(&context->host_lock);
  dlgpu_status status = make_room(context);
  if (status == DLGPU_OK) put_at(context, ++context->driver.reach.count, buffer);
  dlg_unlock(&context->host_lock);
  if (status != DLGPU_OK) context->backend->buffer_close(&context->driver, buffer);
  return status;
}

dlgpu_status dlg_reach_open(dlgpu_context *context, dlg_buffer *buffer) {
  bool is_ours = buffer->kind == DLG_BUFFER_DEVICE || buffer->kind == DLG_BUFFER_MANAGED;
  return is_ours && atomic_load(&context->gives_addresses)
             ? open_with_address(context, buffer)
             : context->backend->buffer_open(&context->driver, buffer);
}

void dlg_reach_remove(dlgpu_context *context, dlg_buffer *buffer) {
  if (!buffer->address) return;
  dlg_lock(&context->host_lock);
  if (buffer->image) {
    dlg_list_remove(&buffer->image->in_reach);
    buffer = &buffer->image->texels;
  }
  if (buffer->place_in_reach)
    put_at(context, buffer->place_in_reach, context->reached[--context->driver.reach.count]);
  buffer->place_in_reach = 0;
  dlg_unlock(&context->host_lock);
}

/* ---- Images ---- */

static dlgpu_status open_texels(dlgpu_context *context, dlg_buffer *buffer) {
  dlg_image *image = buffer->image;
  image->texels = (dlg_buffer){.kind = DLG_BUFFER_DEVICE, .size = buffer->size};
  DLG_TRY(open_with_address(context, &image->texels));
  buffer->address = image->texels.address;
  dlg_lock(&context->host_lock);
  dlg_list_append(&context->driver.reach.images, &image->in_reach);
  dlg_unlock(&context->host_lock);
  return DLGPU_OK;
}

/* A texture needs nothing of the driver's, so it may have a format that the driver lacks. */
dlgpu_status dlg_reach_open_image(dlgpu_context *context, dlg_buffer *buffer) {
  dlg_image *image = buffer->image;
  dlgpu_status status = context->backend->image_open(&context->driver, image);
  if (!atomic_load(&context->gives_addresses)) return status;
  if (status != DLGPU_ERR_UNSUPPORTED) DLG_TRY(status);
  status = open_texels(context, buffer);
  if (status != DLGPU_OK && image->view.handle)
    context->backend->image_close(&context->driver, image);
  return status;
}

void dlg_reach_close_image(dlgpu_context *context, const dlg_image *image) {
  if (image->view.handle) context->backend->image_close(&context->driver, image);
  if (image->texels.address) context->backend->buffer_close(&context->driver, &image->texels);
}

/* ---- The option ---- */

static bool has_memory(dlgpu_context *context) {
  dlg_spin_acquire(&context->pool.lock);
  bool answer = context->pool.live_blocks;
  dlg_spin_release(&context->pool.lock);
  dlg_lock(&context->host_lock);
  answer |= context->managed_blocks != NULL;
  dlg_unlock(&context->host_lock);
  return answer;
}

/* A driver keeps the last list that a kernel was given, and takes no empty one in its place. So one
 * buffer, the anchor, is always there. */
static dlgpu_status turn_on(dlgpu_context *context, size_t programs_allowed) {
  DLG_TRY(context->backend->offer_addresses(&context->driver));
  if (has_memory(context) || atomic_load(&context->programs_begun) > programs_allowed)
    return dlg_invalid(
        "DLGPU_OPTION_ADDRESSES must be set before the context has memory or a program");
  dlg_list_init(&context->driver.reach.images);
  context->anchor = (dlg_buffer){.kind = DLG_BUFFER_DEVICE, .size = ANCHOR_BYTES};
  DLG_TRY(open_with_address(context, &context->anchor));
  atomic_store(&context->gives_addresses, true);
  return DLGPU_OK;
}

static dlgpu_status set(dlgpu_context *context, bool is_on, size_t programs_allowed) {
  static dlg_mutex one_at_a_time = DLG_MUTEX_INIT;
  if (!context->backend->offer_addresses || is_on == atomic_load(&context->gives_addresses))
    return DLGPU_OK;
  if (!is_on) return dlg_invalid("DLGPU_OPTION_ADDRESSES cannot be turned off again");
  dlg_pool_shrink(context, 0);
  dlg_lock(&one_at_a_time);
  dlgpu_status status =
      atomic_load(&context->gives_addresses) ? DLGPU_OK : turn_on(context, programs_allowed);
  dlg_unlock(&one_at_a_time);
  return status;
}

dlgpu_status dlg_reach_set(dlgpu_context *context, bool is_on) {
  return set(context, is_on, 0);
}

bool dlg_reach_set_for_first_program(dlgpu_context *context) {
  return set(context, true, 1) == DLGPU_OK;
}

void dlg_reach_release(dlgpu_context *context) {
  if (atomic_load(&context->gives_addresses))
    context->backend->buffer_close(&context->driver, &context->anchor);
  dlg_release(context->driver.reach.addresses);
  dlg_release(context->reached);
}

/* ---- Taking an address ---- */

static dlgpu_status lacks_address(const dlg_block *block) {
  const char *why =
      block->buffer.kind == DLG_BUFFER_PINNED
          ? "pinned memory is host memory, and kernels have no address for it"
      : !block->context->backend->has_addresses && !atomic_load(&block->context->gives_addresses)
          ? "on OpenCL, memory has an address only with DLGPU_OPTION_ADDRESSES"
      : block->buffer.kind == DLG_BUFFER_MANAGED
          ? "this device does not see managed memory at the host's address"
          : "on OpenCL, memory that is wrapped, or older than "
            "DLGPU_OPTION_ADDRESSES, has no address";
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%s", why);
}

dlgpu_status dlg_block_address(dlg_block *block, uint64_t *address) {
  dlgpu_context *context = block->context;
  const dlg_buffer *buffer = &block->buffer;
  DLG_TRY(dlg_check_context(context));
  bool is_handle = context->backend->has_addresses;
  uint64_t start = is_handle ? buffer->handle : buffer->address;
  if ((!start && !is_handle) || buffer->kind == DLG_BUFFER_PINNED ||
      (buffer->host && start != (uintptr_t)buffer->host))
    return lacks_address(block);
  DLG_TRY(dlg_context_note(context, dlg_wait_for(context, block->previous)));
  dlg_block_expose(block);
  *address = start + block->base;
  return DLGPU_OK;
}

static dlgpu_status address_of(dlgpu_mem mem, uint64_t *address) {
  DLG_TRY(DLG_OUTPUT(address));
  DLG_TRY(dlg_check_process());
  if (dlg_is_null(mem)) return DLGPU_OK;
  dlg_block *block;
  DLG_TRY(dlg_block_pin(mem, &block));
  dlgpu_status status = dlg_block_address(block, address);
  if (status == DLGPU_OK) *address += mem.offset;
  dlg_block_unpin(block);
  return status;
}

dlgpu_status dlgpu_mem_address(dlgpu_mem mem, uint64_t *address) {
  return dlg_finish(__func__, address_of(mem, address));
}
