import { InputError } from "../../core/errors.ts";
import { list } from "../../text/format.ts";
import type { Credentials } from "../client.ts";
import { PROVIDERS, providerHint, providerNamed } from "../lookup.ts";
import type { Provider, ReadVariable } from "../provider.ts";
import type { HttpRequest } from "./transport.ts";

/** Where one provider is, and all that may be sent to it to say who calls. */
export interface Endpoint {
  baseURL: string;
  keys: string[];
  /** The user's own. They come before the provider's. */
  headers: Record<string, string>;
  authorise(request: HttpRequest): ReturnType<Provider["authorise"]>;
  proxy: { uri: string; except: string } | undefined;
}

const isWebUrl = (url: string): boolean => /^https?:\/\//i.test(url) && URL.canParse(url);

function customHeaders(variable: string, lines = ""): Record<string, string> {
  const pairs = lines
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const [, name, value] = /^([\w-]+) *: *([ -~]*)$/.exec(line.trim()) ?? [];
      if (!name) throw new InputError(`${variable} must hold one \`Name: value\` a line.`);
      return [name.toLowerCase(), value];
    });
  return Object.fromEntries(pairs);
}

function proxyFor(baseURL: string, credentials: Credentials): Endpoint["proxy"] {
  const read = (name: string): string => credentials[name.toLowerCase()] || credentials[name] || "";
  const { protocol, hostname } = new URL(baseURL);
  const variable = protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const uri = read(variable);
  // A proxy's loopback is not ours.
  if (!uri || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) return undefined;
  if (!isWebUrl(uri)) throw new InputError(`${variable} must be a URL that starts with http:// or https://.`);
  return { uri, except: read("NO_PROXY") };
}

const prefixOf = (provider: string): string => provider.toUpperCase().replaceAll("-", "_");

/** The variables without which a provider cannot be called. */
export function variablesFor(name: string): string[] {
  const { baseUrl, keys } = providerNamed(name);
  return (baseUrl ? keys : ["BASE_URL", ...keys]).map((suffix) => `${prefixOf(name)}_${suffix}`);
}

/** Messages name variables and never show their values. */
export function endpointOf(name: string, credentials: Credentials): Endpoint {
  const missing = variablesFor(name).filter((variable) => !credentials[variable]?.trim());
  if (missing.length > 0) {
    const advice = PROVIDERS.has(name)
      ? ""
      : ` Any provider but ${list([...PROVIDERS.keys()])} is an OpenAI-compatible server; if it takes no key, any text will do.`;
    throw new InputError(`Set ${list(missing)} to call the provider "${name}".${providerHint(name)}${advice}`);
  }
  const [provider, prefix] = [providerNamed(name), prefixOf(name)];
  const read: ReadVariable = (suffix) => credentials[`${prefix}_${suffix}`]?.trim() || undefined;
  const baseURL = read("BASE_URL") ?? provider.baseUrl ?? "";
  if (!isWebUrl(baseURL))
    throw new InputError(`${prefix}_BASE_URL must be a URL that starts with http:// or https://.`);
  const keys = provider.keys.map((suffix) => {
    const key = read(suffix) ?? "";
    if (/^[ -~]+$/.test(key)) return key;
    throw new InputError(`${prefix}_${suffix} holds a line break or another character that no key has. Copy it again.`);
  });
  return {
    baseURL,
    keys,
    headers: customHeaders(`${prefix}_CUSTOM_HEADERS`, read("CUSTOM_HEADERS")),
    authorise: (request) => provider.authorise(read, request),
    proxy: proxyFor(baseURL, credentials),
  };
}
