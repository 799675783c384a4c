// Selecting calls and stretches of time, which a file and a server must answer alike.
import assert from "node:assert/strict";
import {
  analyze,
  assertSeconds,
  expectInUrl,
  expectText,
  fileAndViewTest,
  pageTest,
  plot,
  pointIn,
  press,
  samples,
  type,
  viewOf,
} from "./support.js";

async function drag(page, [x, y], toX) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(toX, y, { steps: 4 });
  await page.mouse.up();
}

function details(page) {
  return page.locator(".call pre");
}

fileAndViewTest("a stretch is its functions, waits and ranks", "chain", async (page, url) => {
  await page.goto(`${url}#view=timeline&from=8000000000&to=48000000000`);
  await type(page, "m");
  await expectText(page.locator(".stretch h2"), /^40.0 s from 8.0 s, in 3 rows$/);
  await expectText(page.locator(".functions .entries"), /^MPI_Recv 78.0 s <\/script>.* 42.0 s$/);
  await expectText(page.locator(".patterns .entries"), /^Late sender 78.0 s$/);
  await expectText(
    page.locator(".ranks .entries"),
    /^Rank 0 40.0 s 0 Rank 1 2.00 s 38.0 s Rank 2 0 40.0 s$/,
  );
  await expectText(page.locator(".stretch .status"), /^$/);
});

fileAndViewTest(
  "the threads' work is their computation, without forks and joins",
  `${samples}score-p/hybrid`,
  async (page, url) => {
    const { json } = analyze(`${samples}score-p/hybrid`);
    await page.goto(`${url}#view=timeline&open=0,2&stretch=0,99000000000`);
    const scale = { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9 };
    await expectText(page.locator(".ranks .entries"), /Rank 1/);
    const works = await page.locator(".ranks .entries .entry > :nth-child(2)").allInnerTexts();
    const sum = works.reduce(
      (all, text) => all + parseFloat(text) * (scale[text.split(" ")[1]] ?? 0),
      0,
    );
    assert.ok(Math.abs(sum / json.metrics.comp.total - 1) < 0.005, `${sum} s of work`);
  },
);

pageTest("a window is named, and the timeline begins with it", async (page) => {
  await page.goto(analyze("chain", "--window", "20:30").url);
  await expectText(page.locator(".overview"), /a window of 10.0 s, from 20.0 s on/);
  await press(page, "Timeline");
  await type(page, "m");
  await expectText(page.locator(".stretch h2"), /^10.0 s from 20.0/);
});

pageTest("the keys go on from a gap between kernels", async (page) => {
  await page.goto(`${analyze("device").url}#view=timeline&location=1&from=0&to=2000`);
  await type(page, ".");
  await expectText(details(page), /^first /);
});

pageTest("the mouse and the keys select a stretch", async (page) => {
  await page.goto(`${analyze("chain").url}#view=timeline`);
  const heading = page.locator(".stretch h2");
  const [left, y] = await pointIn(page, "Rank 1", 0.25);
  const [right] = await pointIn(page, "Rank 1", 0.75);
  await page.keyboard.down("Shift");
  await drag(page, [right, y], left);
  await page.keyboard.up("Shift");
  await expectText(heading, /^2(5.9|6.0|6.1) s from 1(2.9|3.0|3.1) s/);
  await type(page, "Escape", "Shift+ArrowRight", "Shift+ArrowRight");
  await expectText(heading, /^5.20 s from 26.00 s/);
  await drag(page, [left, (await page.locator(".axis").boundingBox()).y + 9], (left + right) / 2);
  await expectText(heading, /^1(2.9|3.0|3.1) s from 1(2.9|3.0|3.1) s/);
  await type(page, "f");
  await expectInUrl(page, "from", (from) => assert.equal(Math.round(from / 1e9), 11));
});

pageTest(
  "a summarised file says that a stretch is estimated, and view has it exactly",
  async (page) => {
    const { url, json } = analyze("crowd");
    await page.goto(`${url}#view=timeline&stretch=0,9000000`);
    await expectText(page.locator(".stretch .status"), /^Estimated/);
    await expectText(page.locator(".functions .entries"), /^short calls, mostly (even|odd)/);
    await page.goto(`${await viewOf("crowd")}#view=timeline&stretch=0,9000000`);
    await expectText(
      page.locator(".functions .entries"),
      /^(even|odd) 300 ms (even|odd) 300 ms MPI_Barrier/,
    );
    assertSeconds(
      await page.locator(".patterns .number").innerText(),
      json.metrics.mpi_barrier_wait.total,
    );
  },
);

fileAndViewTest(
  "a call has its details, and leads to its message's other end",
  "chain",
  async (page, url) => {
    await page.goto(`${url}#view=timeline`);
    await page.mouse.click(...(await pointIn(page, "Rank 0", 50.5 / 52)));
    await expectText(
      details(page),
      /^MPI_Send Rank 0, .* start 50.000000000 s end 51.000000000 s length 1.00 s sends to rank 1: 4,096 bytes, tag 0 ← main$/,
    );
    await press(page, "Go to its receive on rank 1");
    await expectText(
      details(page),
      /^MPI_Recv Rank 1, .* length 41.0 s receives from rank 0: 4,096 bytes, tag 0 ← main$/,
    );
    await type(page, ".");
    await expectText(
      details(page),
      /^MPI_Send Rank 1, .* s sends to rank 2: 8 bytes, tag 0 ← main$/,
    );
    await type(page, ",", "o", "f");
    await expectText(details(page), /^MPI_Send Rank 0/);
    await expectInUrl(page, "from", (from) => assert.equal(+from, 49_875_000_000));
    await page.reload();
    await press(page, "Copy");
    assert.match(await page.evaluate(() => getSelection().toString()), /^MPI_Send\nRank 0/);
  },
);

fileAndViewTest(
  "a kernel leads to its launch, and that to all its work",
  "device",
  async (page, url) => {
    await page.goto(`${url}#view=timeline`);
    await page.mouse.click(...(await pointIn(page, "Rank 0, stream", 0.7)));
    await expectText(details(page), /^second .* launched by rank 0, thread 0, 40.0 s earlier$/);
    await type(page, "o");
    await expectText(
      details(page),
      /^cudaGraphLaunch .* 20.0 s later launches work .* 40.0 s later ← main$/,
    );
    await page.locator(".ends button").first().click();
    await expectText(details(page), /^first /);
  },
);

pageTest("view steps through single calls, however many there are", async (page) => {
  await page.goto(
    `${await viewOf("chatter")}#view=timeline&call=0,0,700000000,700008000&location=0`,
  );
  await plot(page).waitFor();
  await type(page, ".", ".", ".", ".", "o");
  await expectText(details(page), /^MPI_Recv Rank 1, .* start 0.700010000 s end 0.700019000 s/);
});
