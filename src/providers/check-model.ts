import { canonical } from "../core/hash.ts";
import type { Model } from "../core/model.ts";
import { list } from "../text/format.ts";
import type { Task } from "./client.ts";
import { apiOf, providerNamed } from "./lookup.ts";
import type { WireFormat } from "./wire/format.ts";
import { OPTIONAL_KEYS } from "./wire/format.ts";

/** Params that would give one entry another task than the rest, or spend what the budget cannot bound. */
const RESERVED: [names: string[], advice: string][] = [
  [["model"], "Name the model with `model`, beside `params`."],
  [["models", "fallbacks"], "It would let another model answer. Add that model as an entry of its own."],
  [
    ["messages", "input", "system", "instructions", "prompt", "conversation", "previous_response_id"],
    "The conversation comes from `prompt` and the cases.",
  ],
  [
    ["max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "n_predict", "num_predict"],
    "Set `maxOutputTokens`, which is one cap for all entries; `capName` picks its name on Chat.",
  ],
  [["tools", "functions"], "Declare tools with the suite's or the entry's `tools`."],
  [["web_search_options"], "Searches are billed apart from tokens, where `budgetUsd` cannot cap them."],
  [["stream", "stream_options", "background"], "Each reply is read whole. Remove it."],
  [["n", "best_of"], "Set `seeds` for repeats."],
  [["seed"], "One seed would make all repeats alike. Set `sendSeed: true` to send each repeat's number."],
];

/** The fields in which a wire format sends the task: those that differ from one task to another. */
function taskFields(format: WireFormat, model: Model): string[] {
  const bare: Task = { messages: [], tools: [], turns: [], maxOutputTokens: 1, seed: 1 };
  const messages = (["system", "user"] as const).map((role) => ({ role, content: "." }));
  const [one, other] = [bare, { ...bare, messages, tools: [{ name: "t", parameters: {} }], maxOutputTokens: 2 }].map(
    (task) => format.build(model, task),
  );
  return Object.keys(other ?? {}).filter((name) => canonical(one?.[name]) !== canonical(other?.[name]));
}

function apiMistakes(model: Model): string[] {
  const { apis } = providerNamed(model.provider);
  const format = apis[apiOf(model)];
  if (!format)
    return [`The provider ${model.provider} takes \`api: ${list(Object.keys(apis), "or")}\`, not ${model.api}.`];
  const overriding = taskFields(format, model)
    .filter((name) => name in model.params && !RESERVED.some(([names]) => names.includes(name)))
    .map((name) => `\`params.${name}\` is not allowed. It would replace a part of the task.`);
  const unheeded = OPTIONAL_KEYS.filter((key) => model[key] && !format.heeds.includes(key)).map((key) => {
    const other = Object.keys(apis).find((api) => apis[api]?.heeds.includes(key));
    return `\`${key}\` means nothing on the ${apiOf(model)} API. Remove it${other ? `, or set \`api: ${other}\`` : ""}.`;
  });
  return [...overriding, ...unheeded];
}

export function modelMistakes(model: Model): string[] {
  const mistakes = RESERVED.flatMap(([names, advice]) =>
    names.filter((name) => name in model.params).map((name) => `\`params.${name}\` is not allowed. ${advice}`),
  );
  if (model.params.truncation === "auto") {
    mistakes.push("`params.truncation: auto` would cut long inputs in silence. Remove it.");
  }
  return [...mistakes, ...apiMistakes(model)];
}
