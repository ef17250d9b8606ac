export type Language = "ir" | "source";

export interface Token {
  text: string;
  /** A class name, or empty for plain text. */
  kind: string;
  /** Whether the other side of the diff lacks it. */
  differs?: boolean;
  /** Whether it is part of what was searched for. */
  found?: boolean;
}

const quoted = String.raw`"(?:[^"\\]|\\.)*"`;

function grammar(rules: Record<string, string>): { kinds: string[]; pattern: RegExp } {
  const choices = Object.values(rules).map((rule) => `(${rule})`);
  return {
    kinds: Object.keys(rules),
    pattern: new RegExp(`${choices.join("|")}|\\w+|\\s+|[^]`, "gu"),
  };
}

// One grammar serves LLVM IR, MIR, MLIR and Halide statements, which share their sigils.
const grammars = {
  ir: grammar({
    comment: String.raw`;.*|//.*|^# .*`,
    label: String.raw`^\s*(?:[-\w.$]+|${quoted}):(?=\s*(?:;|$))|\bbb\.\d+[-\w.]*|%bb\.\d+|\^[-\w.$]+|^[\da-f]+:(?= )`,
    value: String.raw`[%$](?:[-\w.$#]+|${quoted})`,
    symbol: String.raw`@(?:[-\w.$]+|${quoted})`,
    metadata: String.raw`[!#][-\w.]*`,
    string: quoted,
    type: String.raw`\b(?:[su]?i\d+|b?f\d+|ptr|void|half|bfloat|float|double|label|index|memref|tensor|vector)\b`,
    number: String.raw`-?\b(?:0x[\da-fA-F]+|\d+(?:\.\d+(?:e[-+]?\d+)?)?)|\b(?:true|false|null|undef|poison|zeroinitializer)\b`,
    // The first word of a line, of what it assigns, or after the address of assembly.
    keyword: String.raw`(?=[A-Za-z])(?<=^\s*(?:[\da-f]+: )?|= |tail )[A-Za-z][\w.]*`,
  }),
  source: grammar({
    comment: String.raw`//.*|/\*.*?(?:\*/|$)|^\s*\*(?:[ /].*|$)`,
    string: String.raw`${quoted}|'(?:[^'\\]|\\.)'`,
    metadata: String.raw`^\s*#\s*\w+`,
    type: String.raw`\b(?:void|bool|char|short|int|long|unsigned|signed|float|double|auto|\w+_t|[iuf](?:8|16|32|64)|usize)\b`,
    keyword: String.raw`\b(?:if|else|for|while|do|switch|case|default|break|continue|return|goto|struct|class|enum|union|typedef|template|static|extern|inline|const|constexpr|sizeof|namespace|using|fn|let|mut|pub|impl|match|def|__\w+__)\b`,
    number: String.raw`\b\d[\w.]*`,
  }),
};

/** The rest of a longer line, such as a large constant, stays plain. */
const longestColoured = 2000;

export function tokenize(line: string, language: Language): Token[] {
  const { kinds, pattern } = grammars[language];
  const tokens: Token[] = [];
  for (const match of line.slice(0, longestColoured).matchAll(pattern)) {
    const rule = match.findIndex((group, index) => index > 0 && group !== undefined);
    tokens.push({ text: match[0], kind: kinds[rule - 1] ?? "" });
  }
  if (line.length > longestColoured) tokens.push({ text: line.slice(longestColoured), kind: "" });
  return tokens;
}

/** Marks the tokens outside a longest common subsequence, if the lines are much alike. */
export function markDifferences(tokens: Token[], others: Token[]): Token[] {
  const width = others.length + 1;
  const common = new Uint16Array((tokens.length + 1) * width);
  const at = (i: number, j: number) => common[i * width + j] ?? 0;
  const same = (i: number, j: number) => tokens[i]?.text === others[j]?.text;
  for (let i = tokens.length - 1; i >= 0; --i) {
    for (let j = others.length - 1; j >= 0; --j) {
      common[i * width + j] = same(i, j)
        ? at(i + 1, j + 1) + 1
        : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  if (at(0, 0) < 0.6 * Math.min(tokens.length, others.length)) return tokens;
  let j = 0;
  return tokens.map((token, i) => {
    while (j < others.length && !same(i, j) && at(i, j + 1) > at(i + 1, j)) ++j;
    if (!same(i, j)) return { ...token, differs: true };
    ++j;
    return token;
  });
}

/** Marks the tokens that hold some of an occurrence of `wanted`. */
export function markFound(tokens: Token[], wanted: string): Token[] {
  const needle = wanted.toLowerCase();
  const texts = tokens.map((token) => token.text.toLowerCase());
  const line = texts.join("");
  let end = 0;
  let hit = line.indexOf(needle);
  return tokens.map((token, index) => {
    while (hit >= 0 && hit + needle.length <= end) hit = line.indexOf(needle, hit + 1);
    end += texts[index]?.length ?? 0;
    return hit >= 0 && hit < end ? { ...token, found: true } : token;
  });
}
