providers: [file://structured-providers.json]
prompts: ["Question {{n}}"]
tests:
  - { vars: { n: 1 }, assert: [{ type: javascript, value: output.team === 'billing' }] }
  - { vars: { n: 2 }, assert: [{ type: javascript, value: JSON.parse(output).team === 'billing' }] }
  - { vars: { n: 3 }, assert: [{ type: contains, value: '"team":"billing"' }] }
  - { vars: { n: 4 }, assert: [{ type: not-icontains-any, value: [café, "yes"] }] }
  - { vars: { n: 5 }, assert: [{ type: is-json }] }
  - { vars: { n: 6 }, assert: [{ type: equals, value: [1, a] }] }
