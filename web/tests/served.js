import assert from "node:assert/strict";
import { get } from "node:http";
import { test } from "node:test";
import {
  analyze,
  expectText,
  hostile,
  pageTest,
  press,
  tree,
  viewOf,
  waitscope,
} from "./support.js";

const crowd = await viewOf("crowd");
const { port, search: token } = new URL(crowd);

function statusOf(path, headers = {}) {
  return new Promise((resolve, reject) => {
    const options = { host: "127.0.0.1", port, path, headers, agent: false };
    get(options, (response) => resolve(response.resume().statusCode)).on("error", reject);
  });
}

pageTest("view leads from a finding to its cause", async (page) => {
  await page.goto(crowd);
  await press(page, "Show in the timeline");
  await press(page, "Why?");
  await expectText(page.locator(".steps .work"), /^Rank 150 spends 100 µs in checkpoint/);
});

pageTest("view has single calls where the file has blocks", async (page) => {
  await page.goto(`${crowd}#view=timeline&from=2500000&to=2520000`);
  const plot = page.locator('[role="application"][aria-busy="false"]');
  await plot.hover({ position: { x: 110, y: 8 } });
  await expectText(page.getByRole("tooltip"), /^(even|odd): 1.00 µs ← main$/);
  await expectText(page.locator(".toolbar .status"), /^$/);
});

test("view answers only with the token, and under a local name", async () => {
  assert.equal(await statusOf(`/${token}`), 200);
  assert.equal(await statusOf(`/${token}`, { host: "localhost:9999" }), 200);
  assert.equal(await statusOf("/"), 403);
  assert.equal(await statusOf(`/${token.slice(0, -1)}`), 403);
  assert.equal(await statusOf("/window?from=0&to=9&resolution=1&rows=0"), 403);
  for (const host of [`localhost.example:${port}`, `localhost:${port}@example.invalid`, "[::1]x"]) {
    assert.equal(await statusOf(`/${token}`, { host }), 403);
  }
  assert.equal(await statusOf(`/traces.otf2${token}`), 404);
});

test("view refuses what is no window", async () => {
  const ask = (query) => statusOf(`/window${token}&resolution=1&${query}`);
  assert.equal(await ask("from=0&to=9&rows=0,199"), 200);
  for (const query of ["from=9&to=0&rows=0", "from=0&to=9&rows=200", "from=x&to=9&rows=0"]) {
    assert.equal(await ask(query), 400);
  }
});

test("view says that a port is taken", () => {
  assert.throws(() => waitscope("view", "chain", "--port", port), /cannot listen on port/);
});

pageTest("view goes on to waits that are out of sight", async (page) => {
  await page.goto(`${crowd}#view=timeline&from=0&to=1000&location=3`);
  await page.locator('[role="application"][aria-busy="false"]').press("n");
  await expectText(page.locator(".steps .wait"), /^Rank 3 waits 100 µs for rank 150/);
});

pageTest("view does not take a block for its main region", async (page) => {
  await page.goto(await viewOf("blend"));
  await press(page, "Show in the timeline");
  await press(page, "Why?");
  await expectText(page.locator(".steps .work"), /^Rank 0 spends 400 ms in once/);
});

pageTest("view replays a change of the selected function, as whatif does", async (page) => {
  await page.goto(`${await viewOf("steps")}#view=explorer`);
  await tree(page, "Call paths").getByText("assemble").click();
  const verdictOf = (...change) =>
    waitscope("whatif", "steps", ...change)
      .toString()
      .split("\n")[0];
  const answer = page.locator(".what-if [aria-live]");
  await press(page, "Were balanced");
  assert.equal(await answer.locator("b").innerText(), verdictOf("--balance", "assemble"));
  await page.getByRole("textbox", { name: "Factor" }).fill("2");
  await press(page, "Took");
  await expectText(answer, /a loss of 6.2 s/);
  assert.equal(await answer.locator("b").innerText(), verdictOf("--scale", "assemble=2"));
  await page.getByRole("textbox", { name: "Factor" }).fill("half");
  await press(page, "Took");
  await expectText(answer, /^The factor must be a number/);
});

async function runSql(page, sql) {
  await page.getByRole("textbox", { name: "SQL" }).fill(sql);
  await press(page, "Run");
}

pageTest("view runs SQL, keeps its text as text, and tells of mistakes", async (page) => {
  await page.goto(await viewOf("chain"));
  await press(page, "SQL");
  await press(page, "Run");
  await expectText(page.locator(".rows"), /^function seconds MPI_Recv 88 /);
  assert.ok((await page.locator(".rows").innerText()).includes(hostile));
  await expectText(page.locator(".schema"), /locations.*waits/);
  await runSql(page, 'select sum(bytes) + 1 as "a&b", null, char(8238) from messages');
  await expectText(page.locator("tbody"), /^4105 NULL \ufffd$/);
  await runSql(page, "select 9007199254740993, -1e999");
  await expectText(page.locator("tbody"), /^9007199254740993 -Inf$/);
  await runSql(page, "select secnds from waits");
  await expectText(page.getByRole("alert"), /line 1: no such column: secnds; did you mean seconds/);
  await runSql(page, "drop table waits");
  await expectText(page.getByRole("alert"), /can only read/);
});

pageTest("a query without an end gives its first rows, or can be stopped", async (page) => {
  const endless = "with recursive n(i) as (select 1 union all select i + 1 from n)";
  const status = page.locator(".sql").getByRole("status");
  await page.goto(`${await viewOf("chain")}#view=sql`);
  await runSql(page, `${endless} select i from n`);
  await expectText(status, /^The first 1,000 rows/);
  await runSql(page, `${endless} select count(*) from n`);
  await expectText(page.locator(".activity"), /Loading/);
  await press(page, "Stop");
  await expectText(status, /^Stopped/);
  await expectText(page.locator(".activity"), /^$/);
});

pageTest("a query keeps its rows after Back, and ends with its page", async (page) => {
  await page.goto(await viewOf("chain"));
  await press(page, "SQL");
  await runSql(page, "select 42");
  await expectText(page.locator("tbody"), /^42$/);
  await page.evaluate(() => history.back());
  await press(page, "SQL");
  assert.equal(await page.getByRole("textbox", { name: "SQL" }).inputValue(), "select 42");

  await runSql(
    page,
    "with recursive n(i) as (select 1 union all select 1 from n) select max(i) from n",
  );
  await expectText(page.locator(".activity"), /Loading/);
  await page.evaluate(() => dispatchEvent(new Event("pagehide")));
  await expectText(page.locator(".activity"), /^$/);
});

pageTest("a file offers neither SQL nor a replay", async (page) => {
  await page.goto(`${analyze("chain").url}#view=explorer&path=0`);
  await tree(page, "Call paths").waitFor();
  assert.equal(await page.locator('.what-if, nav :text("SQL")').count(), 0);
});
