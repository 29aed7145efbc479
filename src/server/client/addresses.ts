import type { RouteName, Routes } from '../api/routes.js';

/**
 * The table of routes without its schemas, so that a page does not load them. The type allows each line just
 * one spelling, which is the table's.
 */
export const addresses: { [Name in RouteName]: `${Routes[Name]['method']} ${Routes[Name]['path']}` } = {
  tasks: 'GET /tasks',
  submit: 'POST /tasks',
  ask: 'POST /questions',
  task: 'GET /tasks/{taskId}',
  trace: 'GET /tasks/{taskId}/trace',
  events: 'GET /events',
  cancel: 'POST /tasks/{taskId}/cancel',
  verify: 'GET /tasks/{taskId}/verification',
  evidence: 'GET /tasks/{taskId}/evidence',
  publicKey: 'GET /public-key',
  replay: 'POST /tasks/{taskId}/replay',
  escalations: 'GET /escalations',
  approve: 'POST /tasks/{taskId}/approve',
  reject: 'POST /tasks/{taskId}/reject',
  reassign: 'POST /tasks/{taskId}/reassign',
  reportOutcome: 'POST /tasks/{taskId}/outcome',

  me: 'GET /me',
  agents: 'GET /agents',
  reputation: 'GET /agents/{agent}/reputation',
  trend: 'GET /agents/{agent}/trend',
  card: 'GET /agents/{agent}/card',
  nodes: 'GET /nodes',

  graph: 'GET /trails/graph',
  explain: 'POST /trails/explain',
  trailsReport: 'GET /trails/report',
  runs: 'GET /trails/runs',
  hint: 'POST /trails/hint',
  record: 'POST /trails/runs',
  pin: 'POST /trails/pins',
  unpin: 'DELETE /trails/pins',
  forget: 'POST /trails/forget',

  board: 'GET /pulse/board',
  claim: 'POST /pulse/items/{id}/claim',
  renew: 'POST /pulse/items/{id}/renew',
  release: 'POST /pulse/items/{id}/release',
  done: 'POST /pulse/items/{id}/done',
  ideas: 'GET /pulse/ideas',
  postIdea: 'POST /pulse/ideas',
  acceptIdea: 'POST /pulse/ideas/{id}/accept',
  rejectIdea: 'POST /pulse/ideas/{id}/reject',
  deferIdea: 'POST /pulse/ideas/{id}/defer',
  gates: 'GET /pulse/gates',
  runGate: 'POST /pulse/gates/{phase}/run',
  signGate: 'POST /pulse/gates/{phase}/sign',
  digest: 'GET /pulse/digest',
};
