#pragma once

#include <string>

template <int N> inline int countDown(int x) {
  if constexpr (N == 0)
    return x;
  else
    return countDown<N - 1>(x + N);
}

template <class T> struct Box {
  std::string describe(const T& value) const;
  int inlined() const { return 1; }
};

template <class T> std::string Box<T>::describe(const T& value) const {
  return std::string(countDown<200>(value), 'x');
}
