struct point {
  int x, y;
};

static int square(int x) { return x * x; }

int sum(const struct point* points, int count) {
  int total = 0;
  for (int i = 0; i < count; ++i)
    total += square(points[i].x) + points[i].y;
  return total;
}

int twice(int x) { return x + x; }
