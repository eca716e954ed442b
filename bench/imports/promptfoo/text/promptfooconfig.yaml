providers: [file://providers.json]
prompts: ["Question {{n}}"]
tests:
  - { vars: { n: 1 }, assert: [{ type: equals, value: "yes" }] }
  - { vars: { n: 2 }, assert: [{ type: not-equals, value: "yes" }] }
  - { vars: { n: 3 }, assert: [{ type: equals, value: 3 }] }
  - { vars: { n: 4 }, assert: [{ type: equals, value: "" }] }
  - { vars: { n: 5 }, assert: [{ type: contains, value: "don't" }] }
  - { vars: { n: 6 }, assert: [{ type: not-contains, value: "—" }] }
  - { vars: { n: 7 }, assert: [{ type: not-contains, value: "\n" }] }
  - { vars: { n: 8 }, assert: [{ type: not-contains, value: " " }] }
  - { vars: { n: 9 }, assert: [{ type: contains, value: New York }] }
  - { vars: { n: 10 }, assert: [{ type: icontains, value: CAFÉ }] }
  - { vars: { n: 11 }, assert: [{ type: contains, value: 'C:\maps/a.b' }] }
  - { vars: { n: 12 }, assert: [{ type: contains-any, value: '"1,000", (approx.), **' }] }
  - { vars: { n: 13 }, assert: [{ type: icontains-all, value: [red, think] }] }
  - { vars: { n: 14 }, assert: [{ type: not-contains-all, value: [red, blue] }] }
  - { vars: { n: 15 }, assert: [{ type: not-icontains-any, value: [oslo, 3] }] }
  - { vars: { n: 16 }, assert: [{ type: starts-with, value: "yes" }] }
  - { vars: { n: 17 }, assert: [{ type: not-starts-with, value: "{" }] }
  - { vars: { n: 18 }, assert: [{ type: regex, value: '^\w+$' }] }
  - { vars: { n: 19 }, assert: [{ type: not-regex, value: '\d' }] }
  - { vars: { n: 20 }, assert: [{ type: contains, value: e, weight: 3 }, { type: equals, value: never, weight: 0 }] }
  - vars: { n: 21 }
    assert: [{ type: assert-set, assert: [{ type: icontains, value: "yes" }, { type: not-contains, value: "*" }] }]
