import assert from "node:assert/strict";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import {
  analyze,
  assertSeconds,
  eventually,
  expectText,
  folder,
  hostile,
  isFirefox,
  pageTest,
  press,
  samples,
  waitscope,
} from "./support.js";

pageTest("the overview has the numbers of the JSON", async (page) => {
  const { url, json } = analyze("chain");
  await page.goto(url);
  await expectText(page.locator("h1"), /^3 ranks · 52.0 s/);
  for (const [name, value] of Object.entries(json.efficiency)) {
    const shown = await page.locator(`[data-name=${name}] .number`).innerText();
    assert.equal(shown, `${Math.round(100 * value)}%`);
  }
  for (const metric of ["comp", "mpi_latesender"]) {
    const shown = await page.locator(`[data-metric=${metric}] .number`).first().innerText();
    assertSeconds(shown, json.metrics[metric].total);
  }
  const shares = await page.locator(".shares .number:last-child").allInnerTexts();
  assert.ok(Math.abs(shares.reduce((sum, each) => sum + parseFloat(each), 0) - 100) < 0.2);
  assert.equal(await page.locator(".card").count(), json.findings.length);
  assert.ok((await page.locator(".card").first().innerText()).includes(json.findings[0].advice));
});

pageTest("a card has a picture with the wait in its colour", async (page) => {
  await page.goto(analyze("chain").url);
  const countVermilion = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red === 0xd5 && data[at + 1] === 0x5e).length;
  };
  const read = () => page.locator(".card canvas").first().evaluate(countVermilion);
  await eventually(read, (pixels) => assert.ok(pixels > 2000));
});

pageTest("a name that looks like markup stays text", async (page) => {
  await page.goto(analyze("chain").url);
  assert.ok((await page.locator(".card").first().innerText()).includes(hostile));
  await press(page, "Explore the cause");
  for (const shape of ["Tree", "Flat", "Flame"]) {
    await press(page, shape);
    assert.ok((await page.locator(".pane .body").first().innerText()).includes(hostile));
    assert.equal(await page.locator("img").count(), 0);
  }
  assert.equal(await page.title(), "chain · waitscope");
});

pageTest("a hang is at the top", async (page) => {
  await page.goto(analyze("deadlock").url);
  await expectText(page.locator(".column > :first-child"), /did not finish.*MPI_Ssend/);
});

pageTest("views without data say why", async (page) => {
  waitscope("analyze", "chain", "--cube", "chain.cubex");
  await page.goto(analyze("chain.cubex").url);
  for (const view of ["Timeline", "Communication"]) {
    await press(page, view);
    await expectText(page.locator("main"), /made from a profile/);
  }
  await press(page, "Explorer");
  await expectText(page.getByRole("treeitem").first(), /156 s/);
});

pageTest(
  "a file that is cut short says so",
  async (page) => {
    const { url, file } = analyze("chain");
    truncateSync(file, readFileSync(file).length - 100);
    await page.goto(`${url}#view=timeline`);
    await expectText(page.locator("main"), /cut short/);
  },
  { expected: /Failed to read data from the ReadableStream/ },
);

function expectBackground(page, expected) {
  const read = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  return eventually(read, (colour) => assert.equal(colour, expected));
}

const [light, dark] = ["rgb(244, 245, 247)", "rgb(18, 21, 25)"];

pageTest(
  "the theme follows the system until it is chosen",
  async (page) => {
    await page.emulateMedia({ colorScheme: "dark" });
    await page.goto(analyze("chain").url);
    await expectBackground(page, dark);
    await press(page, "Light or dark");
    await expectBackground(page, light);
  },
  { skip: isFirefox && "Playwright cannot make Firefox take the system for dark" },
);

pageTest("the URL keeps the theme", async (page) => {
  await page.goto(`${analyze("chain").url}#theme=dark`);
  await expectBackground(page, dark);
  await press(page, "Light or dark");
  await expectBackground(page, light);
});

pageTest("a URL with nonsense in it does no harm", async (page) => {
  const { url } = analyze("chain");
  const nonsense = "metric=x&path=99&location=99&waiter=99&wait=1&from=9&to=1e9&only=7,x&peer=9";
  for (const view of ["explorer", "timeline", "communication", "constructor"]) {
    await page.goto(`${url}#view=${view}&${nonsense}`);
    await page.locator(`.view.${view === "constructor" ? "overview" : view}`).waitFor();
  }
});

pageTest("a stored report of format 1 opens", async (page) => {
  const stored = gunzipSync(readFileSync(`${samples}waitscope/report-1.html.gz`));
  writeFileSync(`${folder}/stored.html`, stored);
  await page.goto(`file://${folder}/stored.html`);
  await press(page, "Show in the timeline");
  await expectText(page.locator(".steps"), /Rank 1 waits 40.0 s for rank 0/);
});

pageTest("a difference has no shares, efficiencies or findings", async (page) => {
  waitscope("diff", "chain", "blend", "-o", "change.cubex");
  await page.goto(analyze("change.cubex").url);
  await expectText(page.locator(".verdict"), /difference of two runs/);
  assert.equal(await page.locator(".summary, .card").count(), 0);
});

pageTest("a card draws its cause's time, its contributions and its gain", async (page) => {
  await page.goto(analyze("steps").url);
  const card = page.locator(".card").first();
  await expectText(card.locator(".part"), /^15.0 s assemble/);
  await expectText(
    card.locator(".chart button"),
    /^Rank 0: 6.20 s Step 7: most 700 ms, mean 250 ms$/,
  );
  await card.getByRole("img", { name: "on each rank" }).press("ArrowRight");
  await expectText(card.locator(".chart button"), /^Rank 1: 1.20 s/);
  await expectText(card.locator(".replays"), /As recorded 9.63 s With that work balanced 5.88 s/);
});

pageTest("a click on the chart of steps goes to that step", async (page) => {
  await page.goto(analyze("steps").url);
  await expectText(
    page.locator(".summary .chart button"),
    /^Step 7: 902 ms, waiting 525 ms, imbalance 425 ms$/,
  );
  await page
    .getByRole("img", { name: "12 steps" })
    .click({ position: { x: 52 + 64 * 2.5, y: 40 } });
  await expectText(
    page.locator(".stretch h2"),
    /^702 ms from 2.404 s.*Step 2: 702 ms, waiting 375 ms, imbalance 275 ms$/,
  );
  await expectText(
    page.locator(".ranks .entries"),
    /^Rank 0 600 ms 100 ms Rank 2 300 ms 400 ms Rank 1 200 ms 500 ms/,
  );
});

pageTest("the worst waits go by length", async (page) => {
  await page.goto(analyze("steps").url);
  await expectText(page.locator("figcaption").first(), /600 ms 400 ms 400 ms$/);
});

pageTest("an efficiency that is not computation's share says why", async (page) => {
  await page.goto(analyze("steps").url);
  await expectText(page.locator(".scope"), /It leaves out 1.0 s of start-up and shutdown/);
  await page.goto(analyze("healthy").url);
  await page.locator(".summary").waitFor();
  assert.equal(await page.locator(".scope").count(), 0);
});
