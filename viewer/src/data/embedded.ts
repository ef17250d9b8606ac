import { decompress } from "fzstd";

// A saved page holds the server's answers. Each bundle is a zstd frame in base64, with one answer
// on each line. The index has one line for each bundle: the JSON array of its requests.

function unpack(element: Element | null | undefined): string[] {
  try {
    const binary = atob(element?.textContent || "?");
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; ++i) bytes[i] = binary.charCodeAt(i);
    return new TextDecoder().decode(decompress(bytes)).split("\n");
  } catch {
    throw new Error("This page is cut short or damaged. Copy it again, or save it again.");
  }
}

export class EmbeddedAnswers {
  private readonly bundles = document.querySelectorAll("script[data-bundle]");
  private places?: Map<string, { bundle: number; line: number }>;
  private unpacked?: { bundle: number; lines: string[] };

  /** Undefined in a page that a server answers for. */
  static find(): EmbeddedAnswers | undefined {
    const isSaved = location.protocol === "file:" || document.querySelector("script[data-index]");
    return isSaved ? new EmbeddedAnswers() : undefined;
  }

  /** Rejects with the reason, if the page lacks the answer. */
  async get(request: string): Promise<string> {
    this.places ??= new Map(
      unpack(document.querySelector("script[data-index]")).flatMap((requests, bundle) =>
        (JSON.parse(requests || "[]") as string[]).map(
          (it, line) => [it, { bundle, line }] as const,
        ),
      ),
    );
    const place = this.places.get(request);
    if (!place) {
      throw new Error(
        "This page was saved without that part of the recording. Run passtrace view to see all of it.",
      );
    }
    if (this.unpacked?.bundle !== place.bundle)
      this.unpacked = { bundle: place.bundle, lines: unpack(this.bundles[place.bundle]) };
    return this.unpacked.lines[place.line] ?? "";
  }
}
