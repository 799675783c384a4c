import { unlessToldAlready } from "../data/server";

export type Action = () => Promise<void> | void;

/** Runs actions in order. One that waits for the server holds up the later ones, which build on it. */
export class Queue {
  private last?: Promise<void>;

  run(action: Action): void {
    const result = this.last ? this.last.then(action) : action();
    if (result instanceof Promise) {
      const done: Promise<void> = result.catch(unlessToldAlready).finally(() => {
        this.last = this.last === done ? undefined : this.last;
      });
      this.last = done;
    }
  }
}
