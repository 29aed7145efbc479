# Both agents are rule-based: they need no model, key or network, and their prices are made up.
agents:
  - id: rules-a
    skills: [coding]
    costUsd: 0.10
    command: { run: [node, agents/lead.js], review: [node, agents/review.js] }

  - id: rules-b
    skills: [coding]
    costUsd: 0.15
    command: { run: [node, agents/lead.js], review: [node, agents/review.js] }

work:
  test: npm test --silent
