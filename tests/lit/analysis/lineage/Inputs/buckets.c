static unsigned bucket_of(unsigned hash) {
  return hash / 16;
}

unsigned lookup(const unsigned* table, unsigned key) {
  unsigned slot = bucket_of(key);
  return (*table ^ slot) + 200;
}

int main(int count, char** words) {
  static unsigned table[4];
  return (int)lookup(table, (unsigned)count) - 200;
}
