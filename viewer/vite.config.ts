import { createHash } from "node:crypto";
import { defineConfig, type Plugin } from "vite";

const icon =
  "data:image/svg+xml," +
  encodeURIComponent(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="#5b5bd6">' +
      '<path d="M1 2h14v3H1zM1 6.5h6v3H1zM8.5 6.5H13v3H8.5zM2 11h3v3H2z"/></svg>',
  );

/** The page ends open, because `passtrace view --html` appends the recording's answers to it. */
function page(script: string, style: string): string {
  const hash = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy =
    `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; ` +
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>passtrace</title>
<link rel="icon" href="${icon}">
<style>${style}</style>
<script type="module">${script}</script>
<body>
<noscript>The passtrace viewer needs JavaScript.</noscript>
`;
}

/** Replaces the bundle with one page that holds the script and the styles. */
const singlePage: Plugin = {
  name: "single-page",
  enforce: "post",
  generateBundle(_, bundle) {
    let script = "";
    let style = "";
    for (const [name, file] of Object.entries(bundle)) {
      if (file.type === "chunk") script += file.code;
      else style += file.source.toString();
      Reflect.deleteProperty(bundle, name);
    }
    if (/<\/script|<!--/i.test(script))
      this.error("the script holds text that would end its element");
    this.emitFile({ type: "asset", fileName: "viewer.html", source: page(script, style) });
  },
};

export default defineConfig({
  plugins: [singlePage],
  logLevel: "warn",
  build: {
    target: "es2022",
    modulePreload: false,
    reportCompressedSize: false,
    rollupOptions: { input: "src/main.tsx" },
  },
});
