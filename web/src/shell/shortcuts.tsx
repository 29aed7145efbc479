import { Fragment } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Dialog } from '../parts/dialog.js';

const OFF_KEY = 'formicary-shortcuts-off';

const LISTED = [
  ['1 to 6', 'Go to a view'],
  ['i', 'Write a new item'],
  ['n', 'Submit a task to the council'],
  ['j, k', 'Open the next or the previous deliberation'],
  ['/', 'Search'],
  ['t', 'Switch between light and dark'],
  ['?', 'Show this list'],
  ['Ctrl+Enter', 'Send a reply, or the form in a dialog'],
  ['Escape', 'Close a dialog'],
];

/** Single keys. They rest while the user types, and while a dialog is open. */
export function useShortcuts(actions: Record<string, () => void>): void {
  const latest = useRef(actions);
  latest.current = actions;

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const action = latest.current[event.key];
      const isModified = event.ctrlKey || event.metaKey || event.altKey;
      const isTyping = (event.target as Element).closest('input:not([type=range]), textarea, select');
      if (
        !action ||
        isModified ||
        isTyping ||
        document.querySelector('dialog') ||
        localStorage.getItem(OFF_KEY)
      )
        return;

      event.preventDefault();
      action();
    }

    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}

export function ShortcutList() {
  const [isOn, setOn] = useState(!localStorage.getItem(OFF_KEY));

  // Speech input and some screen readers send single keys that were not meant for the page.
  function toggle() {
    localStorage.setItem(OFF_KEY, isOn ? 'off' : '');
    setOn(!isOn);
  }

  return (
    <Dialog title="Keyboard">
      <div class="stack">
        <dl class="facts">
          {LISTED.map(([keys, effect]) => (
            <Fragment key={keys}>
              <dt>
                <kbd>{keys}</kbd>
              </dt>
              <dd>{effect}</dd>
            </Fragment>
          ))}
        </dl>
        <label class="choice">
          <input type="checkbox" checked={isOn} onChange={toggle} /> Use single-key shortcuts
        </label>
      </div>
    </Dialog>
  );
}
