import type { ComponentChildren, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Titled {
  title: string;
  /** One sentence on how to read it. */
  lead?: ComponentChildren;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, lead, aside, children }: Titled) {
  return (
    <div class="page">
      <header class="page-head">
        <div>
          <h1>{title}</h1>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {aside}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, lead, aside, children }: Titled) {
  return (
    <section class="card" aria-label={title}>
      <header class="card-head">
        <div>
          <h2>{title}</h2>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface TabsProps {
  label: string;
  /** By their part of the address. The first tab's is empty. */
  names: Record<string, string>;
  current: string;
  hrefOf(tab: string): string;
}

export function Tabs({ label, names, current, hrefOf }: TabsProps) {
  return (
    <nav class="tabs" aria-label={label}>
      {Object.entries(names).map(([tab, name]) => (
        <a key={tab} href={hrefOf(tab)} aria-current={tab === current ? 'page' : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

/** For what may be larger than its place. It takes focus, so that the arrow keys can scroll it. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y: a scrolling box must be reachable by keyboard, and is no landmark
    <div class="scroller" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

/** A column's heading that starts with `#` holds figures, and is set to the right. */
export function Table({
  label,
  columns,
  children,
}: {
  label: string;
  columns: string[];
  children: ComponentChildren;
}) {
  return (
    <Scroller label={label}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col" class={column.startsWith('#') ? 'number' : undefined}>
                {column.replace('#', '')}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </Scroller>
  );
}

/** Drawings are laid out in real pixels, so that their text has one size on every screen. */
export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);

  useLayoutEffect(() => {
    const measure = () => setWidth(box.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);

    measure();
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  return [box, width];
}
