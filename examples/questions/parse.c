struct token {
  int kind;
  int length;
};

static int length_of(struct token* token) {
  if (!token)
    return 0;
  return token->length;
}

int weigh(struct token* token) {
  int kind = token->kind;
  return kind + length_of(token);
}

int total(const int* values, int count, int scale, int bias) {
  int sum = 0;
  for (int i = 0; i < count; ++i)
    sum += values[i] ^ (scale * bias);
  return sum;
}
