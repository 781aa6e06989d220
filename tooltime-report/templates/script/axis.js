// A waterfall's axis. A night away would leave no room for the work, so long absences are drawn short.

import { total } from "./sums.js";

/** @import { PageWaterfall } from "./types.js" */

/** @typedef {ReturnType<typeof axisOf>} Axis */

/** The most of the active time that one absence is drawn as. */
const LONGEST_ABSENCE = 0.05;

/** @param {PageWaterfall} waterfall */
export function axisOf({ length, gaps }) {
  const drawnMs = Math.max(1, (length - total(gaps, ([, ms]) => ms)) * LONGEST_ABSENCE);
  const squeezed = gaps.filter(([, ms]) => ms > drawnMs);

  /** @param {number} time */
  const shortened = (time) => {
    const saved = total(squeezed, ([start, ms]) => Math.min(Math.max(time - start, 0), ms) * (1 - drawnMs / ms));
    return time - saved;
  };
  const width = Math.max(1, shortened(length));

  /** From 0 at the task's start to 1 at its end. @param {number} time */
  const place = (time) => Math.min(1, shortened(time) / width);

  /** The reverse, by bisection. @param {number} wanted */
  const timeAt = (wanted) => {
    let [early, late] = [0, length];
    while (late - early > 1) {
      const middle = (early + late) / 2;
      if (place(middle) < wanted) early = middle;
      else late = middle;
    }
    return Math.round(late);
  };
  return { squeezed, place, timeAt };
}
