import { expect, test } from "vitest";
import { secretsOf } from "../../src/providers/http/secrets.ts";

function echoed(key, reply, { headers = {}, sent = "{}" } = {}) {
  const secrets = secretsOf({ keys: [key], headers });
  const parsed = JSON.parse(secrets.hideInReply(typeof reply === "string" ? reply : JSON.stringify(reply), sent));
  secrets.hideInRemarks(parsed);
  return parsed;
}

const KEY = "ab/cd+EF12/ghij3456=";

test.each([
  ["as it is", KEY],
  ["with its slashes escaped", KEY.replaceAll("/", "\\/")],
  ["in JSON within JSON", KEY.replaceAll("/", "\\\\\\/")],
  ["with Unicode escapes", KEY.replace("+", "\\u002B").replace("=", "\\u003d")],
  ["in a URL", encodeURIComponent(KEY)],
])("a key is hidden %s", (_, spelling) => {
  expect(echoed(KEY, `{"content":"got ${spelling}."}`)).toEqual({ content: "got [redacted]." });
});

test("a short key and a header's value are hidden, but not inside a longer word", () => {
  const headers = { "x-tenant": "acme-7f3a", "proxy-authorization": "Basic dXNlcjpwYXNz" };
  expect(echoed("sk-1234", { content: "sk-1234\nacme-7f3a dXNlcjpwYXNz, task-12345" }, { headers })).toEqual({
    content: "[redacted]\n[redacted] [redacted], task-12345",
  });
});

test.each(["test", "none", "x", "1234", "EMPTY", "placeholder", "content", "not needed"])(
  "the dummy key %j leaves an answer whole, and is hidden where it stands as a key",
  (key) => {
    const reply = { created: 1234, model: key, choices: [{ content: key }, { content: `The key word is ${key}.` }] };
    expect(echoed(key, reply)).toEqual(reply);
    expect(echoed(key, { content: `Bearer ${key}`, seen: { "X-Api-Key": key } })).toEqual({
      content: "Bearer [redacted]",
      seen: { "X-Api-Key": "[redacted]" },
    });
  },
);

test("an ordinary word is hidden in a gateway's remarks, and under its header's name", () => {
  const reply = { content: "In production.", debug: ["production", "hunter"], seen: "X-Env: production" };
  expect(echoed("hunter", reply, { headers: { "x-env": "production" } })).toEqual({
    content: "In production.",
    debug: ["[redacted]", "[redacted]"],
    seen: "X-Env: [redacted]",
  });
});

test("a header that repeats the model's name does not hide which model answered", () => {
  const model = "gpt-5.5-2026-04-23";
  expect(echoed(KEY, { model }, { headers: { "x-model": model }, sent: JSON.stringify({ model }) })).toEqual({ model });
});

test("a number stays a number", () => {
  expect(echoed("123456789012", { id: 123456789012, text: "123456789012" })).toEqual({
    id: 123456789012,
    text: "[redacted]",
  });
});

test("a message hides even a short, ordinary key, as a whole word", () => {
  const { hideInMessage } = secretsOf({ keys: ["test"], headers: {} });
  expect(hideInMessage("The latest key, test, is wrong.")).toBe("The latest key, [redacted], is wrong.");
});

test("each cookie's value is hidden by itself", () => {
  const headers = { Cookie: "sid=9f8e7d6c5b4a; lang=en" };
  expect(echoed(KEY, { content: "9f8e7d6c5b4a en" }, { headers })).toEqual({ content: "[redacted] en" });
});
