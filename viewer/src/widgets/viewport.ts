import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Viewport {
  ref: RefObject<HTMLDivElement>;
  width: number;
  height: number;
  scrollTop: number;
  /** Scrolls, and renders for the new place before the next paint. */
  scrollTo: (top: number) => void;
}

/** Follows the size and scroll position of the element that gets `ref`. */
export function useViewport(): Viewport {
  const ref = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ width: 0, height: 0, scrollTop: 0 });
  const measure = useRef(() => {
    const element = ref.current;
    if (element)
      setView({
        width: element.clientWidth,
        height: element.clientHeight,
        scrollTop: element.scrollTop,
      });
  }).current;

  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    measure();
    return () => observer.disconnect();
  }, [measure]);

  const scrollTo = (top: number) => {
    if (ref.current) ref.current.scrollTop = top;
    measure();
  };
  return { ref, ...view, scrollTo };
}
