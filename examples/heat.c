/* The heat equation on a plate, across MPI ranks. Each rank keeps a band of rows on its own device
 * and trades the edge rows with its neighbours through pinned memory. Rank 0 then solves the whole
 * plate alone, and compares.
 *
 *     mpicc heat.c $(pkg-config --cflags --libs dlgpu) -lm -o heat
 *     mpirun -n 4 ./heat [SELECTOR]
 *     mpirun -n 1 ./heat cuda:local-rank : -n 1 ./heat opencl:local-rank
 */
#include <dlgpu.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 250, COLUMNS = 384, STEPS = 200 };
enum { ABOVE, BELOW, SIDES };
typedef float row[COLUMNS];

static const float RIM = 60; /* the temperature at which the plate's rim is held */

/* Both factors are powers of two, so a compiler that fuses the multiplies and adds rounds as one
 * that does not, and every device gives the same bits. */
static const char KERNEL[] =
    "kernel void diffuse(int columns, int first, global const float *now, global float *next) {\n"
    "  int x = get_global_id(0), i = (first + get_global_id(1)) * columns + x;\n"
    "  if (x == 0 || x == columns - 1) return;\n"
    "  float around = now[i - 1] + now[i + 1] + now[i - columns] + now[i + columns];\n"
    "  next[i] = now[i] + 0.125f * (around - 4 * now[i]);\n"
    "}\n";

typedef struct {
  MPI_Comm team;
  int neighbor[SIDES]; /* MPI_PROC_NULL at the rim */
  int rows;            /* on the device they are 1 to `rows`, between two halo rows */
  dlgpu_stream *stream;
  dlgpu_kernel *diffuse;
  dlgpu_mem now, next, pinned;
  row *outgoing, *incoming; /* in `pinned`, one of each for each side */
} band;

/* A rank that only exited would leave the others waiting for it. */
static void check(dlgpu_status status) {
  if (status == DLGPU_OK) return;
  fprintf(stderr, "%s\n", dlgpu_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* One wave down the plate and half a wave across it. Rows 0 and ROWS + 1 are the rim. */
static void warm_up(row *plate) {
  double pi = acos(-1);
  for (int y = 0; y < ROWS + 2; y++)
    for (int x = 0; x < COLUMNS; x++)
      plate[y][x] = RIM + (float)(40 * sin(2 * pi * y / (ROWS + 1)) * sin(pi * x / (COLUMNS - 1)));
}

static int rows_before(int rank, int ranks) {
  return rank * ROWS / ranks;
}

static dlgpu_mem from_row(dlgpu_mem rows, int first, int count) {
  return dlgpu_slice(rows, (size_t)first * sizeof(row), (size_t)count * sizeof(row));
}

/* `start` is the band with its halo rows. */
static void upload(band *mine, row *start) {
  dlgpu_context *gpu = dlgpu_stream_context(mine->stream);
  size_t size = (size_t)(mine->rows + 2) * sizeof(row);
  void *host;
  check(dlgpu_malloc_pinned(gpu, sizeof(row[2][SIDES]), &mine->pinned, &host));
  mine->outgoing = host;
  mine->incoming = mine->outgoing + SIDES;
  check(dlgpu_malloc(gpu, size, &mine->now));
  check(dlgpu_malloc(gpu, size, &mine->next));
  check(dlgpu_memcpy_htod(mine->stream, mine->now, start, size));
  check(dlgpu_memcpy_dtod(mine->stream, mine->next, mine->now, size));
}

static void diffuse_rows(const band *mine, int first, int count) {
  check(DLGPU_LAUNCH(mine->stream, mine->diffuse, dlgpu_exactly(COLUMNS, (size_t)count, 1), COLUMNS,
                     first, mine->now, mine->next));
}

static void trade(const band *mine, int to, int from) {
  MPI_Sendrecv(mine->outgoing[to], COLUMNS, MPI_FLOAT, mine->neighbor[to], 0, mine->incoming[from],
               COLUMNS, MPI_FLOAT, mine->neighbor[from], 0, mine->team, MPI_STATUS_IGNORE);
}

/* The inner rows need no halo, so the device works on them while the edges travel. */
static void step(band *mine) {
  const int edge[SIDES] = {1, mine->rows}, halo[SIDES] = {0, mine->rows + 1};
  for (int side = 0; side < SIDES; side++)
    check(dlgpu_memcpy_dtoh_async(mine->stream, mine->outgoing[side],
                                  from_row(mine->now, edge[side], 1), sizeof(row)));
  dlgpu_event *edges_are_out; /* and the last step's halos are in, so `incoming` is free */
  check(dlgpu_event_record(mine->stream, DLGPU_EVENT_UNTIMED, &edges_are_out));
  if (mine->rows > 2) diffuse_rows(mine, 2, mine->rows - 2);
  check(dlgpu_event_synchronize(edges_are_out));
  dlgpu_event_destroy(edges_are_out);

  trade(mine, ABOVE, BELOW);
  trade(mine, BELOW, ABOVE);
  for (int side = 0; side < SIDES; side++)
    if (mine->neighbor[side] != MPI_PROC_NULL)
      check(dlgpu_memcpy_htod_async(mine->stream, from_row(mine->now, halo[side], 1),
                                    mine->incoming[side], sizeof(row)));
  for (int side = 0; side < SIDES; side++)
    diffuse_rows(mine, edge[side], 1);

  dlgpu_mem older = mine->now;
  mine->now = mine->next;
  mine->next = older;
}

/* Leaves the answer in the `plate` of every rank of the team. */
static void solve(MPI_Comm team, dlgpu_stream *stream, dlgpu_kernel *diffuse, row *plate) {
  int rank, ranks;
  MPI_Comm_rank(team, &rank);
  MPI_Comm_size(team, &ranks);
  int counts[ROWS], offsets[ROWS], before = rows_before(rank, ranks);
  for (int each = 0; each < ranks; each++) {
    offsets[each] = rows_before(each, ranks) * COLUMNS;
    counts[each] = rows_before(each + 1, ranks) * COLUMNS - offsets[each];
  }
  band mine = {.team = team,
               .neighbor = {rank > 0 ? rank - 1 : MPI_PROC_NULL,
                            rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL},
               .rows = rows_before(rank + 1, ranks) - before,
               .stream = stream,
               .diffuse = diffuse};

  warm_up(plate);
  upload(&mine, plate + before);
  for (int i = 0; i < STEPS; i++)
    step(&mine);
  dlgpu_mem answer = from_row(mine.now, 1, mine.rows);
  check(dlgpu_memcpy_dtoh(stream, plate + before + 1, answer, (size_t)answer.size));
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, plate + 1, counts, offsets, MPI_FLOAT, team);

  dlgpu_free(mine.now);
  dlgpu_free(mine.next);
  dlgpu_free(mine.pinned);
}

static bool report(row *together, row *alone) {
  int different = 0;
  float hottest = RIM;
  for (int y = 1; y <= ROWS; y++)
    for (int x = 0; x < COLUMNS; x++) {
      different += together[y][x] != alone[y][x];
      hottest = fmaxf(hottest, together[y][x]);
    }
  printf("After %d steps the hottest point is at %.3f; %d of %d points differ from one rank's\n",
         STEPS, hottest, different, ROWS * COLUMNS);
  return different == 0;
}

/* A missing device is no surprise, so the ranks agree on it and end in good order. */
static bool open_together(const char *selector, dlgpu_context **gpu) {
  int has_failed = dlgpu_context_create(selector, gpu) != DLGPU_OK;
  if (has_failed) fprintf(stderr, "%s\n", dlgpu_last_error());
  MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  if (has_failed) dlgpu_context_destroy(*gpu);
  return !has_failed;
}

static bool run(int rank, const char *selector) {
  static row together[ROWS + 2], alone[ROWS + 2];
  dlgpu_context *gpu;
  if (!open_together(selector, &gpu)) return false;
  const dlgpu_device *device = dlgpu_context_device(gpu);
  printf("Rank %d is running on %s device %d, %s\n", rank, dlgpu_backend_get(device->backend)->name,
         device->ordinal, device->name);

  dlgpu_program *program;
  dlgpu_kernel *diffuse;
  check(dlgpu_program_build(gpu, &(dlgpu_source){.name = "heat.cl", .text = KERNEL}, &program));
  check(dlgpu_kernel_create(program, "diffuse", &diffuse));
  solve(MPI_COMM_WORLD, dlgpu_context_stream(gpu), diffuse, together);
  if (rank == 0) solve(MPI_COMM_SELF, dlgpu_context_stream(gpu), diffuse, alone);

  dlgpu_kernel_destroy(diffuse);
  dlgpu_program_destroy(program);
  dlgpu_context_destroy(gpu);
  return rank != 0 || report(together, alone);
}

int main(int argc, char **argv) {
  int rank, ranks, threading;
  /* Drivers start threads, but only this one calls MPI. */
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bool worked = false;
  /* The ranks of a node take its GPUs in turn, or else whatever devices it has. */
  if (ranks <= ROWS)
    worked = run(rank, argc > 1 ? argv[1] : "gpu:local-rank,local-rank");
  else if (rank == 0)
    fprintf(stderr, "The plate has rows for only %d ranks\n", ROWS);
  MPI_Finalize();
  return worked ? EXIT_SUCCESS : EXIT_FAILURE;
}
