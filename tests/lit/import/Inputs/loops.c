int table[64];
int external(int);
static int square(int x) { return x * x; }

int sum(int n, int *weight) {
  int total = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 4; j++)
      total += square(table[i]) + *weight * j;
  for (int k = 0; k < n; k++)
    ;
  return total;
}

int pick(int n) {
  switch (n) {
  case 0: return external(3);
  case 1: return external(5) + 1;
  case 2: return external(7) * 3;
  case 3: return external(9) - n;
  default: return 0;
  }
}
