const THEME_KEY = 'formicary-theme';

export function restoreTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? 'system';
}

/** Switching back to what the system prefers means following the system again. */
export function switchTheme(): void {
  const opposite = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';

  if (localStorage.getItem(THEME_KEY) === opposite) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, opposite);
  restoreTheme();
}
