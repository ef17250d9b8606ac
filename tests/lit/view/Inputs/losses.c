int speculated(int c, int x) {
  int r = 0;
  if (c)
    r = x * x;
  return r;
}
__attribute__((noinline)) static int ignores(int used, int spare) { return used + 1; }
int caller(int x) { return ignores(x, x * 3) * ignores(x + 2, x); }
