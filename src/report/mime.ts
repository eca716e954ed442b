import MailComposer from "nodemailer/lib/mail-composer";
import type { Mail } from "./mail.ts";

/** The same bytes go to SES and to a local run's `email.eml`. */
export const composeMime = (
  { subject, text, html, attachment }: Mail,
  { from, to }: { from: string; to: string[] },
): Promise<Buffer> =>
  new MailComposer({
    from,
    to,
    subject,
    text,
    html,
    attachments: attachment && [
      {
        filename: attachment.name,
        content: attachment.html,
        contentType: "text/html; charset=utf-8",
        contentTransferEncoding: "base64",
      },
    ],
  })
    .compile()
    .build();
