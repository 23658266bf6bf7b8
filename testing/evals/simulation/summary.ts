import type { Run } from './play-run';

export interface ScenarioResult {
  name: string;
  /** Fewer than were asked for, if the spending limit came first. */
  runs: number;
  passes: number;
  /** The chance that k runs in a row all pass, for k from 1 to `repeat`. A run that was not made counts as failed. */
  passK: number[];
  usd: number;
  /** Whether a judge had a say. Its passes are model-labelled. */
  isModelLabelled: boolean;
}

export interface Failure extends Omit<Run, 'isStandIn'> {
  scenario: string;
  /** Which of its runs, from 1. */
  run: number;
}

export interface SimulationReport {
  /** Every run was made, and passed. */
  passed: boolean;
  /** The mean over the scenarios. */
  passK: number[];
  /** Of the agent, the customer and the judge together. */
  usd: number;
  reachedLimit: boolean;
  /** A fake played Claude in some run, which then says nothing about Claude or the prompt. */
  usedStandIn: boolean;
  scenarios: ScenarioResult[];
  failures: Failure[];
}

/** Of all the ways to draw k of the runs, the share in which every one has passed. */
export function passK(passes: number, runs: number): number[] {
  let chance = 1;
  return Array.from({ length: runs }, (_, drawn) => (chance *= Math.max(0, passes - drawn) / (runs - drawn)));
}

export function meanPassK(scenarios: ScenarioResult[], repeat: number): number[] {
  return Array.from(
    { length: repeat },
    (_, k) => scenarios.reduce((sum, one) => sum + (one.passK[k] ?? 0), 0) / scenarios.length,
  );
}
