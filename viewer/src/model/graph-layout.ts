import dagre from "@dagrejs/dagre";
import type { Block } from "./cfg";

export interface Box {
  /** An index into the blocks. */
  block: number;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Arrow {
  from: number;
  to: number;
  /** An SVG path. */
  path: string;
  /** It goes up the page, as a loop's back edge does. */
  backward: boolean;
}

export interface GraphLayout {
  boxes: Box[];
  arrows: Arrow[];
  width: number;
  height: number;
}

function smoothPath(points: { x: number; y: number }[]): string {
  return points
    .map((point, index) => {
      const next = points[index + 1];
      if (index === 0) return `M${point.x},${point.y}`;
      if (!next) return `L${point.x},${point.y}`;
      return `Q${point.x},${point.y} ${(point.x + next.x) / 2},${(point.y + next.y) / 2}`;
    })
    .join("");
}

export function layOut(
  blocks: Block[],
  shown: number[],
  sizeOf: (block: number) => { width: number; height: number },
): GraphLayout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ nodesep: 28, ranksep: 44, marginx: 24, marginy: 24 });
  for (const block of shown) graph.setNode(String(block), sizeOf(block));
  for (const from of shown) {
    for (const to of blocks[from]?.successors ?? []) {
      if (to !== from && graph.hasNode(String(to))) graph.setEdge(String(from), String(to), {});
    }
  }
  dagre.layout(graph);

  const boxes = shown.map((block) => {
    const { x, y, width, height } = graph.node(String(block));
    return { block, x: x - width / 2, y: y - height / 2, width, height };
  });
  const arrows = graph.edges().map((edge) => ({
    from: Number(edge.v),
    to: Number(edge.w),
    path: smoothPath(graph.edge(edge).points),
    backward: graph.node(edge.w).y < graph.node(edge.v).y,
  }));
  for (const { block, x, y, width, height } of boxes) {
    if (!blocks[block]?.successors.includes(block)) continue;
    const right = x + width;
    const path = `M${right},${y + height - 8}C${right + 28},${y + height} ${right + 28},${y} ${right},${y + 10}`;
    arrows.push({ from: block, to: block, path, backward: true });
  }
  return { boxes, arrows, width: graph.graph().width ?? 0, height: graph.graph().height ?? 0 };
}
