import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../src/core/errors.ts";
import { convert } from "../../../src/features/import/convert.ts";
import { Notes } from "../../../src/features/import/notes.ts";
import { scratch } from "../../support/cli.ts";
import { imported, sent, verdicts } from "./imported.ts";

const BASE = {
  providers: ["openai:gpt-5.5-2026-04-23", "anthropic:messages:claude-sonnet-5-6"],
  prompts: ["Say {{word}}"],
  defaultTest: { assert: [{ type: "not-contains", value: "sorry" }] },
  tests: [{ vars: { word: "one" } }, { vars: { word: "two" } }],
};
const config = (changes, files = {}) => imported({ "config.json": { ...BASE, ...changes }, ...files });
const questions = async (result, variant = 0) =>
  sent(await result.load(), variant).map((turns) => turns.at(-1).content);
const casesOf = async (result) => (await result.load()).cases.map((placed) => placed.whole());

test("a whole config passes plan with its values as written", async () => {
  const result = await imported({
    "config.yaml": `
description: Version notes
prompts: file://prompts/ask.txt
providers:
  - { id: "openai:chat:gpt-6-luna", label: Luna, config: { reasoning_effort: none, temperature: 0, max_tokens: 300 } }
  - anthropic:messages:claude-sonnet-5-6: { config: { max_tokens: 500, temperature: 0 } }
defaultTest:
  vars: { product: Kite }
  options: { provider: "openai:gpt-6.1-sol" }
  assert: [{ type: latency, threshold: 5000 }]
evaluateOptions: { repeat: 2, maxConcurrency: 4 }
tests:
  - vars: { version: 1.10, kind: patch }
    assert: [{ type: contains, value: 007 }, { type: llm-rubric, value: "Mentions {{version}}" }]
`,
    "prompts/ask.txt": "What is new in {{ product }} {{version}} ({{kind}})?{# keep it short #}\n",
  });
  const { settings } = await result.load();

  expect(settings).toMatchObject({ name: "version-notes", seeds: 2, concurrency: 4, maxOutputTokens: 500 });
  expect(settings.entries.map(({ id, role, params }) => [id, role, params])).toEqual([
    ["luna", "incumbent", { reasoning_effort: "none", temperature: 0 }],
    ["claude-sonnet-5-6", "challenger", {}],
  ]);
  expect(settings).toMatchObject({ judge: { model: "gpt-6.1-sol" }, graders: [{ type: "latency", maxMs: 5000 }] });
  expect(await questions(result)).toEqual(["What is new in Kite 1.10 (patch)?"]);
  expect((await casesOf(result))[0].graders).toMatchObject([
    { source: expect.stringContaining('["007"]') },
    { rubric: "Mentions {{version}}" },
  ]);
  expect(result.lost).toContain("`temperature`, which the vendor rejects for this model. (claude-sonnet-5-6)");
  expect(result.todo).toContain("{{version}}: promptfoo reads 1.10 as 1.1");
  expect(result.todo).toContain("`contains`: promptfoo reads 007 as 7");
  expect(result.lost).toContain("all entries get 500. (Luna)");
  expect(await result.plan()).toMatchObject({ code: 0 });
});

describe("prompts", () => {
  test("become variants, whether separated, globbed or chats", async () => {
    const result = await config(
      { prompts: ["file://two.txt", "file://chats/*.json"] },
      {
        "two.txt": "A {{word}}\r\n---\r\nB --- {{word}}\r\n",
        "chats/terse.json": [
          { role: "system", content: "Be terse." },
          { role: "user", content: "C {{word}}" },
        ],
      },
    );

    expect((await result.load()).settings.variants).toEqual([
      { id: "two", user: "A {{word}}" },
      { id: "two-2", user: "B --- {{word}}" },
      { id: "terse", system: "Be terse.", user: "C {{word}}" },
    ]);
  });

  test("of several turns are sent in full", async () => {
    const turns = (word) => [
      { role: "user", content: "Say zero" },
      { role: "assistant", content: "zero" },
      { role: "user", content: `Say ${word}` },
    ];
    const result = await config({ prompts: [JSON.stringify(turns("{{word}}"))] });

    expect(sent(await result.load())).toEqual([turns("one"), turns("two")]);
  });

  test("get the default prefix and suffix, and keep raw blocks", async () => {
    const defaultTest = { ...BASE.defaultTest, options: { prefix: "<", suffix: ">" } };
    const result = await config({ defaultTest, prompts: ["{% raw %}{{word}}{% endraw %} {{word}}"] });

    expect(await questions(result)).toEqual(["<{{word}} one>", "<{{word}} two>"]);
  });

  test.each(["{% if word %}Say {{word}}{% endif %}", "Say {{ word | upper }}", "{{word}} {{env.TOKEN}}"])(
    "with logic cannot be run until it is replaced: %s",
    async (prompt) => {
      const result = await config({ prompts: [prompt] });

      expect(result.lost).toContain("Nunjucks");
      await expect(result.load()).rejects.toThrow("has no value for");
    },
  );
});

describe("tests", () => {
  test("expand their lists, read their files and fill in other variables", async () => {
    const tests = [
      { vars: { word: ["a", "b"], tail: ["!", "?"] } },
      { vars: { word: "file://word.txt", tail: "{{mark}}", mark: "." } },
      { vars: { word: ["c", "d"] }, options: { disableVarExpansion: true } },
    ];
    const result = await config({ prompts: "{{word}}{{tail}}", tests }, { "word.txt": "filed\n" });

    expect(await questions(result)).toEqual(["a!", "a?", "b!", "b?", "filed.", '["c","d"]']);
  });

  test("come from tables, documents and scenarios", async () => {
    const result = await config(
      {
        tests: ["file://rows.csv", "more.yaml"],
        assertionTemplates: { polite: { type: "icontains", value: "please" } },
        scenarios: [{ config: [{ vars: { word: "x" } }, { vars: { word: "y" } }], tests: [{ vars: {} }] }],
      },
      {
        "rows.csv": "word,__expected1,__expected2,__metadata:area\n007,007,not-icontains: no,codes\n,similar: hi,,\n",
        "more.yaml": "- vars: { word: filed }\n  assert: [{ $ref: '#/assertionTemplates/polite' }]",
      },
    );
    const cases = await casesOf(result);

    expect(await questions(result)).toEqual(["Say 007", "Say ", "Say filed", "Say x", "Say y"]);
    expect(cases[0].vars).toMatchObject({ area: "codes" });
    expect(await verdicts(await result.load(), ["007", "", "Please", "", "sorry"])).toEqual([
      true,
      true,
      true,
      true,
      false,
    ]);
    expect(await verdicts(await result.load(), ["7", "", "Now", "", ""])).toEqual([false, true, false, true, true]);
    expect(result.lost).toMatch(/"similar" cannot be carried over.*\(test-2\)/);
  });

  test("may opt out of the default assertions", async () => {
    const optOut = {
      vars: { word: "b" },
      options: { disableDefaultAsserts: true },
      assert: [{ type: "equals", value: "sorry" }],
    };
    const result = await config({ tests: [{ vars: { word: "a" } }, optOut] });

    expect((await result.load()).settings.graders).toEqual([]);
    expect(await verdicts(await result.load(), ["sorry", "sorry"])).toEqual([false, true]);
  });

  test("give a default assertion each case's own variables, with their types", async () => {
    const assert = [
      { type: "contains-all", value: "{{word}}" },
      { type: "javascript", value: "output.length === context.vars.length" },
    ];
    const tests = [{ vars: { word: ["a,b", "c"], length: 2 } }];
    const suite = await (await config({ defaultTest: { assert }, tests })).load();

    expect(await verdicts(suite, ["ba", "cc"])).toEqual([true, true]);
    expect(await verdicts(suite, ["aa", "c"])).toEqual([false, false]);
  });

  test("find a file of variables beside their own file, and send a JSON file as it is", async () => {
    const files = {
      "tests/all.yaml": "- vars: ../data/one.yaml\n- vars: { word: file://data/two.json }",
      "data/one.yaml": "word: one",
      "data/two.json": '{ "n": 2 }\n',
    };
    const result = await config({ tests: "file://tests/all.yaml" }, files);

    expect(result.ready).toBe(true);
    expect(await questions(result)).toEqual(["Say one", 'Say { "n": 2 }']);
  });

  test("that multiply past the limit are refused", async () => {
    const ten = [..."0123456789"];
    const result = await config({
      tests: [{ vars: Object.fromEntries([..."abcdefghij"].map((name) => [name, ten])) }],
    });

    expect(result.stderr).toContain("more than 500000 cases");
  });
});

const withTest = (fields) => ({ tests: [{ vars: { word: "a" }, ...fields }] });
const check = { type: "contains", value: "a" };

test.each([
  [withTest({ assert: [{ ...check, weight: 3 }] }), "Weights"],
  [withTest({ assert: [{ ...check, weight: 0 }] }), "weight 0"],
  [withTest({ assert: [check], threshold: 0.5 }), "threshold on a test's"],
  [withTest({ assert: [{ type: "assert-set", threshold: 0.5, assert: [check] }] }), "threshold on a test's"],
  [withTest({ assert: [{ ...check, transform: "output.a" }] }), "it has a transform"],
  [withTest({ assert: [{ type: "python", value: "True" }] }), '"python" cannot be carried over'],
  [withTest({ options: { transform: "output.a" } }), "`transform`"],
  [withTest({ options: { prefix: "Hi" } }), "The test option `prefix`"],
  [withTest({ providerOutput: "a" }), "The test key `providerOutput`"],
  [{ extensions: ["file://hooks.js:all"] }, "The config key `extensions`"],
  [{ prompts: ["{{word}}", "file://make.py:prompt"] }, "Prompts from code"],
  [{ providers: [...BASE.providers, "python:app.py"] }, "(python:app.py)"],
  [{ providers: [...BASE.providers, "openai:assistant:asst_1"] }, "not chat models"],
  [{ providers: [{ id: "openai:gpt-6-luna", config: { tools: [] } }] }, "The provider setting `tools`"],
  [{ providers: [{ id: "openai:gpt-6-luna", config: { top_p: 1 } }] }, "`top_p`, which the vendor rejects"],
])("%j is listed as lost, on the terminal and in the suite", async (changes, note) => {
  const result = await config(changes);

  expect(result.lost).toContain(note);
  expect(
    result
      .everything()
      .split("\n")
      .some((line) => line.startsWith("#   - ") && line.includes(note)),
  ).toBe(true);
});

test.each([
  [{ providers: ["openai:gpt-3.5-turbo", "openai:gpt-6-luna"] }, "gpt-3.5-turbo is retired"],
  [{ providers: ["ollama:chat:tiny:1b", "openai:gpt-6-luna"] }, "Give tiny:1b its USD"],
  [{ providers: ["openai:gpt-6-luna"] }, "Add an entry"],
  [{ providers: ["python:app.py"] }, "Name your own models"],
  [{ defaultTest: {} }, "No grader can grade this case"],
  [{ tests: "https://sheets.invalid/d/1" }, "at a URL, which is never fetched"],
])("%j leaves the user something to do", async (changes, todo) => {
  const result = await config(changes);

  expect(result).toMatchObject({ code: 0, ready: false });
  expect(result.todo).toContain(todo);
});

test("no key is copied, and calls meant for a gateway do not go to the vendor", async () => {
  const result = await config({
    env: { OPENAI_API_KEY: "SECRET" },
    providers: [
      {
        id: "openai:gpt-6-luna",
        config: { apiKey: "SECRET", apiBaseUrl: "https://SECRET.invalid", headers: { a: "SECRET" } },
      },
      "https://user:SECRET@api.invalid/SECRET?key=SECRET",
      "exec:./ask --key SECRET",
    ],
    tests: ["https://sheets.invalid/SECRET"],
  });

  expect(result.everything()).not.toMatch(/secret/i);
  expect(result.everything()).toContain("provider: openai-gateway");
});

test("none of the user's code is run", async () => {
  const mark = join(scratch(), "ran");
  const code = `require("node:fs").writeFileSync(${JSON.stringify(mark)}, "")`;
  const result = await config(
    {
      prompts: ["{{word}}", "file://code.cjs"],
      providers: [...BASE.providers, "file://code.cjs"],
      tests: ["file://code.cjs", { vars: { word: "file://code.cjs" }, assert: [{ type: "javascript", value: code }] }],
    },
    { "code.cjs": code },
  );

  expect(result.todo).toContain("made by code");
  expect(existsSync(mark)).toBe(false);
});

test("a label cannot break out of a comment", async () => {
  const label = "x\nseeds: 9\rseeds: 9\u2028seeds: 9\u001b[2J";
  const result = await config({ providers: [{ id: "openai:gpt-6-luna", label, delay: 1 }, ...BASE.providers] });

  expect((await result.load()).settings.seeds).toBe(3);
});

test("a config with any part mangled converts, or is refused with a message", async () => {
  const places = [
    ...["prompts", "providers", "tests", "defaultTest", "scenarios", "evaluateOptions"].flatMap((key) => [
      (value) => ({ [key]: value }),
      (value) => ({ [key]: [value] }),
    ]),
    ...["vars", "assert", "options", "metadata", "description"].map((key) => (value) => withTest({ [key]: value })),
    (value) => withTest({ vars: { word: value } }),
    (value) => withTest({ assert: [{ type: "llm-rubric", value: "ok", provider: value }] }),
    (value) => ({ providers: [{ id: "openai:gpt-6-luna", config: value }] }),
  ];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 2 }), async (place, value) => {
      const root = scratch({ "config.json": { ...BASE, ...place(value) } });
      const outcome = await convert([join(root, "config.json")], root, new Notes()).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(InputError);
      else expect(outcome.suite.entries.length).toBeGreaterThan(0);
    }),
    { seed: 7, numRuns: 400 },
  );
});

describe("nothing is called ready that was weakened", () => {
  const [openai, anthropic] = ["openai:gpt-6-luna", "anthropic:messages:claude-sonnet-5-6"];
  const defaultTest = { assert: [{ type: "llm-rubric", value: "Polite" }] };

  test("a judge comes from a vendor with no entry, or is left to the user", async () => {
    const one = await config({ providers: [anthropic, "anthropic:claude-opus-5-6"], defaultTest });
    expect(one.ready).toBe(true);
    expect((await one.load()).settings.judge.provider).toBe("openai");

    const both = await config({ providers: [openai, anthropic], defaultTest });
    expect(both).toMatchObject({ ready: false, todo: expect.stringContaining("`judge` is required") });
  });

  test("a test that lost an assertion is left to do", async () => {
    const tests = [{ vars: { word: "one" }, assert: [{ type: "is-json" }, { type: "similar", value: "1" }] }];

    expect(await config({ tests })).toMatchObject({
      ready: false,
      todo: expect.stringMatching(/lost an assertion.*test-1/),
    });
  });

  const structured = (id) => ({ id, config: { response_format: { type: "json_schema", json_schema: { name: "a" } } } });

  test("code gets the parsed reply if every provider has a JSON schema", async () => {
    const providers = [openai, "openai:gpt-5.5-2026-04-23"].map(structured);
    const result = await config({ providers, ...withTest({ assert: [{ type: "javascript", value: "output.ok" }] }) });

    expect(result.ready).toBe(true);
    expect(await verdicts(await result.load(), ['{"ok": true}'])).toEqual([true]);
  });

  test.each([
    [withTest({ assert: [check], threshold: 0.5 }), "passed on their score"],
    [withTest({ assert: [{ type: "assert-set", threshold: 0, assert: [check] }] }), "passed on their score"],
    [withTest({ assertScoringFunction: "file://score.js" }), "`assertScoringFunction`"],
    [withTest({ providerOutput: "a" }), "`providerOutput`"],
    [withTest({ options: { suffix: "!" } }), "`suffix`"],
    [withTest({ options: { rubricPrompt: "Judge" } }), "`rubricPrompt`"],
    [withTest({ assert: [{ type: "javascript", value: "({ pass: true })" }] }), "lacks `score` or `reason`"],
    [withTest({ assert: [{ type: "javascript", value: "Intl.Collator()" }] }), "lost an assertion"],
    [withTest({ assert: [{ type: "llm-rubric", value: "Kind", threshold: 0.8 }] }), "gives no score"],
    [withTest({ vars: { word: { a: 1 } } }), "sent as JSON"],
    [withTest({ vars: { word: "{{ 'a' | upper }}" } }), "Nunjucks as written"],
    [withTest({ vars: { word: "file://scan.tiff" } }), "code or media"],
    [withTest({ vars: { Word: "a" } }), "no variable has that very name"],
    [{ prompts: "{{description}}", ...withTest({ description: "A test" }) }, "no variable has that very name"],
    [{ prompts: "{{word}}", ...withTest({ vars: { word: '[{"role": "user", "content": "a"}]' } }) }, "a conversation"],
    [{ prompts: ["{{word}}", "file://make.py:prompt"] }, "prompts are missing"],
    [{ prompts: [{ raw: "{{word}}", config: { tools: [] } }] }, "The prompt key `config`"],
    [{ extensions: ["file://hooks.js:all"] }, "`extensions`"],
    [{ providers: ["python:app.py", openai, anthropic] }, "providers are missing"],
    [{ providers: [{ id: openai, transform: "output.a" }, anthropic] }, "`transform`"],
    [{ providers: [{ id: openai, config: { tools: [] } }, anthropic] }, "`tools`"],
    [{ providers: [{ id: openai, config: { response_format: "file://a.json" } }, anthropic] }, "`response_format`"],
    [{ providers: [structured(openai), anthropic] }, "may parse these providers' replies"],
  ])("%j is still to do", async (changes, todo) => {
    expect(await config(changes)).toMatchObject({ ready: false, todo: expect.stringContaining(todo) });
  });

  test.each([
    withTest({
      assert: [
        { ...check, weight: 3 },
        { type: "similar", weight: 0 },
      ],
    }),
    { env: { A: "b" }, evaluateOptions: { delay: 5 } },
    { providers: [{ id: openai, delay: 1, config: { apiKeyEnvar: "KEY", organization: "org" } }, anthropic] },
  ])("%j changes no question and no verdict", async (changes) => {
    expect(await config(changes)).toMatchObject({ ready: true });
  });

  test("a provider with no cap is not held to another's", async () => {
    const result = await config({ providers: [{ id: openai, config: { max_tokens: 200 } }, anthropic] });

    expect((await result.load()).settings.maxOutputTokens).toBe(4096);
    expect(result.chosen).toContain("those that had none get 4096. (claude-sonnet-5-6)");
    expect(result.lost).toContain("Lower token caps");
  });
});
