import { memo } from "../base/memo.js";
import { floorTo, formatTime, MINUTE_MS } from "../base/time.js";
import { type Cover, findCover } from "./cover.js";
import { describeCron } from "./describe.js";
import { isPlain, parseCron } from "./parse.js";
import { Timeline } from "./timeline.js";
import { zoneOf } from "./zone.js";

/** A canonical cron and the zone that it is read in, as a manifest holds them. */
export interface CadenceSpec {
  cron: string;
  timezone: string;
}

export interface Firing {
  time: Date;
  /** The cover fired, but the routine was not due. */
  isSpare: boolean;
  /** A spare that starts late may be Tilde's catch-up for this tick. It runs for it, unless another firing has. */
  catchesUp?: Date;
}

/** What a zone's clocks show, such as "Monday", "2027-01-04" and "09:00". */
export interface LocalTime {
  weekday: string;
  date: string;
  time: string;
}

/** Tilde may record a start a few seconds ahead of its firing. */
const CLOCK_SKEW_MS = 5000;
const MIN_GRACE_MS = 5 * MINUTE_MS;
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** The one place that knows when a routine is due. A tick is an instant at which it is. */
export class Cadence implements CadenceSpec {
  readonly cron: string;
  readonly timezone: string;
  readonly #timeline: Timeline;
  /** Tilde can run the cron as it stands. */
  readonly #isOwnCover: boolean;
  #found: Cover | undefined;
  #words: string | undefined;

  /** Throws a `RoutineError` for a cron that is not valid, or a zone that this Node does not know. */
  constructor({ cron, timezone }: CadenceSpec) {
    this.cron = cron;
    this.timezone = timezone;
    this.#timeline = new Timeline(parseCron(cron), zoneOf(timezone));
    this.#isOwnCover = timezone === "UTC" && isPlain(this.#timeline.cron);
  }

  get #cover(): Cover {
    this.#found ??= findCover(this.#timeline);
    return this.#found;
  }

  /** The plain UTC cron that Tilde is given, in canonical form. It fires at every tick. */
  get cover(): string {
    return this.#isOwnCover ? this.#timeline.cron.canonical : this.#cover.cron;
  }

  /** Whether the cover also fires at times that are not ticks. */
  get hasSpares(): boolean {
    return this.sparesPerMonth > 0;
  }

  /** A mean, rounded for people: 22, 4.3 or 0.083. */
  get runsPerMonth(): number {
    return rounded(this.#cover.ticksPerMonth);
  }

  /** Rounded as `runsPerMonth` is, and 0 only if there are none. */
  get sparesPerMonth(): number {
    return this.#isOwnCover ? 0 : rounded(this.#cover.sparesPerMonth);
  }

  /** The first tick strictly after `time`. */
  next(time: Date): Date {
    return new Date(this.#timeline.nearest(minuteOf(time) + MINUTE_MS, 1));
  }

  /** The last tick at or before `time`. */
  previous(time: Date): Date {
    return new Date(this.isDue(time) ? minuteOf(time) : this.#timeline.nearest(minuteOf(time), -1));
  }

  /** The first `count` ticks strictly after `time`. */
  ticksAfter(time: Date, count: number): Date[] {
    const ticks: Date[] = [];
    while (ticks.length < count) ticks.push(this.next(ticks.at(-1) ?? time));
    return ticks;
  }

  /** Every tick from `from` up to but not including `to`. For many ticks, it is far faster than `next`. */
  ticksBetween(from: Date, to: Date): Date[] {
    return this.#timeline.between(from.getTime(), to.getTime()).map((tick) => new Date(tick));
  }

  /** Whether the minute of `time` is a tick. */
  isDue(time: Date): boolean {
    return this.#timeline.between(minuteOf(time), minuteOf(time) + MINUTE_MS).length > 0;
  }

  /**
   * Which firing of the cover a scheduled start stands for. One from up to `since`, when this cadence took effect,
   * was made by another cron, and is for the minute in which it fired.
   */
  firingOf(firedAt: Date, since?: Date): Firing {
    const minute = new Date(floorTo(firedAt.getTime() + CLOCK_SKEW_MS, MINUTE_MS));
    if ((since !== undefined && firedAt <= since) || this.isDue(minute)) return { time: minute, isSpare: false };
    const time = cadenceOf({ cron: this.cover, timezone: "UTC" }).previous(minute);
    if (this.isDue(time)) return { time, isSpare: false };
    const tick = time < minute ? this.previous(time) : undefined;
    const isInTime = tick && !(since && tick <= since) && firedAt.getTime() - tick.getTime() <= this.graceMs(tick);
    return { time, isSpare: true, ...(isInTime && { catchesUp: tick }) };
  }

  /** How long after its tick a run is still worth starting: five minutes, or half the gap to the next tick if longer. */
  graceMs(tick: Date): number {
    return Math.max(MIN_GRACE_MS, (this.next(tick).getTime() - tick.getTime()) / 2);
  }

  /** Such as "At 09:00, Monday through Friday (America/New_York)". */
  describe(): string {
    this.#words ??= describeCron(this.cron, this.timezone);
    return this.#words;
  }

  local(time: Date): LocalTime {
    const wall = new Date(time.getTime() + this.#timeline.zone.offsetAt(time.getTime()));
    const text = wall.toISOString();
    return { weekday: WEEKDAYS[wall.getUTCDay()] as string, date: text.slice(0, 10), time: text.slice(11, 16) };
  }

  /** Such as "Mon 2027-01-04 09:00 America/New_York (14:00 UTC)". UTC has its weekday too if that differs. */
  format(instant: Date | string): string {
    const { weekday, date, time } = this.local(new Date(instant));
    const [utcWeekday, utcDate, utcTime] = formatTime(instant).split(" ");
    const local = `${weekday.slice(0, 3)} ${date} ${time} ${this.timezone}`;
    if (utcDate !== date) return `${local} (${utcWeekday} ${utcTime} UTC)`;
    return utcTime === time ? local : `${local} (${utcTime} UTC)`;
  }
}

function minuteOf(time: Date): number {
  // A search from no time at all would never end.
  if (Number.isNaN(time.getTime())) throw new RangeError("Invalid time value");
  return floorTo(time.getTime(), MINUTE_MS);
}

function rounded(mean: number): number {
  return mean >= 10 ? Math.round(mean) : Number(mean.toPrecision(2));
}

const cadences = memo<string, Cadence>(4096);

/** Routines with the same cron and zone share one `Cadence`, and so the work of finding its cover. */
export function cadenceOf(spec: CadenceSpec): Cadence {
  return cadences(`${spec.timezone}\n${spec.cron}`, () => new Cadence(spec));
}
