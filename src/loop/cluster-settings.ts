import { z } from 'zod';

export const clusterSettingsSchema = z.strictObject({});
