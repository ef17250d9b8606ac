namespace geo {

template <class Number> struct Polygon {
  const Number* xs;
  const Number* ys;
  int corners;

  Number cross(int from, int to) const { return (xs[from] * ys[to]) - (xs[to] * ys[from]); }
  Number twiceTheArea() const;
};

template <class Number> Number Polygon<Number>::twiceTheArea() const {
  Number sum = cross(corners - 1, 0);
  for (int i = 1; i < corners; ++i)
    sum += cross(i - 1, i);
  return sum;
}

template struct Polygon<int>;
template struct Polygon<long>;

} // namespace geo
