import { useEffect, useState } from "preact/hooks";

type Theme = "light" | "dark";

const storageKey = "passtrace-theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<(theme: Theme) => void>();
let chosen: string | null = null;

/** A page in a sandbox, as an attachment's preview often is, may not use storage. */
function withStorage(action: (storage: Storage) => void): void {
  try {
    action(localStorage);
  } catch {
    // The choice then lasts as long as the page.
  }
}

function currentTheme(): Theme {
  return (chosen === null ? systemDark.matches : chosen === "dark") ? "dark" : "light";
}

function apply(): void {
  document.documentElement.dataset.theme = currentTheme();
  for (const listener of listeners) listener(currentTheme());
}

withStorage((storage) => (chosen = storage.getItem(storageKey)));
systemDark.addEventListener("change", apply);
apply();

export function toggleTheme(): void {
  const theme = currentTheme() === "dark" ? "light" : "dark";
  chosen = theme;
  withStorage((storage) => storage.setItem(storageKey, theme));
  apply();
}

export function useTheme(): Theme {
  const [theme, setTheme] = useState(currentTheme);
  useEffect(() => {
    listeners.add(setTheme);
    return () => listeners.delete(setTheme);
  }, []);
  return theme;
}
