import { useMemo, useState } from "preact/hooks";
import { clip, exactly } from "../format";
import type { Provenance } from "../wire";

// Indenting a large value could make it a hundred times as large.
const maxIndentedChars = 20_000;
const maxInlineChars = 60;
const moreChars = 50_000;

/** JSON in which a character that would reorder the line is an escape. */
function spell(value: unknown, indent?: number): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16)}`;
  return JSON.stringify(value, null, indent).replace(/[\u202a-\u202e\u2066-\u2069]/g, escaped);
}

/** An id that someone else chose. Its direction cannot reach the text around it. */
export function Name({ children }: { children: string }) {
  return <bdi class="name">{children}</bdi>;
}

export function Writer({ by: { actor, replica, integration } }: { by: Provenance }) {
  const detail = (word: string, name?: string) =>
    name && (
      <span class="quiet">
        {` ${word} `}
        <Name>{name}</Name>
      </span>
    );
  return (
    <span>
      <Name>{actor}</Name>
      {detail("on", replica)}
      {detail("through", integration)}
    </span>
  );
}

/** The start of a value, on one line. */
export function Preview({ value }: { value: unknown }) {
  const text = useMemo(() => clip(spell(value), 200), [value]);
  return <code class="preview">{text}</code>;
}

/** A whole JSON value. Undefined stands for a field that is unset. */
export function Value({ value }: { value: unknown }) {
  const text = useMemo(() => {
    if (value === undefined) return undefined;
    const compact = spell(value);
    return compact.length > maxInlineChars && compact.length <= maxIndentedChars ? spell(value, 2) : compact;
  }, [value]);
  return text === undefined ? <em class="quiet">unset</em> : <Listing text={text} filename="value.json" chars={2000} />;
}

/** Text of any length, of which only the first `chars` are laid out until more is asked for. */
export function Listing({ text, filename, chars }: { text: string; filename: string; chars: number }) {
  const [shown, setShown] = useState(chars);
  return (
    <div class="listing">
      <pre>{clip(text, shown)}</pre>
      {text.length > shown && (
        <p class="row quiet">
          {exactly(shown)} of {exactly(text.length)} characters
          <button type="button" onClick={() => setShown(shown + moreChars)}>
            Show more
          </button>
          <button type="button" onClick={() => download(text, filename)}>
            Download
          </button>
        </p>
      )}
    </div>
  );
}

function download(text: string, filename: string) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  URL.revokeObjectURL(href);
}
