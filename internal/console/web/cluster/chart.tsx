import { useState } from "preact/hooks";
import { clock } from "../format";
import { windowMs } from "./samples";

// A line breaks where readings are further apart than this.
const maxGapMs = 5000;
const size = 1000;

export interface Series {
  readonly name: string;
  readonly colour: "accent" | "second" | "bad";
  /** One for each time, or undefined where there is none. */
  readonly values: readonly (number | undefined)[];
}

interface Props {
  readonly title: string;
  readonly times: readonly number[];
  readonly series: readonly Series[];
  /** The least that the top of the scale may be. */
  readonly floor: number;
  readonly format: (value: number) => string;
}

/** Lines over time. The legend gives the latest values, or those under the pointer. */
export function Chart({ title, times, series, floor, format }: Props) {
  const [pointer, setPointer] = useState<number>();
  const highest = Math.max(0, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const top = roundUp(Math.max(floor, highest));
  const now = times.at(-1) ?? 0;
  const spanMs = [windowMs / 4, windowMs / 2].find((ms) => now - (times[0] ?? 0) <= ms) ?? windowMs;
  const x = (time: number) => size * (1 - (now - time) / spanMs);
  const read = pointer === undefined ? times.length - 1 : times.findIndex((time) => x(time) >= pointer);
  const readAt = pointer === undefined ? undefined : times[read];

  const line = ({ values }: Series) =>
    times.map((time, i) => {
      const value = values[i];
      if (value === undefined) return "";
      const joined = values[i - 1] !== undefined && time - (times[i - 1] ?? 0) <= maxGapMs;
      // A stroke of no length shows a lone reading as a dot.
      return `${joined ? "L" : "M"}${x(time).toFixed(1)} ${(size * (1 - value / top)).toFixed(1)}h0`;
    });

  return (
    <figure class="card chart" aria-label={title}>
      <figcaption>
        <h3>{title}</h3>
        {series.map(({ name, colour, values }) => {
          const value = values[read];
          return (
            <span key={name} class={`key ${colour}`}>
              {name} <b>{value === undefined ? "–" : format(value)}</b>
            </span>
          );
        })}
      </figcaption>
      <div class="scale quiet">
        {[top, top / 2, 0].map((mark) => (
          <span key={mark}>{format(mark)}</span>
        ))}
      </div>
      <div class="plot">
        <svg
          viewBox={`0 0 ${size} ${size}`}
          preserveAspectRatio="none"
          aria-hidden="true"
          onPointerMove={({ clientX, currentTarget }) => {
            const { left, width } = currentTarget.getBoundingClientRect();
            setPointer((size * (clientX - left)) / width);
          }}
          onPointerLeave={() => setPointer(undefined)}
        >
          <path class="grid" d={[0, size / 2, size].map((y) => `M0 ${y}H${size}`).join("")} />
          {readAt && <path class="grid" d={`M${x(readAt)} 0V${size}`} />}
          {series.toReversed().map((each) => (
            <path key={each.name} class={each.colour} d={line(each).join("")} />
          ))}
        </svg>
        {highest === 0 && <p class="quiet">No requests to spaces</p>}
      </div>
      <div class="span quiet">
        <span>{spanMs / 1000} s ago</span>
        <span>{readAt ? clock(readAt) : "now"}</span>
      </div>
    </figure>
  );
}

function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}
