// Writes the data of suites/support-migration. All of it is synthetic: the phrases below are model-written, and
// each message's label is the topic that it was built from.
import { writeFileSync } from "node:fs";
import { stringify } from "csv-stringify/sync";
import { assignArm } from "../src/features/migrate/assign.ts";
import { seededRandom } from "../src/stats/random.ts";

const random = seededRandom("support-migration");
const pick = <Item>(items: readonly Item[]): Item => items[Math.floor(random() * items.length)] as Item;
const choices = (text: string): string[] => text.split("|");

const TOPICS = {
  account: choices(
    "My password reset link has expired|I cannot sign in on my new phone|The two-step code never comes|I am locked out after three tries|Someone changed my password|The app will not let me sign in",
  ),
  delivery: choices(
    "The parcel with my ITEM is late|The courier missed the slot for my ITEM|Tracking for the ITEM has not moved|My ITEM was left on the wrong doorstep|One parcel of the ITEM never came|Can the courier bring the ITEM upstairs",
  ),
  billing: choices(
    "I was charged too much for the ITEM|The invoice for my ITEM has the wrong name|My direct debit for the ITEM failed|I need a receipt for the ITEM|You charged my old card for the ITEM|Tax is missing from the ITEM invoice",
  ),
  returns: choices(
    "I would like a refund for the ITEM|The ITEM is too big so I want to send it back|Can I exchange the ITEM for a darker one|The return label for my ITEM will not print|The refund for my ITEM is overdue|I want to exchange a scratched ITEM",
  ),
  product: choices(
    "The manual for the ITEM skips a step|How do I assemble the ITEM alone|Is the ITEM compatible with last year's range|What does the ITEM warranty cover|I lost the manual of my ITEM|Which tools do I need to assemble the ITEM",
  ),
};
type Queue = keyof typeof TOPICS;
const QUEUES = Object.keys(TOPICS) as Queue[];
const ITEMS = choices(
  "oak desk|floor lamp|sofa bed|bookcase|bar stool|wardrobe|coffee table|office chair|bunk bed|shoe rack|mirror|garden bench|sideboard|cot|wool rug|armchair",
);
const CONTEXTS = choices(
  "We move house on Friday|This is my second message|It was a gift|I am away next week|Nobody answers the phone|Your chat window froze|I have shopped here for years|My landlord keeps asking|It is for a school|Guests arrive soon|I work nights|The shop sent me here",
);
const ENDINGS = choices("Please help|Any news|Thanks|Call me today|Email is best|No hurry|What now|Sorry to ask");
const CHANNELS = ["chat", "chat", "chat", "email", "email", "app"];

/** With two topics, the earlier queue is the right one, and comes second: the kind of message that caused incidents. */
function message(topics: 1 | 2): { input: string; queue: Queue; other: Queue } {
  const at = Math.floor(random() * (QUEUES.length - topics + 1));
  const [queue = "account", ...later] = QUEUES.slice(at);
  const other = pick(topics === 2 ? later : QUEUES.filter((each) => each !== queue));
  const requests = (topics === 2 ? [other, queue] : [queue]).map((topic) => pick(TOPICS[topic]));
  const input = `${[...requests, pick(CONTEXTS), pick(ENDINGS)].join(". ")}.`.replaceAll("ITEM", pick(ITEMS));
  return { input, queue, other };
}

const numbered = (prefix: string, at: number): string => `${prefix}-${String(at + 1).padStart(3, "0")}`;
const times = <Item>(length: number, make: (at: number) => Item): Item[] => Array.from({ length }, (_, at) => make(at));

const PROMPT_EXAMPLE = "The courier left my parcel with a neighbour who has now gone on holiday.";
const launch = times(48, () => message(1)).map(({ input, queue }) => ({ input, expected: queue, source: "launch" }));
const [repeated, reworded] = launch;
const incidents = times(50, (at) => {
  const { input, queue, other } = message(2);
  const forbid = { type: "contains", value: other, not: true, errorType: "old-mistake" };
  const provenance = at % 5 === 4 ? { graders: [forbid] } : { incident: numbered("INC", at), fix: `Not ${other}.` };
  return { input, expected: queue, ...provenance };
});
const cases = [
  ...launch,
  repeated,
  { ...reworded, input: `Hello. ${reworded?.input}` },
  { input: PROMPT_EXAMPLE, expected: "delivery", source: "launch" },
  ...incidents,
].map((row, at) => ({ id: numbered("case", at), slices: [pick(CHANNELS)], ...row }));

const DAY_MS = 86_400_000;
const traffic = times(560, (at) => {
  const { input, queue, other } = message(random() < 0.05 ? 2 : 1);
  const known = at % 40 === 39 ? pick(cases) : at % 100 === 50 ? { input: PROMPT_EXAMPLE, expected: "delivery" } : {};
  const { input: text = input, expected = queue } = known as { input?: string; expected?: string };
  return {
    timestamp: `${new Date(Date.UTC(2026, 9, 25) + (at / 14) * DAY_MS).toISOString().slice(0, 16)}Z`,
    slice: pick(CHANNELS),
    input: text,
    output: random() < 0.8 ? expected : other,
    resolved_queue: expected,
  };
});

/** The chances that a task is completed, escalated and corrected. */
const CHANCES = { incumbent: [0.76, 0.14, 0.2], challenger: [0.87, 0.1, 0.1] };
const outcomes = times(1500, (at) => {
  const unit = `u${at + 1}`;
  const arm = assignArm({ experiment: "support-routing", share: 0.5 }, unit);
  return times(random() < 0.2 ? 2 : 1, () => {
    const [completed, escalated, corrected] = CHANCES[arm].map((chance) => Number(random() < chance));
    return { unit, arm, completed, escalated, corrected };
  });
}).flat();

const folder = new URL("../suites/support-migration/", import.meta.url);
writeFileSync(new URL("cases.jsonl", folder), cases.map((row) => `${JSON.stringify(row)}\n`).join(""));
writeFileSync(new URL("traffic.csv", folder), stringify(traffic, { header: true }));
writeFileSync(new URL("outcomes.csv", folder), stringify(outcomes, { header: true }));
