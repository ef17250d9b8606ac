static int next(int* count) {
  if (!count)
    return 0;
  return *count + 1;
}

unsigned scale(unsigned bits, unsigned words, int* count) {
  *count = 1;
  return bits / 8 + words * 4 + next(count);
}

int victim(int left, int right) {
  return left - right;
}
