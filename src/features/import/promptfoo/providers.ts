import { z } from "zod";
import { fieldAt, isFields } from "../../../core/fields.ts";
import type { Model } from "../../../core/model.ts";
import { expectShape } from "../expect-shape.ts";
import type { Notes } from "../notes.ts";
import { noteShutdown } from "../retired.ts";
import { type ConfigFiles, safeName } from "./files.ts";

const Options = z.looseObject({
  id: z.string(),
  label: z.string().nullish(),
  config: z.record(z.string(), z.json()).nullish(),
});
type Config = NonNullable<z.infer<typeof Options>["config"]>;

export interface PromptfooProvider {
  label: string;
  model: Pick<Model, "provider" | "model"> & { api?: "chat" | "responses"; params?: Config };
  maxOutputTokens: number | undefined;
}

/** These say how a call is made or billed, and nothing of what is asked. */
const HARMLESS_SETTING =
  /key|token$|secret|credential|^(azure\w+|organization|headers|region|profile|projectId|apiVersion|user|store|metadata|stream|showThinking|maxRetries|timeout(Ms)?|\w*cost)$/i;

/** promptfoo's names of vendors that have an OpenAI-compatible chat server, and ours, which the price catalogue knows. */
const VENDORS = new Map([
  ...["openai", "anthropic", "azure", "google", "mistral", "groq", "deepseek", "cerebras", "cohere", "fireworks"]
    .concat("openrouter", "perplexity", "ollama", "litellm", "localai", "bedrock", "github")
    .map((name) => [name, name] as const),
  ["azureopenai", "azure"],
  ["vertex", "google"],
  ["togetherai", "together"],
  ["xai", "x-ai"],
]);

const CHAT_MODE = /^(chat|messages|responses|completion|converse):/;
const OTHER_MODE =
  /^(assistant|(foundry-)?agents?|voice|embeddings?|image|video|realtime|live|moderation|transcription|codex|chatkit|claude-(agent|code))\b/;

const CAPS = ["max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "num_predict"];
const ENDPOINT = ["apiBaseUrl", "apiHost"];
const SAMPLING = ["temperature", "top_p", "top_k"];

/** Only these are copied: any other key may hold a credential, or mean something to promptfoo alone. */
const PARAMS = {
  chat: [
    "temperature",
    "top_p",
    "frequency_penalty",
    "presence_penalty",
    "stop",
    "response_format",
    "reasoning_effort",
    "verbosity",
    "service_tier",
  ],
  responses: ["temperature", "top_p", "reasoning", "text", "service_tier"],
  messages: ["thinking", "output_config", "stop_sequences", "service_tier"],
};

/** `openai:chat:gpt-x` is the model `gpt-x` of `openai`. Undefined for scripts, URLs, agents and the like. */
export function modelNamed(id: string): Omit<PromptfooProvider["model"], "params"> | undefined {
  const [vendor = "", ...rest] = id.split(":");
  const provider = VENDORS.get(vendor);
  const model = rest.join(":").replace(CHAT_MODE, "");
  if (!provider || !model || OTHER_MODE.test(model) || model.includes("{{")) return undefined;
  return { provider, model, ...(provider === "openai" && { api: rest[0] === "responses" ? "responses" : "chat" }) };
}

function rejectsSampling({ provider, model }: PromptfooProvider["model"], config: Config): boolean {
  const effort = isFields(config.reasoning) ? config.reasoning.effort : config.reasoning_effort;
  return provider === "anthropic" || (provider === "openai" && /^(gpt-[5-9]|o\d)/.test(model) && effort !== "none");
}

function paramsOf(model: PromptfooProvider["model"], config: Config, label: string, notes: Notes): Config | undefined {
  const known = PARAMS[model.provider === "anthropic" ? "messages" : (model.api ?? "chat")];
  const rejected = rejectsSampling(model, config) ? SAMPLING.filter((name) => name in config) : [];
  for (const name of rejected) notes.add("lost", `\`${name}\`, which the vendor rejects for this model.`, label);
  if ("seed" in config) notes.add("lost", "`seed`, which would make all repeats alike. See `sendSeed`.", label);
  if (!("temperature" in config) && !rejectsSampling(model, config)) {
    notes.add(
      "lost",
      "promptfoo's default temperature, mostly 0. The vendor's applies unless `params` sets one.",
      label,
    );
  }
  const params = Object.entries(config).filter(
    ([name, value]) =>
      known.includes(name) && !rejected.includes(name) && !/\{\{|file:\/\//.test(JSON.stringify(value)),
  );
  const handled = [...params.map(([name]) => name), ...rejected, ...CAPS, ...ENDPOINT, "seed"];
  notes.addUnhandled(config, { handled, harmless: HARMLESS_SETTING }, "The provider setting", label);
  return params.length ? Object.fromEntries(params) : undefined;
}

/**
 * Whether promptfoo parses the replies before it checks them, as it does for OpenAI's `json_schema`. Graders are the
 * same for all entries, so they cannot follow providers that differ in this.
 */
export function repliesAreParsed(providers: PromptfooProvider[], notes: Notes): boolean {
  const structured = providers.filter(
    ({ model: { params } }) => fieldAt(params, "response_format.type") === "json_schema",
  );
  const parsed = providers.every((each) => structured.includes(each) && /^(openai|azure)/.test(each.model.provider));
  for (const { label } of parsed ? [] : structured) {
    notes.add("todo", "promptfoo may parse these providers' replies, and graders get text. Check each grader.", label);
  }
  return parsed && structured.length > 0;
}

/** Its forms: an id, `{ id, … }`, `{ [id]: { … } }`, or a YAML or JSON file of those. */
export async function readProviders(source: unknown, files: ConfigFiles, notes: Notes): Promise<PromptfooProvider[]> {
  const providers: PromptfooProvider[] = [];
  for (const item of await files.inline(source)) {
    const [id, nested] = (isFields(item) && !("id" in item) && Object.entries(item)[0]) || [];
    const written =
      typeof item === "string" ? { id: item } : isFields(nested) ? { label: nested.id, ...nested, id } : item;
    const options = expectShape(Options, written, files.config);
    const config = options.config ?? {};
    const model = modelNamed(options.id);
    if (!model) {
      notes.addChange(
        "Providers that are not chat models.",
        "Some providers are missing from the suite. Serve each as an OpenAI-compatible server, or import its results.",
        safeName(options.id),
      );
      continue;
    }

    const label = options.label || model.model;
    // The suite holds no URL, and the vendor's own server must not get calls that were meant for another.
    if (ENDPOINT.some((name) => name in config)) {
      Object.assign(model, { provider: `${model.provider}-gateway`, api: undefined });
      notes.add("lost", "The server's URL, which a suite never holds.", label);
    }
    if (!["openai", "anthropic"].includes(model.provider)) {
      notes.add("chosen", `\`${model.provider}\` is called as an OpenAI-compatible chat server.`, label);
    }
    noteShutdown(model.provider, model.model, notes);
    const keys = { handled: ["id", "label", "config"], harmless: /^(delay|env)$/ };
    notes.addUnhandled(options, keys, "The provider key", label);
    providers.push({
      label,
      model: { ...model, params: paramsOf(model, config, label, notes) },
      maxOutputTokens: CAPS.map((name) => config[name]).find((cap) => typeof cap === "number"),
    });
  }
  return providers;
}
