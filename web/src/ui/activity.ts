import type { Server } from "../data/server";
import { button, h } from "./dom";

/** In the header: whether the server is being waited for, or has failed. */
export class Activity {
  readonly element: HTMLElement;
  private readonly loading = h("span", { class: "loading" }, "Loading…");
  private readonly failure = h("span", { class: "failure" });
  private readonly retry: HTMLElement;

  constructor(onRetry: () => void) {
    this.retry = button("Try again", onRetry);
    this.loading.hidden = this.retry.hidden = true;
    const attributes = { class: "activity", role: "status" };
    this.element = h("span", attributes, this.loading, this.failure, this.retry);
  }

  show({ pending, failure }: Server): void {
    this.loading.hidden = pending === 0;
    this.failure.textContent = this.failure.title = failure;
    this.retry.hidden = failure === "" || pending > 0;
  }
}
