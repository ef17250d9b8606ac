// Usage: gpu-reference KERNEL N
// Writes the raw output of an example kernel, computed in plain C++, for inputs of 0, 1, 2 and so
// on.

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

template <typename T> int print(const std::vector<T>& values) {
  return std::fwrite(values.data(), sizeof(T), values.size(), stdout) == values.size() ? 0 : 1;
}

std::vector<float> matmul(int n) {
  std::vector<float> c(n * n);
  for (int row = 0; row < n; ++row)
    for (int column = 0; column < n; ++column)
      for (int k = 0; k < n; ++k) {
        // Inputs this small multiply exactly, so it does not matter whether the kernel fuses.
        c[row * n + column] += static_cast<float>(row * n + k) * static_cast<float>(k * n + column);
      }
  return c;
}

std::vector<float> transpose(int n) {
  std::vector<float> out(n * n);
  for (int row = 0; row < n; ++row)
    for (int column = 0; column < n; ++column)
      out[column * n + row] = static_cast<float>(row * n + column);
  return out;
}

std::vector<float> reduce(int n) {
  std::vector<float> sums((n + 255) / 256);
  for (int i = 0; i < n; ++i)
    sums[i / 256] += static_cast<float>(i);
  return sums;
}

std::vector<unsigned> histogram(int n) {
  std::vector<unsigned> bins(256);
  for (int i = 0; i < n; ++i)
    ++bins[i % 256];
  return bins;
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 3)
    return 2;
  const std::string_view kernel = argv[1];
  const auto n = static_cast<int>(std::strtol(argv[2], nullptr, 10));
  if (kernel == "histogram")
    return print(histogram(n));
  if (kernel == "reduce")
    return print(reduce(n));
  return print(kernel == "matmul" ? matmul(n) : transpose(n));
}
