/* Queues and events. Nothing in a queue can run before it is flushed. */
#include "fake/opencl/driver.h"

static fake_point flush(fake_queue *queue) {
  queue->flushed = queue->queued;
  return fake_queue_end(queue);
}

static cl_int wait_for(fake_point point) {
  flush(point.queue);
  fake_wait(point);
  return fake_is_lost(&point.queue->object) ? DEVICE_LOST : CL_SUCCESS;
}

cl_int submit(cl_command_queue handle, const fake_command *command, bool blocks, ordering order) {
  TRY(check(handle, FAKE_QUEUE, NULL));
  fake_queue *queue = &handle->queue;
  if (fake_is_lost(&queue->object)) return DEVICE_LOST;
  if (!order.count != !order.after)
    return FAKE_REFUSE(CL_INVALID_EVENT_WAIT_LIST, "the wait list and its length disagree");
  for (cl_uint i = 0; i < order.count; i++) {
    TRY(check(order.after[i], FAKE_EVENT, queue));
    fake_enqueue(queue, &(fake_command){.after = ((fake_event *)order.after[i])->point});
  }
  if (!fake_enqueue(queue, command)) return CL_INVALID_VALUE;
  if (blocks) TRY(wait_for(fake_queue_end(queue)));
  if (!order.event) return CL_SUCCESS;
  fake_event *event = fake_create(queue->object.context, FAKE_EVENT, sizeof *event);
  event->point = fake_queue_end(queue);
  event->is_timed = queue->is_timed;
  event->fails = !strcmp(command->launch.kernel, "drop");
  *order.event = (cl_event)event;
  return CL_SUCCESS;
}

static cl_int check_new_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties) {
  TRY(check(context, FAKE_CONTEXT, NULL));
  if (device != device_of(context)) return FAKE_REFUSE(CL_INVALID_DEVICE, "not the context's");
  return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? CL_INVALID_QUEUE_PROPERTIES : 0;
}

cl_command_queue fake_clCreateCommandQueue(cl_context context, cl_device_id device,
                                           cl_command_queue_properties properties, cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  cl_int result = fault ? fault : check_new_queue(context, device, properties);
  if (result) return hand_over(NULL, result, error);
  fake_queue *queue = fake_queue_create(&context->object);
  queue->needs_flush = true;
  queue->is_timed = properties & CL_QUEUE_PROFILING_ENABLE;
  return hand_over(queue, CL_SUCCESS, error);
}

cl_int fake_clRetainCommandQueue(cl_command_queue queue) {
  ENTER();
  return retain(queue, FAKE_QUEUE);
}

cl_int fake_clReleaseCommandQueue(cl_command_queue queue) {
  FAKE_ENTER(&fake_opencl);
  TRY(check(queue, FAKE_QUEUE, NULL));
  flush(&queue->queue);
  return release(queue, FAKE_QUEUE, fault);
}

cl_int fake_clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info what,
                                  size_t capacity, void *value, size_t *size) {
  ENTER();
  reply to = REPLY;
  TRY(check(queue, FAKE_QUEUE, NULL));
  switch (what) {
  case CL_QUEUE_CONTEXT: return ANSWER(to, cl_context, (cl_context)queue->queue.object.context);
  case CL_QUEUE_DEVICE: return ANSWER(to, cl_device_id, device_of(queue));
  case CL_QUEUE_PROPERTIES:
    return ANSWER(to, cl_bitfield, queue->queue.is_timed ? CL_QUEUE_PROFILING_ENABLE : 0);
  default: return CL_INVALID_VALUE;
  }
}

cl_int fake_clFlush(cl_command_queue queue) {
  ENTER();
  TRY(check(queue, FAKE_QUEUE, NULL));
  flush(&queue->queue);
  return CL_SUCCESS;
}

cl_int fake_clFinish(cl_command_queue queue) {
  ENTER();
  TRY(check(queue, FAKE_QUEUE, NULL));
  if (fake_opencl.finishes_early && queue->queue.flushed == queue->queue.queued) return CL_SUCCESS;
  return wait_for(fake_queue_end(&queue->queue));
}

cl_int fake_clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count,
                                        const cl_event *after, cl_event *event) {
  ENTER();
  return submit(queue, &(fake_command){0}, false, (ordering){count, after, event});
}

cl_int fake_clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count,
                                         const cl_event *after, cl_event *event) {
  ENTER();
  return submit(queue, &(fake_command){0}, false, (ordering){count, after, event});
}

cl_event fake_clCreateUserEvent(cl_context context, cl_int *error) {
  FAKE_ENTER(&fake_opencl);
  cl_int result = fault ? fault : check(context, FAKE_CONTEXT, NULL);
  if (result) return hand_over(NULL, result, error);
  fake_event *event = fake_create(&context->object, FAKE_EVENT, sizeof *event);
  event->point = fake_gate();
  return hand_over(event, CL_SUCCESS, error);
}

cl_int fake_clSetUserEventStatus(cl_event event, cl_int state) {
  FAKE_ENTER(&fake_opencl);
  TRY(check(event, FAKE_EVENT, NULL));
  fake_point gate = ((fake_event *)event)->point;
  if (state != CL_COMPLETE || gate.queue->done)
    return FAKE_REFUSE(CL_INVALID_OPERATION, "a user event is completed once");
  gate.queue->done = gate.serial;
  return fault;
}

cl_int fake_clWaitForEvents(cl_uint count, const cl_event *events) {
  FAKE_ENTER(&fake_opencl);
  for (cl_uint i = 0; i < count && fake_check(events[i], FAKE_EVENT, NULL); i++)
    ((fake_event *)events[i])->is_only_polled = false;
  TRY(fault);
  if (!count) return FAKE_REFUSE(CL_INVALID_VALUE, "there is no event to wait for");
  for (cl_uint i = 0; i < count; i++) {
    TRY(check(events[i], FAKE_EVENT, events[0]));
    const fake_event *event = (fake_event *)events[i];
    if (wait_for(event->point) || event->fails) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return CL_SUCCESS;
}

static cl_int progress_of(const fake_event *event) {
  if (fake_is_lost(&event->object)) return DEVICE_LOST;
  if (fake_poll(event->point)) return event->fails ? CL_OUT_OF_RESOURCES : CL_COMPLETE;
  return event->point.queue->flushed < event->point.serial ? CL_QUEUED : CL_SUBMITTED;
}

cl_int fake_clGetEventInfo(cl_event handle, cl_event_info what, size_t capacity, void *value,
                           size_t *size) {
  ENTER();
  reply to = REPLY;
  TRY(check(handle, FAKE_EVENT, NULL));
  fake_event *event = (fake_event *)handle;
  switch (what) {
  case CL_EVENT_CONTEXT: return ANSWER(to, cl_context, (cl_context)event->object.context);
  case CL_EVENT_COMMAND_QUEUE:
    return ANSWER(to, cl_command_queue, (cl_command_queue)event->point.queue);
  case CL_EVENT_COMMAND_EXECUTION_STATUS: {
    cl_int progress = progress_of(event);
    event->is_only_polled |= progress == CL_COMPLETE;
    return ANSWER(to, cl_int, progress);
  }
  default: return CL_INVALID_VALUE;
  }
}

/* The clock ticks one microsecond for each command. */
cl_int fake_clGetEventProfilingInfo(cl_event handle, cl_profiling_info what, size_t capacity,
                                    void *value, size_t *size) {
  ENTER();
  TRY(check(handle, FAKE_EVENT, NULL));
  const fake_event *event = (fake_event *)handle;
  if (!event->is_timed || progress_of(event) != CL_COMPLETE) return CL_PROFILING_INFO_NOT_AVAILABLE;
  cl_ulong tick = event->point.serial + (what == CL_PROFILING_COMMAND_END);
  return ANSWER(REPLY, cl_ulong, tick * 1000);
}

cl_int fake_clRetainEvent(cl_event event) {
  ENTER();
  return retain(event, FAKE_EVENT);
}

cl_int fake_clReleaseEvent(cl_event event) {
  FAKE_ENTER(&fake_opencl);
  TRY(check(event, FAKE_EVENT, NULL));
  const fake_event *released = (fake_event *)event;
  if (released->is_only_polled && released->object.references == 1)
    fake_violation("seeing an event complete does not show the host what was written; a wait does");
  return release(event, FAKE_EVENT, fault);
}
