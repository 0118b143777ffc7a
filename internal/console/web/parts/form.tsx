import type { ComponentChildren } from "preact";

interface Props {
  readonly class: string;
  /** Takes the text of the control that is named "value". */
  readonly onValue: (value: string) => void;
  readonly children: ComponentChildren;
}

/** A form that the browser never sends anywhere. */
export function Form({ onValue, ...rest }: Props) {
  return (
    <form
      {...rest}
      onClickCapture={(event) => {
        // The first half of a double click may have been answered by now, and the second would submit anew.
        if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        onValue(String(new FormData(event.currentTarget).get("value") ?? ""));
      }}
    />
  );
}

/** Goes to the page of the id that is typed. */
export function Lookup({ label, href }: { label: string; href: (id: string) => string }) {
  return (
    <Form class="row" onValue={(id) => location.assign(href(id))}>
      <input name="value" aria-label={label} placeholder={label} autocomplete="off" autocapitalize="off" required />
      <button type="submit">Open</button>
    </Form>
  );
}
