providers: [file://providers.json]
prompts: ["Question {{n}}"]
tests:
  - { vars: { n: 1 }, assert: [{ type: is-json }] }
  - { vars: { n: 2 }, assert: [{ type: not-is-json }] }
  - { vars: { n: 3 }, assert: [{ type: equals, value: { urgent: false, count: 3, team: billing } }] }
  - { vars: { n: 4 }, assert: [{ type: not-equals, value: [1, a] }] }
  - vars: { n: 5 }
    assert: [{ type: is-json, value: { type: object, required: [count], properties: { count: { type: number } } } }]
  - vars: { n: 6 }
    assert: [{ type: is-json, value: { type: array, items: [{ type: number }, { type: string }] } }]
  - vars: { n: 7 }
    assert: [{ type: is-json, value: { type: object, properties: { mail: { type: string, format: email } } } }]
