import { useRef, useState } from 'preact/hooks';
import { changes, confirmations } from './channel.js';

export interface Action {
  isBusy: boolean;
  error: unknown;
  /** `change` resolves to what to tell the user. False if it failed, or if one is still under way. */
  run(change: () => Promise<string>): Promise<boolean>;
}

export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; error?: unknown }>({ isBusy: false });
  // A second press can come before the next render.
  const isUnderWay = useRef(false);

  async function run(change: () => Promise<string>) {
    if (isUnderWay.current) return false;

    isUnderWay.current = true;
    setState({ isBusy: true });
    try {
      confirmations.send(await change());
      changes.send('anything');
      setState({ isBusy: false });
      return true;
    } catch (error) {
      setState({ isBusy: false, error });
      return false;
    } finally {
      isUnderWay.current = false;
    }
  }

  return { isBusy: state.isBusy, error: state.error, run };
}
