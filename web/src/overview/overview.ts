import type { Context } from "../context";
import type { Overview, RunFacts } from "../data/types";
import type { View } from "../state";
import { h, type Child } from "../ui/dom";
import { counted, seconds } from "../ui/format";
import { Card } from "./card";
import { efficiencies } from "./efficiencies";
import { patternCard } from "./patterns";
import { standstillSection } from "./standstill";
import { stepChart } from "./steps";
import { timeBar } from "./time_bar";

function alert(title: string, messages: string[], kind: string): Child {
  const items = messages.map((message) => h("li", {}, message));
  return (
    messages.length > 0 &&
    h("section", { class: `alert ${kind}` }, h("h2", {}, title), h("ul", {}, ...items))
  );
}

function alerts({ problems, standstill, notes }: Overview): Child[] {
  const messages = (isHang: boolean): string[] =>
    problems.filter((problem) => problem.isHang === isHang).map(({ message }) => message);
  return [
    alert("The run did not finish", messages(true), "hang"),
    standstillSection(standstill),
    alert("Some data is missing or doubtful", messages(false), "problem"),
    alert("Notes on this run", notes, "note"),
  ];
}

function extentOf(run: RunFacts): string | false {
  if (run.isDifference) {
    return "a difference of two runs, in which a gain is positive";
  }
  if (run.windowStart >= 0) {
    return `a window of ${seconds(run.seconds)}, from ${seconds(run.windowStart)} on`;
  }
  return run.seconds > 0 && seconds(run.seconds);
}

function facts(run: RunFacts): string {
  return [
    counted(run.ranks, "rank"),
    run.threads > run.ranks && counted(run.threads, "thread"),
    run.devices > 0 && counted(run.devices, "device"),
    run.hosts > 1 && counted(run.hosts, "host"),
    extentOf(run),
    run.events > 0 && counted(run.events, "event"),
  ]
    .filter((fact) => fact !== false)
    .join(" · ");
}

export function makeOverview(context: Context): View {
  const { overview } = context.report;
  const cards = overview.findings.map((finding) => new Card(context, finding));
  const steps = stepChart(context);
  const summary = h(
    "section",
    { class: "summary" },
    timeBar(context),
    efficiencies(overview),
    steps?.element,
  );
  const column = h(
    "div",
    { class: "column" },
    ...alerts(overview),
    h("h1", {}, facts(overview.run)),
    overview.run.allTime > 0 && summary,
    !overview.hasFindings && h("p", { class: "verdict" }, overview.verdict),
    ...cards.map((card) => card.element),
    ...overview.patterns.map((pattern) => patternCard(context, pattern)),
  );
  return {
    element: h("div", { class: "view overview" }, column),
    show: (state) => {
      steps?.draw();
      cards.forEach((card) => card.show(state));
    },
  };
}
