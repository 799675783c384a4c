import assert from "node:assert/strict";
import {
  analyze,
  expectInUrl,
  expectText,
  pageTest,
  plot,
  pointIn,
  press,
  type,
} from "./support.js";

pageTest("a finding leads to the timeline, and from there to its cause", async (page) => {
  const { url, json } = analyze("chain");
  await page.goto(url);
  await press(page, "Show in the timeline");
  await expectText(page.locator(".steps"), /^Rank 1 waits 40.0 s for rank 0 in MPI_Recv ← main/);
  await press(page, "Why?");
  const work = /Rank 0 spends 48.0 s in <\/script><img .* 40.0 s longer than rank 1/;
  await expectText(page.locator(".steps .work"), work);
  await expectInUrl(page, "path", (path) => assert.equal(+path, json.findings[0].cause.callpath));
  await page.reload();
  await expectText(page.locator(".steps .work"), work);
  await press(page, "Explorer");
  await expectText(page.getByRole("treeitem", { selected: true }), /<img .* 48.0 s Rank 0/);
});

pageTest("a click on a wait starts a chain through other waits", async (page) => {
  await page.goto(`${analyze("chain").url}#view=timeline`);
  const row = await page.getByRole("button", { name: "Rank 2" }).boundingBox();
  const canvas = await plot(page).boundingBox();
  await page.mouse.move(canvas.x + canvas.width / 2, row.y + row.height / 2);
  await expectText(page.getByRole("tooltip"), /Late sender: 46.0 s MPI_Recv: 47.0 s ← main/);
  await page.mouse.down();
  await page.mouse.up();
  await press(page, "Why?");
  await expectText(page.locator(".steps"), /Rank 2 waits 46.0 s for rank 1.*Rank 1 waits 40.0 s/);
  await press(page, "Why?");
  await expectText(page.locator(".steps .work"), /^Rank 0 spends/);
  assert.ok(await page.getByRole("button", { name: "Why?" }).isDisabled());
});

pageTest("the keyboard does the same", async (page) => {
  await page.goto(`${analyze("chain").url}#view=timeline`);
  for (const key of ["ArrowDown", "ArrowDown", "Enter", "n", "y"]) {
    await plot(page).press(key);
  }
  await expectText(page.locator(".steps"), /^Rank 1 waits .* Rank 0 spends/);
  await expectText(page.getByRole("button", { expanded: true }), /Rank 0 Rank 1/);
  await plot(page).press("+");
  await expectInUrl(page, "from", (from) => assert.equal(Math.round(from / 1e8), 87));
  await plot(page).press("0");
  await expectInUrl(page, "to", (to) => assert.equal(to, null));
});

pageTest("the wheel zooms around the pointer, and a drag pans", async (page) => {
  await page.goto(`${analyze("chain").url}#view=timeline`);
  await page.getByRole("button", { name: "Rank 2" }).waitFor();
  const { x, y, width } = await plot(page).boundingBox();
  await page.mouse.move(x + width / 2, y + 20);
  await page.mouse.wheel(0, -240);
  await expectInUrl(page, "from", (from) => assert.equal(Math.round(from / 1e9), 13));
  await page.mouse.down();
  await page.mouse.move(x + width / 4, y + 20, { steps: 4 });
  await page.mouse.up();
  await expectInUrl(page, "from", (from) => assert.equal(Math.round(from / 5e8), 39));
});

pageTest("a large trace is summarised, and says so, but not around a finding", async (page) => {
  await page.goto(analyze("crowd").url);
  await press(page, "Show in the timeline");
  await press(page, "Why?");
  await expectText(page.locator(".steps .work"), /^Rank 150 spends 100 µs in checkpoint/);
  await expectText(page.locator(".toolbar .status"), /^$/);
  await page.goto(`${page.url().split("#")[0]}#view=timeline&from=2500000&to=2520000`);
  await expectText(page.locator(".toolbar .status"), /^Summarised/);
});

pageTest("work outside all regions is a cause, and an early start is none", async (page) => {
  await page.goto(analyze("bare").url);
  await press(page, "Timeline");
  await plot(page).waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "n"]) {
    await page.keyboard.press(key);
  }
  await press(page, "Why?");
  await expectText(page.locator(".work"), /30.0 s outside all recorded regions The trace does not/);
  await page.keyboard.press("+");
  await expectInUrl(page, "to", (to) => assert.notEqual(to, null));
});

pageTest("a long chain stays in sight, and its button stays under the mouse", async (page) => {
  await page.goto(`${analyze("relay").url}#view=timeline&location=15`);
  await type(page, "n");
  const { x, y } = await page.getByRole("button", { name: "Why?" }).boundingBox();
  for (let rank = 14; rank >= 0; rank--) {
    await page.mouse.click(x + 8, y + 8);
    const last = page.locator(".steps > li:last-child");
    await expectText(last, new RegExp(`^Rank ${rank} `));
    const box = await last.boundingBox();
    assert.ok(box.y > y && box.y + box.height <= page.viewportSize().height);
  }
});

function selectedStart(page) {
  return new URLSearchParams(new URL(page.url()).hash.slice(1)).get("wait");
}

pageTest("in a summarised file, the next wait is a later one, and is selected", async (page) => {
  await page.goto(`${analyze("chatter").url}#view=timeline&location=1&from=700000000&to=700200000`);
  let last = 700_000_000 - 1;
  for (let presses = 0; presses < 4; presses++) {
    await type(page, "n");
    await expectInUrl(page, "wait", (start) => assert.ok(+start > last));
    last = +selectedStart(page);
    await expectText(page.locator(".steps"), /^Rank 1 waits several times.*one block/);
  }
  await type(page, "p");
  await expectInUrl(page, "wait", (start) => assert.ok(+start < last));
});

pageTest("the next wait is one in sight, once the selected one is not", async (page) => {
  await page.goto(`${analyze("steps").url}#view=timeline&location=1`);
  await type(page, "n");
  await expectText(page.locator(".steps"), /at 1.10 s/);
  await type(page, "+", "+", "+", "+", "n");
  await expectText(page.locator(".steps"), /at 3.91 s/);
});

pageTest("a level holds after its last reading, and a count is unknown there", async (page) => {
  await page.goto(`${analyze("device").url}#view=timeline&open=0`);
  for (const [counter, share, text] of [
    ["heat", 0.9, /^heat: 300 K$/],
    ["flops", 0.1, /^flops: 15 \/s$/],
    ["flops", 0.9, /^flops: no reading here$/],
  ]) {
    await page.mouse.move(...(await pointIn(page, counter, share)));
    await expectText(page.getByRole("tooltip"), text);
  }
});
