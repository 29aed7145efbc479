import { z } from 'zod';

export const workSettingsSchema = z.strictObject({});
