/* Shared by the kernel and by its fallback. */
#define FORMULA(x) (3 * (x) + 1)
