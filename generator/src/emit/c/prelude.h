#ifdef __cplusplus
#define EXTERN extern "C"
#define SWAP(a, b) std::swap(a, b)
#else
#define EXTERN
#define SWAP(a, b) do { __auto_type old = a; a = b; b = old; } while (0)
// The runtime lays these out in the same way.
#define ROW(type) struct { type *data; long count, label; }
#define HOLDER(type) struct { long label; type *data; long count; }
#define OUTER(type) struct { type *inner; long unused[2]; }
#endif
#define KERNEL EXTERN __attribute__((noinline)) void
#define CALLER __attribute__((optnone, noinline)) static void
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define TRUNCATE(type, x) (__builtin_fabs(x) < 100 ? (type)(int)(x) : (type)0)
struct argument { void *pointer, *first, *spares; long pitch; };
EXTERN double real_value(int scalar);
EXTERN long integer_value(int scalar);
EXTERN void observe(long value);
EXTERN void run_kernel(unsigned long seed, void call(const long *, const struct argument *), int inputs, int arrays,
                       const long *input);
