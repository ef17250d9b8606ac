int next(int);
static int table[64];

__attribute__((noinline)) static int lookup(int key) { return key * table[key & 63]; }

int eighth(unsigned *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    sum += values[i] / 8 + next(i);
    table[i & 63] = sum;
  }
  table[5] = 1000;
  return lookup(sum);
}

// No register keeps a double across a call.
double decay(double rate, int rows, int columns) {
  double total = 0;
  for (int row = 0; row < rows; row++) {
    double scale = rate * row;
    for (int column = 0; column < columns; column++)
      total += scale * next(column);
  }
  return total;
}

int choose(int kind, long a, long b, const short *p) {
  switch (kind) {
  case 0: return next(a / 7);
  case 1: return p[a] < p[b] && p[a] > 3 ? 11 : next(p[b]);
  case 2: return (__int128)a * b >> 70;
  case 3: return __sync_fetch_and_add(&table[a], 1);
  case 9: return a > b ? next(4) + 1 : next(5) + 1;
  default: return -1;
  }
}
