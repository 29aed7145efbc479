policy:
  quorum:
    # The reviewers check different samples, so one objection is enough.
    default: unanimous
    # What is meant for the public waits for a person.
    overrides: { publication: human_in_the_loop }
  # It splits a task that comes without subtasks, as one typed into the Observatory does.
  planner: reporter
  timeoutsMs: { bid: 30000, negotiate: 30000, execute: 300000, review: 60000 }

trails:
  # By default a tenth of the hints are kept back, to measure whether they help.
  hints: { withhold: 0 }

server:
  logLevel: warn
  drainSeconds: 0

# start.js adds the four rule-based agents, with their ports, to this list.
agents:
  # To let a model compete for the report, remove the comment signs and set ANTHROPIC_API_KEY.
  # - id: writer
  #   skills: [summary]
  #   model: { api: anthropic, name: claude-sonnet-5-5 }
