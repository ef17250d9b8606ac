import type { ComponentChildren, JSX } from "preact";
import type { ComparedRows } from "../../data/compare-types";
import { formatCount, plural, sentence } from "../../model/format";
import { useRoute } from "../../route";
import { Empty, Pending } from "../../widgets/states";

interface Props<Row> {
  listing: { whole?: ComparedRows<Row>; rows?: Row[]; leftOut: number; error?: string };
  /** Goes beside the headline. */
  aside?: ComponentChildren;
  children: (rows: Row[], first: Row) => ComponentChildren;
}

/** One of the comparison's lists under its headline, or else why it is empty. */
export function Rows<Row>({ listing, aside, children }: Props<Row>): JSX.Element {
  const { whole, rows, leftOut, error } = listing;
  const { find } = useRoute().params;
  if (!whole || !rows) return <Pending error={error} />;
  const { title, text } = whole.headline;
  const notSaved = whole.not_saved;
  const [first] = rows;
  if (whole.total + notSaved === 0) {
    return (
      <>
        {aside && <div class="bar slim">{aside}</div>}
        <Empty title={title}>{text && sentence(text)}</Empty>
      </>
    );
  }
  return (
    <>
      <div class="bar slim wraps">
        <span role="status">
          <b>{title}</b>
          {find && `; the filter leaves ${formatCount(rows.length + leftOut)}`}
          {leftOut > 0 && `; the first ${formatCount(rows.length)} are listed`}
          {notSaved > 0 && `; this page was saved with --unit, without ${formatCount(notSaved)}`}
        </span>
        {aside}
      </div>
      {first !== undefined ? (
        children(rows, first)
      ) : whole.total === 0 ? (
        <Empty title="None is in this page">
          It was saved with --unit, which left out {plural(notSaved, "row")}.
        </Empty>
      ) : (
        <Empty title="Nothing matches">Try fewer words.</Empty>
      )}
    </>
  );
}
