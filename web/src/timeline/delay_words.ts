import type { WorkStep } from "../data/chain";
import type { Delay, DelayPart } from "../data/piece";
import type { Structure } from "../data/structure";
import type { Region } from "../data/types";
import { h, type Child } from "../ui/dom";
import { nanoseconds } from "../ui/format";

export function regionName({ name, short }: Region): HTMLElement {
  const scopes = short.split(/(?<=::)/).flatMap((scope) => [scope, h("wbr")]);
  return h("code", { title: name }, ...scopes);
}

function placeOf(structure: Structure, { path }: DelayPart): Child[] {
  if (path < 0) {
    return ["other functions"];
  }
  const region = structure.region(path);
  return [regionName(region), region.isSampled && " (by samples)"];
}

function headline(structure: Structure, waiter: number, delay: Delay): Child[] {
  const largest = delay.parts.at(0);
  if (delay.outside > 0 && delay.unexplained > (largest?.share ?? 0)) {
    return [` spends ${nanoseconds(delay.outside)} outside all recorded regions`];
  }
  if (!largest) {
    return [" does no extra work in that time"];
  }
  const other = structure.nameOf(waiter).replace("Rank", "rank");
  const longer = `${nanoseconds(largest.extra)} longer than ${other}, since they last met`;
  return [
    ` spends ${nanoseconds(largest.spent)} in `,
    ...placeOf(structure, largest),
    delay.isCompared && h("p", {}, longer),
  ];
}

/** All that fills the delay. The shares add up to the wait. */
function shares(structure: Structure, delay: Delay): HTMLElement | false {
  const entries = [
    ...delay.parts.map((part) => ({ share: part.share, what: placeOf(structure, part) })),
    { share: delay.waitingShare, what: ["its own waiting"] },
    { share: delay.unexplained, what: ["no recorded work"] },
  ];
  const items = entries
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share)
    .map(({ share, what }) => h("li", {}, `${nanoseconds(share)} to `, ...what));
  const list = h("ul", { class: "shares" }, ...items);
  return items.length > 1 && h("div", {}, h("p", {}, "Of the wait, the analysis charges"), list);
}

function conclusion({ parts, outside, unexplained }: Delay): string {
  if (unexplained <= (parts.at(0)?.share ?? 0) && parts.length > 0) {
    return "The chain starts with this work.";
  }
  return outside > 0
    ? "The trace does not show what it does there."
    : "Extra work does not explain the wait: the two were out of step already.";
}

/** What follows the causer's name. With `leadsOn`, the chain goes on to a wait of the causer's. */
export function delayWords(structure: Structure, step: WorkStep, leadsOn: boolean): Child[] {
  const { delay, waiter } = step;
  if (!delay) {
    return [" is waited for. With Scalasca's patterns, this kind of wait is not traced further."];
  }
  if (leadsOn) {
    return [
      ` is late mostly from ${nanoseconds(delay.waiting)} of waiting`,
      shares(structure, delay),
    ];
  }
  return [
    ...headline(structure, waiter, delay),
    shares(structure, delay),
    h("p", { class: "faint" }, conclusion(delay)),
  ];
}
