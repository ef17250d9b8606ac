// Gives the inliner, the loop passes, the vectorisers and the register allocator something to do.

int check(int);
void report(const char*, int);

static int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

static unsigned mix(unsigned hash, unsigned char byte) {
  return (hash ^ byte) * 16777619U + hash / 4;
}

unsigned digest(const unsigned char* bytes, unsigned count) {
  unsigned hash = 0;
  for (unsigned i = 0; i < count; ++i)
    hash = mix(hash, bytes[i]);
  for (int round = 0; round < 4; ++round)
    hash = mix(hash, (unsigned char)(hash >> round));
  return hash % 1021;
}

void brighten(short* restrict out, const short* in, int count, int gain, int limited) {
  for (int i = 0; i < count; ++i) {
    int value = in[i] * gain / 16;
    if (limited)
      value = clamp(value, -1000, 1000);
    out[i] = (short)value;
  }
}

struct point {
  float x, y, z, w;
};

void blend(struct point* restrict out, const struct point* a, const struct point* b, float t) {
  out->x = a->x * t + b->x;
  out->y = a->y * t + b->y;
  out->z = a->z * t + b->z;
  out->w = a->w * t + b->w;
}

int scan(const char* text, int* counts) {
  int words = 0, digits = 0, depth = 0, deepest = 0, lines = 1, quotes = 0, signs = 0, length = 0;
  for (; *text != 0; ++text, ++length) {
    switch (*text) {
    case '(': deepest = ++depth > deepest ? depth : deepest; break;
    case ')':
      if (--depth < 0)
        report("unbalanced", lines);
      break;
    case '\n': lines += check(length); break;
    case '"': quotes ^= check(quotes + 1); break;
    case ' ': words += text[1] != ' '; break;
    case '+':
    case '-': signs += clamp(check(signs), 0, 9); break;
    default: digits += *text >= '0' && *text <= '9';
    }
  }
  counts[0] = words;
  counts[1] = digits;
  counts[2] = quotes + signs;
  return deepest * lines - length;
}
