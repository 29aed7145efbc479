policy:
  quorum:
    # The reviewers check different samples, so one objection is enough.
    default: unanimous
  timeoutsMs: { bid: 30000, negotiate: 30000, execute: 300000, review: 60000 }

trails:
  # By default a tenth of the hints are kept back, to measure whether they help.
  hints: { withhold: 0 }

# start.js adds the four rule-based agents, with their ports, to this list.
agents:
  # To let a model compete for the report, remove the comment signs and set ANTHROPIC_API_KEY.
  # - id: writer
  #   skills: [summary]
  #   model: { api: anthropic, name: claude-sonnet-4-5 }
