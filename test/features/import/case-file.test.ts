import { describe, expect, test } from "vitest";
import { load, mistakes, RECORDED } from "../../suite/suites.ts";
import { imported, sent, verdicts } from "./imported.ts";

const rows = (...list) => imported({ "rows.jsonl": list });
const question = async (result) =>
  sent(await result.load())[0]
    .map(({ content }) => content)
    .join("\n");

test.each([
  ["2/3/2031", "12/3/2031"],
  ["8.25 m/s", "78.25 m/s"],
  ["Paris", "Not Paris"],
  ["Austria", "Austria-Hungary"],
  ["valid", "invalid"],
  ["1,2", "12"],
])("where %j is expected, it passes and %j fails", async (answer, wrong) => {
  const suite = await (await rows({ question: "A?", answer }, { question: "B?", answer })).load();

  expect(await verdicts(suite, [answer, wrong])).toEqual([true, false]);
});

describe("the whole question is sent", () => {
  test.each([
    [{ context: "Ada is 36.", question: "How old?", answer: "36" }, /Ada is 36\..*How old\?/s],
    [{ instruction: "Double it.", input: "21", expected: "42" }, /Double it\..*21/s],
    [{ input: "Ada is 36.", question: "How old?", expected: "36" }, /Ada is 36\..*How old\?/s],
    [{ system_prompt: "Answer in Dutch.", prompt: "Red?", answer: "rood" }, /^Answer in Dutch\.\nRed\?$/],
    [{ question: "Fish?", A: "otter", B: "perch", answer: "B" }, /Fish\?.*A\) otter\nB\) perch/s],
    [{ question: "Fish?", options: ["otter", "perch"], answer: "perch" }, /Fish\?.*otter.*perch.*the text/s],
    [{ question: "Fish?", options: { A: "otter", B: "perch" }, answer: "B" }, /Fish\?.*otter.*perch.*the label/s],
    [{ question: "Fish?", options: ["(A)otter", "(B)perch"], label: "B" }, /Fish\?.*otter.*perch.*the label/s],
    [{ question: "Fish? A. otter B. perch", answer: "B" }, /only the letter/],
    [{ question: "Fish?", choices: ["otter", "perch"], target: "B" }, /Fish\?\n\nA\) otter\nB\) perch/],
    [{ input: "Fish? (A) otter (B) perch", target: "(B)" }, /in the form \(X\)/],
  ])("for %j", async (row, text) => {
    const result = await rows(row);

    expect(result.ready).toBe(true);
    expect(await question(result)).toMatch(text);
  });

  test("with the labels, where a text is to be sorted", async () => {
    const result = await imported({ "rows.csv": "text,category\nI paid twice.,billing\nIt is late.,shipping\n" });

    expect(result.ready).toBe(true);
    expect(await question(result)).toContain("one of these:\nbilling\nshipping");
  });

  test("and no remark, answer or logged reply with it", async () => {
    const row = { question: "Red planet?", answer: "Venus", ground_truth: "Mars", notes: "Mars", ticket_id: "7" };
    const result = await rows(row);

    expect(result.ready).toBe(true);
    expect(await question(result)).not.toMatch(/Mars|Venus|7/);
    expect((await result.load()).cases[0].whole().expected).toBe("Mars");
  });
});

test.each([
  [{ question: "Fish?", choices: ["otter", "perch"], answer: 1 }, "may count from 0 or from 1"],
  [{ question: "1 + 1?", choices: ["2", "1"], answer: 1 }, "may count from 0 or from 1"],
  [{ question: "Fish?", choices: ["otter", "perch"], answer: "B" }, "not the choices as the model sees them"],
  [{ question: "Which?", sol1: "Cut it.", sol2: "Fold it.", label: 0 }, 'not sent: "sol1", "sol2"'],
  [{ subject: "Refund", message: "See above.", label: "billing" }, 'not sent: "subject"'],
  [{ question: "What is shown?", image: "cat.png", answer: "cat" }, 'not sent: "image"'],
  [{ input: "scans/invoice-7.pdf", expected: "42" }, "names files"],
  [{ text: "A dull film.", label: 0 }, "Nothing tells the model what to do"],
  [{ question: "Grass?", answers: { text: ["green"], answer_start: [4] } }, "are objects"],
  [{ question: "Grass?", answers: [{ text: "green" }] }, "are objects"],
  [{ question: "Grass?", answer: { value: "green", aliases: ["verdant"] } }, "are objects"],
  [{ question: "Grass?", answer: "['green', 'verdant']" }, "look like several"],
  [{ question: "Grass?", answers: "green|verdant" }, "look like several"],
  [{ question: "Why?", __expected: "llm-rubric(0.8): Is kind" }, "gives no score"],
  [{ question: "Primes under 4?", answer: [2, 3] }, "Any one item"],
  [{ question: { stem: "Fish?", choices: [{ label: "A", text: "perch" }] }, answerKey: "A" }, "is an object"],
  [{ question: "Which is a fish?", answer: "B" }, "do not say what they stand for"],
  [{ notes: "Ada is 36.", question: "According to the notes, how old?", answer: "36" }, "speak of `notes`"],
])("%j is not ready", async (row, todo) => {
  expect(await rows(row)).toMatchObject({ ready: false, todo: expect.stringContaining(todo) });
});

describe("the grader and its request fit the answers", () => {
  const answered = (answers, asked = "Q") =>
    rows(...answers.map((answer, at) => ({ question: `${asked} ${at}?`, answer })));

  test.each([
    [["3.1", "3.10"], false, "3.1", "3.10"],
    [["CO", "Co"], false, "CO", "Co"],
    [["fooBar", "barBaz"], true, "fooBar", "foobar"],
    [["5%", "12.5%"], true, "Answer: 5.0 %", "Answer: 15%"],
    [["1.2505E+03", "−2"], true, "1250.5", "1.2505"],
    [["$1,200", "$1200"], true, "1200 dollars", "$120"],
    [["Oslo", "McMurdo", "Rome"], true, "oslo", "Bergen"],
  ])("for %j, ready is %s, %j passes and %j fails", async (answers, ready, right, wrong) => {
    const result = await answered(answers);
    const suite = await result.load();

    expect(result.ready).toBe(ready);
    expect(
      (
        await verdicts(
          suite,
          answers.map(() => right),
        )
      )[0],
    ).toBe(true);
    expect(
      (
        await verdicts(
          suite,
          answers.map(() => wrong),
        )
      )[0],
    ).toBe(false);
  });

  test.each([
    [["Oslo.", "Rome."], "end it with a full stop"],
    [["Oslo", "Rome"], "with no full stop"],
    [["0.33", "2"], "round it to 2 decimal places"],
    [["5%", "6%"], "as a percentage"],
  ])("for %j, the model is told: %s", async (answers, request) => {
    expect(await question(await answered(answers))).toContain(request);
  });

  test.each([
    [["0.1", "0.30000000000000004"], "`tolerance`"],
    [["3.9", "3.10"], "may be versions"],
    [["1.250", "2.500"], "If it groups thousands"],
    [["Oslo.", "Rome"], "Only some answers end in a full stop"],
    [["1 250,5", "2,5", "-2"], "can be written in several ways"],
    [["5 kg", "3/4"], "can be written in several ways"],
  ])("%j is not ready", async (answers, todo) => {
    expect(await answered(answers)).toMatchObject({ ready: false, todo: expect.stringContaining(todo) });
  });
});

test.each([
  { question: "Days of leave?", answer: "20", reference: "Handbook p. 3" },
  { prompt: "Stance?", target: "Climate", label: "favor" },
  { question: "Red planet?", ground_truth: "Mars", gold: "Venus" },
])("two columns that differ in %j leave the truth to be named", async (row) => {
  const result = await rows(row);

  expect(result).toMatchObject({ ready: false, todo: expect.stringContaining("and they differ") });
  expect(await result.plan()).toMatchObject({ code: 2 });
});

test("two columns that agree are no rivals", async () => {
  expect((await rows({ question: "Red planet?", answer: "Mars", reference: "Mars" })).ready).toBe(true);
});

test("one stray answer among numbers is named", async () => {
  const result = await imported({ "rows.csv": "question,answer\nA?,1\nB?,#N/A\nC?,2.5\n" });

  expect(result).toMatchObject({ ready: false, todo: expect.stringContaining('"#N/A" is not') });
});

test("an assertion finds its variable in a header of another letter case", async () => {
  const suite = await (
    await imported({ "rows.csv": "Question,City,__expected\nWhere?,Oslo,contains: {{city}}\n" })
  ).load();

  expect(await verdicts(suite, ["In Oslo"])).toEqual([true]);
});

test("an instruction outside the rows is still to do", async () => {
  const file = { task_prefix: "Reverse the word.", examples: [{ input: "ab", target: "ba" }] };

  expect((await imported({ "task.json": file })).todo).toContain("`task_prefix` stands outside the rows");
});

const turns = [
  { role: "user", content: "Red planet?" },
  { role: "assistant", content: "Venus" },
];

test.each([
  ...["output", "Response", "completion", "model_answer", "prediction"].map((name) => ({
    input: "Red?",
    [name]: "Venus",
  })),
  { question: "Red planet?", answer: "Venus", model: "m" },
  { question: "Red planet?", answer: "Venus", timestamp: "2031-02-03" },
  { question: "Red planet?", answer: "Venus", label: "wrong" },
  { question: "Red planet?", response: "Venus", label: "wrong" },
  { messages: turns, latency_ms: 80 },
])("what a model may have said in %j grades nothing", async (row) => {
  const result = await rows(row);

  expect(result).toMatchObject({ ready: false, todo: expect.stringContaining("reward agreement") });
  expect(await result.plan()).toMatchObject({ code: 2 });
});

test.each([
  [{ messages: turns, label: false }, "`label` rejects the last turn"],
  [{ messages: [turns[0], { ...turns[1], weight: 0 }] }, "`weight` rejects the last turn"],
  [{ messages: turns, answer: "Mars" }, "and they differ"],
])("the last turn of %j grades nothing", async (row, todo) => {
  const result = await rows(row);

  expect(result).toMatchObject({ ready: false, todo: expect.stringContaining(todo) });
  expect(await result.plan()).toMatchObject({ code: 2 });
});

test("a last turn that is marked as good is the truth", async () => {
  expect((await rows({ messages: [turns[0], { ...turns[1], weight: 1 }], label: true })).ready).toBe(true);
});

describe("a file in place of text", () => {
  test.each([
    [{ input: "file://invoice.pdf" }, undefined, "`input`"],
    [{ input: [{ role: "user", content: "file://notes/my claim.txt" }] }, undefined, "`input`"],
    [{ scan: "data:image/png;base64,AAAA" }, { user: "Read {{scan}}" }, "`scan`"],
    [{ vars: { input: "file://a.pdf" } }, { user: "Read {{input}}" }, "`input`"],
  ])("is a mistake in %j", async (fields, prompt, name) => {
    const found = await mistakes({ settings: { prompt }, cases: [{ ...fields, expected: "a" }] });

    expect(found).toEqual([expect.stringContaining(`${name} stands for a file`)]);
  });

  test("is no mistake where it is talked about, or never sent", async () => {
    const talk = [{ input: "Is file://a.pdf a URL?", expected: "yes", origin: "file://a.pdf" }];
    const recorded = {
      settings: { entries: [RECORDED] },
      cases: [{ id: "a", input: "file://a.pdf", expected: "a" }],
      files: { "old.jsonl": [{ id: "a", output: "a" }] },
    };

    await expect(load({ cases: talk })).resolves.toBeDefined();
    await expect(load(recorded)).resolves.toBeDefined();
  });
});
