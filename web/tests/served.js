import assert from "node:assert/strict";
import { get } from "node:http";
import { after, test } from "node:test";
import { serve } from "./browser.js";
import { expectText, folder, pageTest, press, program, waitscope } from "./support.js";

const server = await serve(program, `${folder}/crowd`);
const blend = await serve(program, `${folder}/blend`);
after(() => server.stop());
after(() => blend.stop());
const { port, search: token } = new URL(server.url);

function statusOf(path, headers = {}) {
  return new Promise((resolve, reject) => {
    const options = { host: "127.0.0.1", port, path, headers, agent: false };
    get(options, (response) => resolve(response.resume().statusCode)).on("error", reject);
  });
}

pageTest("view leads from a finding to its cause", async (page) => {
  await page.goto(server.url);
  await press(page, "Show in the timeline");
  await press(page, "Why?");
  await expectText(page.locator(".steps .work"), /^Rank 150 spends 100 µs in checkpoint/);
});

pageTest("view has single calls where the file has blocks", async (page) => {
  await page.goto(`${server.url}#view=timeline&from=2500000&to=2520000`);
  const plot = page.locator('[role="application"][aria-busy="false"]');
  await plot.hover({ position: { x: 110, y: 8 } });
  await expectText(page.getByRole("tooltip"), /^(even|odd): 1.00 µs ← main$/);
  await expectText(page.locator(".status"), /^$/);
});

test("view answers only with the token, and under a local name", async () => {
  assert.equal(await statusOf(`/${token}`), 200);
  assert.equal(await statusOf(`/${token}`, { host: "localhost:9999" }), 200);
  assert.equal(await statusOf("/"), 403);
  assert.equal(await statusOf(`/${token.slice(0, -1)}`), 403);
  assert.equal(await statusOf("/window?from=0&to=9&resolution=1&rows=0"), 403);
  assert.equal(await statusOf(`/${token}`, { host: `localhost.example:${port}` }), 403);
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
  await page.goto(`${server.url}#view=timeline&from=0&to=1000&location=3`);
  await page.locator('[role="application"][aria-busy="false"]').press("n");
  await expectText(page.locator(".steps .wait"), /^Rank 3 waits 100 µs for rank 150/);
});

pageTest("view does not take a block for its main region", async (page) => {
  await page.goto(blend.url);
  await press(page, "Show in the timeline");
  await press(page, "Why?");
  await expectText(page.locator(".steps .work"), /^Rank 0 spends 400 ms in once/);
});
