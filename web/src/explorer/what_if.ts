import { unlessToldAlready, type Server } from "../data/server";
import type { Structure } from "../data/structure";
import { button, fill, h, onKeys } from "../ui/dom";
import { capitalised } from "../ui/format";

/** Under `view`: has the run replayed with the selected function changed. */
export class WhatIf {
  readonly element: HTMLElement;
  private readonly question = h("p");
  private readonly factor = h("input", {
    value: "0.5",
    inputmode: "decimal",
    "aria-label": "Factor",
  });
  private readonly controls: HTMLElement;
  private readonly answer = h("div", { "aria-live": "polite" });
  private path?: number;
  private questions = 0;

  constructor(
    private readonly server: Server,
    private readonly structure: Structure,
  ) {
    const scale = (): void => void this.ask({ factor: this.factor.value.trim().replace(",", ".") });
    onKeys(this.factor, { Enter: scale });
    this.controls = h(
      "p",
      { class: "actions" },
      button("Were balanced", () => void this.ask({})),
      h("span", {}, "or"),
      button("Took", scale),
      this.factor,
      h("span", {}, "times as long"),
    );
    this.element = h("div", { class: "what-if" }, this.question, this.controls, this.answer);
  }

  show(path: number): void {
    if (path === this.path) {
      return;
    }
    this.path = path;
    this.questions++;
    this.controls.hidden = path < 0;
    fill(this.answer, []);
    fill(
      this.question,
      path < 0
        ? [h("span", { class: "faint" }, "Select a function to see what changing it would gain.")]
        : [
            h("b", {}, "What if "),
            h("code", {}, this.structure.region(path).short),
            ", with its callees, wherever it is called:",
          ],
    );
  }

  private async ask(change: Record<string, string>): Promise<void> {
    const number = ++this.questions;
    fill(this.answer, [h("p", { class: "faint" }, "Replaying…")]);
    const parameters = { path: `${this.path ?? 0}`, ...change };
    const answer = await this.server.ask("whatif", parameters).catch(unlessToldAlready);
    if (number !== this.questions) {
      return;
    }
    if (!answer) {
      fill(this.answer, []);
    } else if ("error" in answer) {
      fill(this.answer, [h("p", { class: "failure" }, `${capitalised(answer.error)}.`)]);
    } else {
      const limits = h("p", { class: "faint" }, answer.limits);
      fill(this.answer, [h("p", {}, h("b", {}, answer.verdict)), limits]);
    }
  }
}
