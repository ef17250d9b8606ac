double sample(int);

double decay(double rate, int count) {
  double total = 0;
  for (int i = 0; i < count; i++)
    total += rate * sample(i);
  return total;
}
