providers: [file://providers.json]
prompts: ["Question {{n}}"]
defaultTest:
  vars: { count: 3, urgent: false, nothing: null, sizes: [1, 3], word: "yes" }
tests:
  - { vars: { n: 1 }, assert: [{ type: javascript, value: JSON.parse(output).count === context.vars.count }] }
  - { vars: { n: 2 }, assert: [{ type: javascript, value: JSON.parse(output).urgent === context.vars.urgent }] }
  - { vars: { n: 3 }, assert: [{ type: javascript, value: context.vars.sizes.includes(output.length) }] }
  - { vars: { n: 4 }, assert: [{ type: javascript, value: output.length > context.vars.count + 1 }] }
  - { vars: { n: 5 }, assert: [{ type: javascript, value: output.length / 10, threshold: 0.4 }] }
  - { vars: { n: 6 }, assert: [{ type: not-javascript, value: Number(output) }] }
  - { vars: { n: 7 }, assert: [{ type: not-javascript, value: JSON.parse(output).urgent }] }
  - { vars: { n: 8 }, assert: [{ type: javascript, value: "const parts = output.split(';'); parts[0].length < 4;" }] }
  - { vars: { n: 9 }, assert: [{ type: javascript, value: "output.includes('{{word}}')" }] }
  - { vars: { n: 10 }, assert: [{ type: javascript, value: output.match(/yes/) }] }
  - { vars: { n: 11 }, assert: [{ type: javascript, value: Promise.resolve(output.length < 5) }] }
  - { vars: { n: 12 }, assert: [{ type: javascript, value: output.length < context.config.most, config: { most: 6 } }] }
  - vars: { n: 13 }
    assert:
      - type: javascript
        value: |
          const { vars } = context;
          const pass = vars.nothing === null && vars.id === undefined && output.trim() === vars.word;
          return { pass, score: 0.2, reason: "Compared." };
        threshold: 0.9
