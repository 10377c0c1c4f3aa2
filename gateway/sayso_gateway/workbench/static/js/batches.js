// Which candidates are before the analyst. Nothing here touches the network or the page.
//
// A batch never changes once it is shown. New rankings only replace the reserve behind it.

export const BATCH_SIZE = 10;

export class Batches {
  #batches = [[]];
  #place = 0;
  #reserve = [];
  #judgedElsewhere = new Set();
  #steps = [];
  /** The index of the row that the next key judges. */
  cursor = 0;

  /** Candidates, each with a `verdict` of "accept", "reject" or "skip" once it has one. */
  get rows() {
    return this.#batches[this.#place];
  }

  get open() {
    return this.rows.filter((row) => !row.verdict);
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  /** How many of the server's candidates may be ones that were shown but have no label. */
  get passedOver() {
    return this.#batches.flat().filter((row) => !row.verdict || row.verdict === "skip").length;
  }

  exclude(families) {
    for (const family of families) this.#judgedElsewhere.add(family);
  }

  restock(candidates) {
    this.#reserve = candidates;
    if (!this.open.length) this.#advance();
  }

  /** Give up the rows that have no verdict, so that the next ranking is shown at once. */
  dropOpen() {
    this.#batches = this.#batches.map((rows) => rows.filter((row) => row.verdict));
  }

  /** Give rows a verdict. `undo` returns the `receipt`. */
  judge(rows, verdict, receipt) {
    this.#steps.push({ place: this.#place, rows, before: rows.map((row) => row.verdict), receipt });
    for (const row of rows) row.verdict = verdict;
    const next = this.open.find((row) => this.rows.indexOf(row) > this.cursor) ?? this.open[0];
    if (next) this.cursor = this.rows.indexOf(next);
    else this.#advance();
  }

  undo() {
    const { place, rows, before, receipt } = this.#steps.pop();
    rows.forEach((row, index) => (row.verdict = before[index]));
    this.#place = place;
    this.cursor = this.rows.indexOf(rows[0]);
    return receipt;
  }

  move(step) {
    this.cursor = Math.max(0, Math.min(this.cursor + step, this.rows.length - 1));
  }

  /** To the first batch with an open row, which an undo may have left behind, or else a new one. */
  #advance() {
    this.#place = this.#batches.findIndex((rows) => rows.some((row) => !row.verdict));
    if (this.#place < 0) {
      const shown = new Set(this.#batches.flat().map((row) => row.family));
      const fresh = this.#reserve.filter(({ family }) => !shown.has(family) && !this.#judgedElsewhere.has(family));
      if (!this.#batches.at(-1).length) this.#batches.pop();
      this.#place = this.#batches.push(fresh.slice(0, BATCH_SIZE).map((each) => ({ ...each }))) - 1;
    }
    this.cursor = Math.max(0, this.rows.indexOf(this.open[0]));
  }
}
