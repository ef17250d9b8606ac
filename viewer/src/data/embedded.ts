import { decompress } from "fzstd";

// A saved page holds the server's answers. Each bundle is a zstd frame in base64, with one answer
// on each line. The index has one line for each bundle: the JSON array of its requests.

function unpack(element: Element): string[] {
  const binary = atob(element.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; ++i) bytes[i] = binary.charCodeAt(i);
  return new TextDecoder().decode(decompress(bytes)).split("\n");
}

export class EmbeddedAnswers {
  private readonly places = new Map<string, { bundle: Element; line: number }>();
  private unpacked?: { bundle: Element; lines: string[] };

  /** Undefined in a page that a server answers for. */
  static find(): EmbeddedAnswers | undefined {
    const index = document.querySelector("script[data-index]");
    return index ? new EmbeddedAnswers(index) : undefined;
  }

  private constructor(index: Element) {
    const requestLists = unpack(index);
    document.querySelectorAll("script[data-bundle]").forEach((bundle, number) => {
      const requests = JSON.parse(requestLists[number] ?? "[]") as string[];
      requests.forEach((request, line) => this.places.set(request, { bundle, line }));
    });
  }

  get(request: string): string | undefined {
    const place = this.places.get(request);
    if (!place) return undefined;
    if (this.unpacked?.bundle !== place.bundle)
      this.unpacked = { bundle: place.bundle, lines: unpack(place.bundle) };
    return this.unpacked.lines[place.line];
  }
}
