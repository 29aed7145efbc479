import type { z } from 'zod';
import { councilRoutes } from './council-routes.js';
import { fleetRoutes } from './fleet-routes.js';
import { pulseRoutes } from './pulse-routes.js';
import { trailsRoutes } from './trails-routes.js';
import { operationRoutes, watcherRoutes } from './work-routes.js';

/** The API. Routing, the check of roles, the OpenAPI document and the client all follow from this table. */
export const routes = {
  ...operationRoutes,
  ...watcherRoutes,
  ...councilRoutes,
  ...fleetRoutes,
  ...trailsRoutes,
  ...pulseRoutes,
};

export type Routes = typeof routes;
export type RouteName = keyof Routes;

/** What a caller gives. */
export type Input<Name extends RouteName> = z.input<Routes[Name]['input']>;
/** What a caller gets. */
export type Output<Name extends RouteName> = z.output<Routes[Name]['output']>;
