// Passes without optimisation and fails with it: the check itself overflows.
__attribute__((noinline)) int can_grow(int size) {
  return size + 100 > size;
}

int main(void) {
  volatile int size = 2147483600;
  return can_grow(size);
}
