import type { ComponentChildren } from "preact";
import { link } from "../route";
import { Name } from "./values";

interface TabsProps {
  readonly label: string;
  readonly base: readonly string[];
  /** Titles, by the part of the path that follows `base`. */
  readonly tabs: Readonly<Record<string, string>>;
  readonly current: string;
}

export function Tabs({ label, base, tabs, current }: TabsProps) {
  return (
    <nav class="tabs" aria-label={label}>
      {Object.entries(tabs).map(([tab, title]) => (
        <a key={tab} href={link([...base, tab])} aria-current={tab === current ? "page" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}

interface MenuProps {
  readonly label: string;
  readonly items: readonly string[];
  readonly current: string;
  readonly href: (item: string) => string;
  readonly children?: ComponentChildren;
}

/** A list of names beside the one that is shown. */
export function Menu({ label, items, current, href, children }: MenuProps) {
  return (
    <nav class="menu" aria-label={label}>
      <h2>{label}</h2>
      {items.map((item) => (
        <a key={item} href={href(item)} aria-current={item === current ? "page" : undefined}>
          <Name>{item}</Name>
        </a>
      ))}
      {children}
    </nav>
  );
}
