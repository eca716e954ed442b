import { canonical } from "../../core/hash.ts";
import { isSameModel } from "../../providers/model-ids.ts";
import type { FrozenEntry } from "../../suite/snapshot.ts";
import type { Fault } from "../decision/compare.ts";
/** An entry, and the model that has answered for it. */
export interface Answering {
  entry: FrozenEntry;
  served: string | undefined;
}

const askedWith = ({ params, prompt, tools }: FrozenEntry): string => canonical([params, prompt, tools]);

function areOneModel({ entry: one, served }: Answering, other: Answering): boolean {
  const { entry: two } = other;
  if (served === undefined || served !== other.served || one.harness || two.harness) return false;
  // Two hosts of one model may well charge differently.
  if (one.provider !== two.provider && isSameModel(one.model, two.model)) return false;
  return canonical(one.price) !== canonical(two.price) && askedWith(one) === askedWith(two);
}

/** Two entries that one model answers, asked alike, differ only in a price that cannot be true of both. */
export function sameModelFault(answering: Answering[]): Fault | undefined {
  for (const [at, one] of answering.entries()) {
    const twin = answering.slice(at + 1).find((other) => areOneModel(one, other));
    if (!twin) continue;
    return {
      cause: `the entries ${one.entry.id} and ${twin.entry.id} have different prices, but one model, ${one.served}, answers for both`,
      fix: "Check their `model` and `price`, and the gateway's routing.",
    };
  }
  return undefined;
}
