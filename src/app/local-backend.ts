import { localRunner } from "../pipeline/local-runner.ts";
import { openProviders } from "../pipeline/providers.ts";
import type { Mailer, OnInterrupt, Runner, Services } from "../pipeline/services.ts";
import type { Credentials } from "../providers/client.ts";
import { directoryStore } from "../store/directory.ts";
import type { Store } from "../store/store.ts";

const saveMailIn =
  (store: Store): Mailer =>
  async (mail, { to, copy }) => {
    const { composeMime } = await import("../report/mime.ts");
    await store.files.put(copy, (await composeMime(mail, { from: "bakeoff@localhost", to })).toString());
  };

export function localBackend(
  directory: string,
  env: Credentials,
  onInterrupt: OnInterrupt,
): { services: Services; runner: Runner } {
  const store = directoryStore(directory);
  const services: Services = {
    store,
    providers: openProviders(store, async () => env),
    mail: saveMailIn(store),
    log: () => {},
    deadline: Infinity,
    maxLanes: Infinity,
  };
  return { services, runner: localRunner(services, onInterrupt) };
}
