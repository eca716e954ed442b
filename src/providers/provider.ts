import type { Price } from "../core/model.ts";
import type { RequestBody, VendorAccount } from "./client.ts";
import type { SdkOptions } from "./http/sdk.ts";
import type { HttpRequest } from "./http/transport.ts";
import type { InputEstimate } from "./pricing/tokens.ts";
import type { WireFormat } from "./wire/format.ts";

/** Whether an id always names the same model. */
export type Pin = "pinned" | "alias" | "unknown";

/** Reads one of the provider's variables by the end of its name: `API_KEY` is `MY_BOX_API_KEY` for `my-box`. */
export type ReadVariable = (suffix: string) => string | undefined;

type HeaderValues = Record<string, string | undefined>;

/** All that is particular to one vendor. To add one, write it in `vendors/` and export it from `registry.ts`. */
export interface Provider {
  /** The wire formats that it speaks, by their `api` names. The first is the default. */
  apis: Record<string, WireFormat>;
  /** Absent where the user must give one. */
  baseUrl?: string;
  /** The variables that must be set. Their values are hidden in all that a server says. */
  keys: string[];
  /** The headers that say who calls. It is asked for each request, so it may sign that or renew a token. */
  authorise(read: ReadVariable, request: HttpRequest): HeaderValues | Promise<HeaderValues>;
  estimateInput(body: RequestBody): InputEstimate;
  /** It serves only models of its own making, whose ids match this wherever else they are hosted. */
  ownModels?: RegExp;
  /** For an id that has neither a date nor `latest`. */
  pinOf?(model: string): Pin;
  /** Standard list prices of models that are newer than the catalogue, which wins once it has them. */
  recentPrices?: Map<string, Price>;
  /** Its listings and batches. The vendor's SDK does these, and is loaded only when one is wanted. */
  openAccount?(options: SdkOptions): Promise<VendorAccount>;
  /** Whether that account takes batches. */
  batches?: boolean;
}

export const bearer = (read: ReadVariable): HeaderValues => ({ authorization: `Bearer ${read("API_KEY")}` });
