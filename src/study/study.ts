import { FormicaryError } from '../base/errors.js';
import {
  type Arm,
  type Axis,
  ablatedArms,
  LIVE_AXES,
  mainArm,
  publishedArm,
  type StudySettings,
} from './arms.js';
import { grouped } from './bootstrap.js';
import type { Endpoint } from './live/agent.js';
import { runLive } from './live/live.js';
import { replay } from './replay/replay.js';
import type { ArmResult } from './results.js';
import { schedule } from './workloads/schedule.js';
import { hashOf, type Workload } from './workloads/workload.js';

const NO_HINTS = 'no hints';

export interface Plan {
  /** Its seed also orders the tasks and draws the resamples. */
  settings: StudySettings;
  axes: readonly Axis[];
  /** Only the first so many. */
  tasks?: number | undefined;
  /** Without one, the workload is replayed. */
  endpoint?: Endpoint | undefined;
  onProgress(text: string): void;
}

/** It holds no time and no path, so the same inputs give the same bytes. */
export interface StudyReport {
  evidence: 'replay' | 'live';
  workload: {
    sha256: string;
    synthetic: boolean;
    capabilities: number;
    historyRuns: number;
    tasks: number;
    groups: number;
  };
  model?: { name: string; usdPerMillionTokens: Endpoint['usdPerMillionTokens'] };
  seed: number;
  settings: StudySettings;
  arms: ArmResult[];
}

export async function runStudy(workload: Workload, plan: Plan): Promise<StudyReport> {
  const { settings, endpoint, onProgress } = plan;
  const { seed } = settings;
  const { catalogue, runs } = workload;

  const { history, tasks: allTasks } = schedule(runs, seed);
  const tasks = allTasks.slice(0, plan.tasks);
  if (tasks.length === 0) {
    throw new FormicaryError(
      'no_runs',
      'There are no runs to study.',
      'Name a workload folder, or use --synthetic 20.',
    );
  }

  const trial = {
    catalogue,
    history,
    tasks,
    seed,
    onProgress,
    arms: endpoint ? liveArms(plan) : replayArms(plan),
  };
  return {
    evidence: endpoint ? 'live' : 'replay',
    workload: {
      sha256: hashOf(workload),
      synthetic: runs.some(({ synthetic }) => synthetic),
      capabilities: catalogue.length,
      historyRuns: history.flatMap(({ attempts }) => attempts).length,
      tasks: tasks.length,
      groups: grouped(tasks).length,
    },
    model: endpoint && { name: endpoint.model.name, usdPerMillionTokens: endpoint.usdPerMillionTokens },
    seed,
    settings,
    arms: await (endpoint ? runLive(trial, endpoint) : replay(trial)),
  };
}

function liveArms({ settings, axes }: Plan): Arm[] {
  return [
    { name: NO_HINTS, settings, isSilent: true },
    { ...mainArm(settings), against: NO_HINTS },
    ...ablatedArms(axes, settings),
  ];
}

function replayArms({ settings, axes }: Plan): Arm[] {
  const liveAxis = axes.find((axis) => LIVE_AXES.includes(axis));
  if (liveAxis) {
    throw new FormicaryError(
      'invalid_input',
      `The axis ${liveAxis} needs a model.`,
      'Add --live, or drop that axis.',
    );
  }

  const arms = [mainArm(settings), publishedArm(settings), ...ablatedArms(axes, settings)];
  return [...new Map(arms.map((arm) => [arm.name, arm])).values()];
}
