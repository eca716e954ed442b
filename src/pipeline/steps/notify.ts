import { keys } from "../../store/keys.ts";
import { readRun, readSpec } from "../../store/runs.ts";
import { updateRun } from "../control.ts";
import { purposeOf } from "../purpose.ts";
import type { Services } from "../services.ts";
import type { Attempt } from "../state.ts";

/**
 * Mails how an attempt ended. The mail is marked only after it is sent, since a second copy is better than none.
 * A mail that fails is logged, and never fails the run.
 */
export async function notify<State extends Attempt>({ store, mail, log }: Services, state: State): Promise<State> {
  const run = await readRun(store, state.run);
  if (run.attempt !== state.attempt || run.mail) return state;
  const message = await purposeOf(run).mail(store, run);
  if (!message) return state;
  const { snapshot } = await readSpec(store, run.id);
  const sent = await mail(message, {
    to: snapshot.notify,
    copy: keys.report(run.id, "email.eml"),
  }).then(
    () => true,
    (error: Error) => void log("mail-failed", { run: run.id, error: error.name, message: error.message }),
  );
  await updateRun(store, state, { mail: sent ? "sent" : "failed" });
  return state;
}
