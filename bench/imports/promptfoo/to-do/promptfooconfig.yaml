# Each of these differs from promptfoo once it is imported, so `init` must name it as still to do.
providers: [file://providers.json]
prompts: ["Question {{n}}"]
defaultTest:
  assert: [{ type: not-contains, value: never }]
tests:
  - { vars: { n: 1 }, threshold: 0.5, assert: [{ type: equals, value: "yes" }] }
  - { vars: { n: 2 }, options: { transform: output.trim() }, assert: [{ type: equals, value: "yes" }] }
  - { vars: { n: 3 }, options: { prefix: "First: " } }
  - { vars: { n: 4.10 } }
  - { vars: { n: { a: 5 } } }
  - {
      vars: { n: 6 },
      assert: [{ type: javascript, value: "output.includes(new Intl.NumberFormat('en').format(1000))" }],
    }
  - { vars: { n: 7 }, assert: [{ type: javascript, value: "({ pass: true })" }] }
  - { vars: { n: 8 }, assert: [{ type: equals, value: 3.0 }] }
  - { vars: { n: "{{ 'nine' | upper }}" } }
