import { describeCron } from "./describe.js";
import { graceMs, isTick, lastTick, nextTick, scheduledTick } from "./ticks.js";

/** A canonical cron and the zone that it is read in, as a manifest holds them. */
export interface CadenceSpec {
  cron: string;
  timezone: string;
}

export interface Firing {
  time: Date;
  /** The cover fired, but the routine was not due. */
  isSpare: boolean;
}

/** The one place that knows when a routine is due. A tick is an instant at which it is. */
export class Cadence implements CadenceSpec {
  readonly cron: string;
  readonly timezone: string;

  constructor({ cron, timezone }: CadenceSpec) {
    this.cron = cron;
    this.timezone = timezone;
  }

  /** The plain UTC cron that Tilde is given. It fires at every tick. */
  get cover(): string {
    return this.cron;
  }

  /** Whether the cover also fires at times that are not ticks. */
  get hasSpares(): boolean {
    return this.cover !== this.cron;
  }

  /** The first tick strictly after `time`. */
  next(time: Date): Date {
    return nextTick(this.cron, time);
  }

  /** The last tick at or before `time`. */
  previous(time: Date): Date {
    return lastTick(this.cron, time);
  }

  /** Whether the minute of `time` is a tick. */
  isDue(time: Date): boolean {
    return isTick(this.cron, time);
  }

  /**
   * Which firing of the cover a scheduled start stands for. One from before `since`, when this cadence took effect,
   * was made by another cron, and is for the minute in which it fired.
   */
  firingOf(firedAt: Date, since?: Date): Firing {
    const isEarlier = since !== undefined && firedAt < since;
    return { time: scheduledTick(isEarlier ? "* * * * *" : this.cron, firedAt), isSpare: false };
  }

  /** How long after its tick a run is still worth starting. */
  graceMs(tick: Date): number {
    return graceMs(this.cron, tick);
  }

  /** Such as "At 09:00, Monday through Friday (UTC)". */
  describe(): string {
    return describeCron(this.cron);
  }
}

export function cadenceOf(spec: CadenceSpec): Cadence {
  return new Cadence(spec);
}
