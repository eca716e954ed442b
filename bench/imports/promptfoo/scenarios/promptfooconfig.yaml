providers: [file://providers.json]
prompts: ["{{verb}} {{city}}"]
assertionTemplates:
  names: { type: icontains, value: "{{city}}" }
defaultTest:
  assert: [{ type: not-contains, value: second }]
scenarios:
  - config:
      - vars: { city: Oslo, most: 12 }
      - vars: { city: York, most: 8 }
        assert: [{ type: starts-with, value: New }]
    tests:
      - { vars: { verb: Name }, assert: [{ $ref: "#/assertionTemplates/names" }] }
      - { vars: { verb: Shorten }, assert: [{ type: javascript, value: output.length === context.vars.most }] }
