void use(int);

#define FORCED static inline __attribute__((always_inline)) void
#define FLOOR(name, below) \
  FORCED name(int x) { below(x); below(x + 1); below(x ^ 90); below(x * 7); }

FORCED ground(int x) { use(x * x); }
FLOOR(first, ground)
FLOOR(second, first)
FLOOR(third, second)
FLOOR(fourth, third)

void tower(int x) {
  fourth(x);
  use(0);
}
