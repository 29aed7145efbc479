import { trailStoreContract } from './trail-store.contract.js';
import { memoryTrailStore } from './trail-store.js';

trailStoreContract(memoryTrailStore);
