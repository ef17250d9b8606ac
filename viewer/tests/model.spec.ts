// The parts that need no browser.

import { expect, test } from "@playwright/test";
import { nearestBlocks, unpackBlocks } from "../src/model/cfg";
import { alignDiff, alignUnified, foldRows, unifyRows } from "../src/model/diff-rows";
import { formatBytes, formatDuration } from "../src/model/format";
import { markDifferences, tokenize } from "../src/model/highlight";
import { tellingParts } from "../src/model/names";

test("blocks are placed by the lengths of those before them", () => {
  expect(
    unpackBlocks([
      ["", 2, 3, 1],
      ["loop", 1, 4, 0, -1],
    ]),
  ).toEqual([
    { name: "entry", first: 2, end: 5, labelled: false, successors: [1] },
    { name: "loop", first: 6, end: 10, labelled: true, successors: [1, 0] },
  ]);
});

test("a large graph is cut to the blocks around one", () => {
  const chain = Array.from({ length: 50 }, (_, i) => ({
    name: "",
    first: 0,
    end: 0,
    labelled: true,
    successors: i < 49 ? [i + 1] : [],
  }));
  expect(nearestBlocks(chain, 20, 5)).toEqual([18, 19, 20, 21, 22]);
});

test("folding and unifying lose no changed line", () => {
  let seed = 1;
  const random = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let round = 0; round < 50; ++round) {
    const marks = Array.from(
      { length: 1 + random(6) },
      () => "=".repeat(random(20)) + "-+~".charAt(random(4)),
    ).join("");
    const { rows } = alignDiff({
      marks,
      before: null,
      after: null,
    });
    const folded = foldRows(rows, (row) => row.mark !== "same", new Set());
    const unfolded = folded.flatMap((row) =>
      row.mark === "fold" ? rows.slice(row.first, row.first + row.count) : [row],
    );
    expect(unfolded).toEqual(rows);
    const counts = ["removed", "added"].map(
      (mark) => unifyRows(folded).filter((row) => row.mark === mark).length,
    );
    expect(counts).toEqual([/[-~]/g, /[+~]/g].map((letters) => marks.match(letters)?.length ?? 0));
  }
});

test("a unified diff keeps its line numbers", () => {
  const text = alignUnified(
    "--- a\n+++ b\n@@ -10,3 +12,3 @@\n same\n-old\n--- gone\n+new\n@@ -30,0 +32,1 @@\n+late\n",
  );
  expect(text.rows.map((row) => [row.mark, text.before[row.before], row.after + 1])).toEqual([
    ["same", "same", 12],
    ["changed", "old", 13],
    ["removed", "-- gone", 0],
    ["same", undefined, 0],
    ["added", undefined, 32],
  ]);
});

test("colouring keeps every character, and marks what differs", () => {
  const line = `  %"é 😀" = add nsw i32 %1, -2 ; "open\u2028${"x".repeat(3000)}`;
  for (const language of ["ir", "source"] as const) {
    expect(
      tokenize(line, language)
        .map((token) => token.text)
        .join(""),
    ).toBe(line);
  }
  const marked = markDifferences(
    tokenize("%2 = add nsw i32 %1, 8", "ir"),
    tokenize("%2 = add i32 %1, 9", "ir"),
  );
  expect(
    marked.filter((token) => token.differs && token.text !== " ").map((token) => token.text),
  ).toEqual(["nsw", "8"]);
});

test("a figure that was not measured is not zero", () => {
  expect([null, 0, 999_600, 1_250_000_000].map(formatDuration)).toEqual([
    "–",
    "0 ns",
    "1.00 ms",
    "1.25 s",
  ]);
  expect(formatBytes(-12_340)).toBe("-12.3 kB");
});

test("a name is cut before the word that tells it apart", () => {
  const names = ["std::vector<int>::push_back(int)", "std::vector<int>::pop_back()", "main"];
  const parts = tellingParts(names);
  expect(names.map((name) => name.slice(parts.get(name)))).toEqual([
    "push_back(int)",
    "pop_back()",
    "main",
  ]);
});
