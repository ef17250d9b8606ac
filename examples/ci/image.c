static int clamp(int value) {
  return value < 0 ? 0 : value > 255 ? 255 : value;
}

void brighten(unsigned char* pixels, int count, int amount) {
  for (int i = 0; i < count; ++i)
    pixels[i] = clamp(pixels[i] + amount);
}
