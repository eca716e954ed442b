import { setTimeout as sleep } from "node:timers/promises";
import { SESv2Client, SendEmailCommand } from "@aws-sdk/client-sesv2";
import { messageOf } from "../core/errors.ts";
import type { Mailer, Services } from "../pipeline/services.ts";
import { composeMime } from "../report/mime.ts";
import type { ClientConfig } from "./client-config.ts";

const SANDBOX_PAUSE_MS = 1000;

/**
 * One message for each recipient, since SES's sandbox refuses a whole message for one unverified address. Throws
 * only if nobody got it: a caller that tried again would otherwise mail the others twice.
 */
export function sesMailer(config: ClientConfig, from: string | undefined, log: Services["log"]): Mailer {
  // SES has no idempotency token, so each resend after a lost reply may be one more copy.
  const client = new SESv2Client({ ...config, maxAttempts: 3 });
  let lastSentAt = 0;
  return async (mail, { to }) => {
    const recipients = [...new Set(to)];
    if (recipients.length === 0) return;
    if (!from) throw new Error("The mail was skipped: the stack has no sender. Deploy it with -c sender=ADDRESS.");
    const failures: string[] = [];
    for (const recipient of recipients) {
      await sleep(Math.max(0, lastSentAt + SANDBOX_PAUSE_MS - Date.now()));
      const Data = await composeMime(mail, { from, to: [recipient] });
      const message = { FromEmailAddress: from, Destination: { ToAddresses: [recipient] }, Content: { Raw: { Data } } };
      await client.send(new SendEmailCommand(message)).catch((error) => failures.push(messageOf(error)));
      lastSentAt = Date.now();
    }
    if (failures.length === recipients.length) throw new Error(failures[0]);
    for (const message of failures) log("mail-failed", { message });
  };
}
