import type { Context } from "../context";
import { unlessToldAlready } from "../data/server";
import type { SqlTable, TableSchema } from "../data/types";
import type { State, View } from "../state";
import { button, fill, h, notice, type Child } from "../ui/dom";
import { capitalised, counted } from "../ui/format";

const example = `select function, sum(value) as seconds
from profile join callpaths on callpaths.id = callpath
where metric = 'time' group by function order by seconds desc limit 10`;

function cell(value: string | number | null): HTMLElement {
  if (typeof value === "number") {
    const text = Number.isInteger(value) ? `${value}` : `${Number(value.toPrecision(9))}`;
    return h("td", { class: "number" }, text);
  }
  return value === null ? h("td", { class: "faint" }, "NULL") : h("td", {}, value);
}

function table({ columns, rows }: SqlTable): HTMLElement {
  const isNumber = (column: number): boolean => rows.some((row) => typeof row[column] === "number");
  const names = columns.map((name, column) =>
    h("th", isNumber(column) ? { class: "number" } : {}, name),
  );
  const lines = rows.map((row) => h("tr", {}, ...row.map(cell)));
  return h("table", {}, h("thead", {}, h("tr", {}, ...names)), h("tbody", {}, ...lines));
}

// The manual's words have Markdown in them.
function plain(markdown: string): string {
  return markdown.replace(/\[(.*?)\]\(.*?\)/g, "$1").replaceAll("`", "");
}

function describe({ name, meaning, columns }: TableSchema): HTMLElement {
  const items = columns.flatMap(([column, words]) => [
    h("dt", {}, h("code", {}, column)),
    h("dd", {}, plain(words)),
  ]);
  const summary = h("summary", {}, h("code", {}, name));
  return h("details", {}, summary, h("p", {}, plain(meaning)), h("dl", {}, ...items));
}

/** The tables of `waitscope query`. The URL keeps the last query, and never runs it. */
class SqlView implements View {
  readonly element: HTMLElement;
  private readonly text = h("textarea", { rows: "7", spellcheck: "false", "aria-label": "SQL" });
  private readonly stop = button("Stop", () => void this.run(""));
  private readonly status = h("span", { class: "faint", role: "status" });
  private readonly rows = h("div", { class: "body rows" });
  private readonly schema = h("div", { class: "body" });
  private shownSql?: string;
  private schemaAttempt = -1;
  private queries = 0;

  constructor(private readonly context: Context) {
    const run = (): void => {
      this.shownSql = this.text.value;
      context.store.update({ sql: this.text.value });
      void this.run(this.text.value);
    };
    this.text.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        run();
      }
    });
    window.addEventListener("pagehide", () => {
      if (!this.stop.disabled) {
        context.report.server.tell("sql", { text: "" });
      }
    });
    this.stop.disabled = true;
    const start = button("Run", run, { class: "primary", title: "Ctrl+Enter" });
    const toolbar = h("div", { class: "toolbar" }, start, this.stop, this.status);
    const head = h("div", { class: "head" }, h("h2", {}, "Tables"));
    this.element = h(
      "div",
      { class: "view sql" },
      h("section", { class: "pane" }, this.text, toolbar, this.rows),
      h("section", { class: "pane schema" }, head, this.schema),
    );
  }

  show({ sql }: State): void {
    if (sql !== this.shownSql) {
      this.showText(sql);
    }
    const { server } = this.context.report;
    if (this.schemaAttempt !== server.attempt) {
      this.schemaAttempt = server.attempt;
      server
        .ask("schema")
        .then((tables) => fill(this.schema, tables.map(describe)), unlessToldAlready);
    }
  }

  // Going back to before the first query keeps it. Another text must not stand above its rows.
  private showText(sql: string): void {
    if (sql !== "" || this.shownSql === undefined) {
      const text = sql === "" ? example : sql;
      if (text !== this.text.value) {
        this.tell("", []);
      }
      this.text.value = text;
    }
    this.shownSql = sql;
  }

  // The server ends a query when the next one comes, so an empty one stops it.
  private async run(text: string): Promise<void> {
    const number = ++this.queries;
    this.stop.disabled = text === "";
    this.status.textContent = "Running…";
    const answer = await this.context.report.server.ask("sql", { text }).catch(unlessToldAlready);
    if (number !== this.queries) {
      return;
    }
    this.stop.disabled = true;
    if (!answer || text === "") {
      this.tell(answer ? "Stopped." : "", []);
    } else if ("error" in answer) {
      this.tell("", [h("p", { class: "failure", role: "alert" }, capitalised(answer.error))]);
    } else {
      const rows = counted(
        answer.tables.reduce((sum, each) => sum + each.rows.length, 0),
        "row",
      );
      this.tell(
        answer.hasMore ? `The first ${rows}. waitscope query gives all.` : rows,
        answer.tables.map(table),
      );
    }
  }

  private tell(status: string, rows: Child[]): void {
    this.status.textContent = status;
    fill(this.rows, rows);
  }
}

export function makeSql(context: Context): View {
  return context.report.overview.isServed
    ? new SqlView(context)
    : { element: notice("SQL needs waitscope view, or waitscope query."), show: () => undefined };
}
