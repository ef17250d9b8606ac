function commonLength(a: string, b = ""): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) ++length;
  return length;
}

/** For each name, where the word starts in which it first differs from the name most like it. */
export function tellingParts(names: Iterable<string>): Map<string, number> {
  const sorted = [...new Set(names)].sort();
  return new Map(
    sorted.map((name, index) => {
      const shared = Math.max(
        commonLength(name, sorted[index - 1]),
        commonLength(name, sorted[index + 1]),
      );
      const word = /[\p{L}\p{N}\p{Cs}]{0,12}$/u.exec(name.slice(Math.max(shared - 12, 0), shared));
      return [name, shared - (word?.[0].length ?? 0)];
    }),
  );
}
