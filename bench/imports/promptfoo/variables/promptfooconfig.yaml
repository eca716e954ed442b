providers: [file://providers.json]
prompts: ["{{ ask }} in {{place.city}}{{tail}}{# unsent #} {% raw %}{{braces}}{% endraw %}"]
defaultTest:
  vars: { place: { city: Oslo }, words: "red, blue" }
  options: { prefix: "Please: ", suffix: " Thanks." }
  assert: [{ type: contains-all, value: "{{words}}" }]
tests:
  - vars: { ask: Colours, tail: "!" }
  - vars: { ask: [One, Two], words: [Oslo, "e,s"] }
  - vars: { ask: "{{outer}}", outer: "very {{inner}}", inner: "deep\n", words: '"1,000",km' }
  - vars: { ask: 12, tail: true, words: "yes" }
    assert: [{ type: equals, value: "{{words}}" }]
  - vars: { ask: "Keep {{unknown}}", tail: null, words: [team, billing] }
    options: { disableVarExpansion: true }
  - vars: { ask: Opt out, pattern: "^[Yy]" }
    options: { disableDefaultAsserts: true }
    assert: [{ type: regex, value: "{{pattern}}es" }]
