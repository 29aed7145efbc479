import type { ComponentChildren } from 'preact';
import { tokenIn } from '../data/session.js';
import { entriesOf, Field } from '../parts/form.js';
import { Brand } from '../parts/icon.js';
import { Failure } from '../parts/states.js';

/** The frame of what is shown before there is a session. */
export function Doorstep({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <main class="doorstep">
      <Brand />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

export function SignIn({ refusal, onToken }: { refusal: unknown; onToken(token: string): void }) {
  return (
    <Doorstep title="Sign in">
      <Failure error={refusal} />
      <form
        class="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          const given = entriesOf(event.currentTarget).text('token') ?? '';
          onToken(tokenIn(given) ?? given);
        }}
      >
        <Field label="Token or sign-in link">
          <input name="token" type="password" autocomplete="off" pattern="\s*[!-~]+\s*" required />
        </Field>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      <p class="muted">
        The server prints a link when it first starts. For another token, run this in the project:
      </p>
      <code class="command">formicary token create my-name --role operator</code>
    </Doorstep>
  );
}
