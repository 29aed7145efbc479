/** A small shared context, as files. */
export const BACKLOG = {
  '_devprocess/context/10_backlog.md': `# Backlog

| ID | Title | Status | Priority | Outcome | Depends on |
| --- | --- | --- | --- | --- | --- |
| EPIC-001 | Read contracts | Planned | P1 | | |
| FEATURE-001-001 | Upload a contract as a PDF | Done | P1 | OUT-1 | |
| FEATURE-001-002 | Split a contract into clauses | Planned | P1 | OUT-1 | |
| FEATURE-001-003 | Flag clauses with unlimited liability | Planned | P1 | OUT-1 | FEATURE-001-002 |
| FEATURE-002-001 | Remind the owner before a contract renews | Planned | P2 | OUT-2 | |
| FEATURE-002-002 | Export renewal dates to a calendar | Planned | P3 | OUT-2 | |
| FEATURE-002-003 | Read notice periods from scans | Blocked | P2 | OUT-2 | |
| BUG-001 | Page numbers are read as clause numbers | Planned | P1 | | |
`,
  '_devprocess/context/roadmap.md': `# Roadmap

## Now

- OUT-1: A buyer knows the risky clauses of a contract within a minute
- OUT-2: No contract renews by surprise
`,
  '_devprocess/analysis/BA-contracts.md': `# Business analysis

## Users

Buyers who sign supplier contracts with no lawyer at hand.

## Problem

They find the risky clauses only after signing.

## Goals

- 90% of risky clauses are flagged before signing, by June

## Exclusions

- Electronic signatures

## Risks

- A missed clause is taken for a safe one
`,
};
