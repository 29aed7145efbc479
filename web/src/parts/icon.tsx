const PATHS = {
  council:
    'M8 3.5h.01M3.5 12h.01M12.5 12h.01M6.4 6.2 4.7 9.4M9.6 6.2l1.7 3.2M6.4 12h3.2M9.7 3.5a1.7 1.7 0 1 1-3.4 0 1.7 1.7 0 0 1 3.4 0M5.2 12a1.7 1.7 0 1 1-3.4 0 1.7 1.7 0 0 1 3.4 0M14.2 12a1.7 1.7 0 1 1-3.4 0 1.7 1.7 0 0 1 3.4 0',
  inbox: 'M2 9l1.8-5.5h8.4L14 9v3.5H2zM2 9h3.5l1 1.5h3l1-1.5H14',
  reputation: 'M2 2.5v11h12M4.5 10.5l3-3.5 2 2 4-5',
  trails:
    'M4.5 13H11a2.5 2.5 0 0 0 0-5H5a2.5 2.5 0 0 1 0-5h6.5M4.5 13a1.3 1.3 0 1 1-2.6 0 1.3 1.3 0 0 1 2.6 0M14.1 3a1.3 1.3 0 1 1-2.6 0 1.3 1.3 0 0 1 2.6 0',
  pulse: 'M1.5 8.5h3l2-5.5 3 10 2-4.5h3',
  board: 'M2 2.5h3.2v11H2zM6.4 2.5h3.2v7H6.4zM10.8 2.5H14v9h-3.2z',
  merge:
    'M4.5 5.2v5.6M4.5 5.2c0 2.4 2.5 3.3 5.3 3.3M6.2 3.5a1.7 1.7 0 1 1-3.4 0 1.7 1.7 0 0 1 3.4 0M6.2 12.5a1.7 1.7 0 1 1-3.4 0 1.7 1.7 0 0 1 3.4 0M13.2 8.5a1.7 1.7 0 1 1-3.4 0 1.7 1.7 0 0 1 3.4 0',
  flag: 'M3.5 14V2.5M3.5 3h9l-2 3 2 3h-9',
  plus: 'M8 3v10M3 8h10',
  check: 'M3 8.5l3.2 3.2L13 4.5',
  cross: 'M4 4l8 8M12 4l-8 8',
  dash: 'M4 8h8',
  next: 'M6 3.5 10.5 8 6 12.5',
  back: 'M10 3.5 5.5 8l4.5 4.5',
  alert: 'M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5h.01',
  seal: 'M8 1.5 13.5 3.5v4c0 3.5-2.5 5.8-5.5 7-3-1.2-5.5-3.5-5.5-7v-4zM5.7 8l1.7 1.7 3-3.4',
  download: 'M8 2.5v8M4.5 7.5 8 11l3.5-3.5M3 13.5h10',
  pin: 'M6 2h4M6.5 2v4L4 9.5h8L9.5 6V2M8 9.5V14',
  play: 'M5 3v10l8-5z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  theme: 'M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0M8 2v12M8 5.5l2.8-2.8M8 9l4.7-4.7M8 12.5l5.8-5.8',
  keyboard: 'M1.5 4h13v8h-13zM4.5 6.5h.01M7 6.5h.01M9.3 6.5h.01M11.7 6.5h.01M5 9.5h6',
  leave: 'M6.5 2.5H3v11h3.5M10.5 5l3 3-3 3M13.5 8h-7',
};

export type IconName = keyof typeof PATHS;

/** Always beside words, so a screen reader skips it. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

/** The mark is an ant's three segments, for the product's three parts. */
export function Brand() {
  return (
    <div class="brand">
      <svg class="mark" viewBox="0 0 32 32" aria-hidden="true">
        <rect width="32" height="32" rx="8" />
        <circle cx="10.5" cy="21.5" r="5.5" />
        <circle cx="17.5" cy="14.5" r="3" />
        <circle cx="23" cy="9" r="3.8" />
      </svg>
      <p>
        Formicary <small>Observatory</small>
      </p>
    </div>
  );
}
