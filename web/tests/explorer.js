import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import {
  analyze,
  assertSeconds,
  expectInUrl,
  expectText,
  pageTest,
  press,
  samples,
  selectedValue,
  tree,
} from "./support.js";

function rowsOf(locator) {
  return locator.getByRole("treeitem").evaluateAll((rows) =>
    rows.map((row) => ({
      node: Number(row.id.split("-").at(-1)),
      title: row.title,
      isOpen: row.ariaExpanded === "true",
      value: row.querySelector(".value").textContent,
    })),
  );
}

/** Opens one node after the other, and checks all rows each time. */
async function whileOpening(locator, check) {
  const closed = locator.locator('[aria-expanded="false"] .twisty');
  await locator.waitFor();
  for (let isDone = false; !isDone;) {
    (await rowsOf(locator)).forEach(check);
    isDone = (await closed.count()) === 0;
    if (!isDone) {
      await closed.first().dispatchEvent("click");
    }
  }
}

function sumOf(metric, isChosen) {
  return metric.values.filter(isChosen).reduce((sum, cell) => sum + cell[2], 0);
}

function isUnder(json, path, ancestor) {
  return (
    path !== null && (path === ancestor || isUnder(json, json.callpaths[path].parent, ancestor))
  );
}

for (const sample of readdirSync(`${samples}score-p`)) {
  pageTest(`every time in the trees of ${sample} is that of the JSON`, async (page) => {
    const { url, json } = analyze(`${samples}score-p/${sample}`);
    await page.goto(`${url}#view=explorer`);
    await whileOpening(tree(page, "Call paths"), ({ node, isOpen, value }) => {
      const isChosen = ([path]) => (isOpen ? path === node : isUnder(json, path, node));
      assertSeconds(value, sumOf(json.metrics.time, isChosen));
    });
    const locations = (await rowsOf(tree(page, "System"))).filter((row) => !row.isOpen);
    assert.equal(locations.length, json.locations.length);
    for (const { node, value } of locations) {
      const expected = sumOf(json.metrics.time, ([, location]) => location === node);
      assertSeconds(value, expected);
    }
    await whileOpening(tree(page, "Metrics"), ({ title: name, isOpen, value }) => {
      const { total, unit } = json.metrics[name];
      const children = Object.values(json.metrics).filter(({ parent }) => parent === name);
      const rest = children.reduce((left, child) => left - child.total, total);
      if (unit === "s" && (!isOpen || rest > 1e-3 * total)) {
        assertSeconds(value, isOpen ? rest : total);
      }
    });
  });
}

pageTest("the trees are linked, and the URL keeps the selection", async (page) => {
  await page.goto(analyze("chain").url);
  await press(page, "Explore the wait");
  const selected = page.getByRole("treeitem", { selected: true });
  await expectText(selected, /86.0 s Finding 1: time lost 86.0 s MPI_Recv 78.0 s Rank 1/);
  await expectText(
    page.locator(".explanation"),
    /48.0 s late sender, of 86.0 s in the whole run 38.0 s further waits/,
  );
  await page.goto(`${analyze("chain").url}#view=explorer&metric=mpi_latesender&path=4&location=1`);
  await expectText(selected, /86.0 s Late sender 86.0 s MPI_Recv 40.0 s Rank 1/);
  await expectText(page.locator(".explanation"), /begins before the send/);
  await press(page, "Percent");
  await expectInUrl(page, "percent", (value) => assert.equal(value, "true"));
  await page.reload();
  await expectText(selected, /55.1% Late sender 100.0% MPI_Recv 46.5% Rank 1/);
});

pageTest("two findings that are waited for in one call each show their own share", async (page) => {
  await page.goto(analyze("steps").url);
  for (const [card, share] of ["15.0 s", "3.60 s"].entries()) {
    await page.getByRole("button", { name: "Explore the wait" }).nth(card).click();
    await expectText(selectedValue(page, "Call paths"), new RegExp(`^${share}$`));
    await expectText(page.locator(".explanation"), /wait at barrier, of 18.6 s in the whole run/);
    await press(page, "Overview");
  }
});

pageTest("the keyboard works a tree", async (page) => {
  await page.goto(`${analyze("chain").url}#view=explorer`);
  const metrics = tree(page, "Metrics");
  for (const key of ["ArrowRight", "ArrowDown", "Enter", "ArrowDown"]) {
    await metrics.press(key);
  }
  await expectText(metrics.getByRole("treeitem", { selected: true }), /66.0 s Computation/);
  await metrics.press("ArrowLeft");
  await metrics.press("ArrowLeft");
  await expectText(metrics.getByRole("treeitem", { selected: true }), /156 s Execution/);
});

pageTest("long names are short, and found by their whole", async (page) => {
  await page.goto(`${analyze("chain").url}#view=explorer&calls=flat`);
  await page.getByRole("searchbox").fill("rowmajor");
  await expectText(tree(page, "Regions"), /^9.00 s Solver<>::step$/);
  assert.match((await rowsOf(tree(page, "Regions")))[0].title, /RowMajor>::step\(Grid const&/);
  await press(page, "Flame");
  await expectText(page.locator(".flame"), /main 156 s Solver<>::step 65.0 s/);
  await page.getByRole("searchbox").fill("no such thing");
  await expectText(page.locator(".pane .body").first(), /No region/);
});

pageTest("many ranks are a heat map", async (page) => {
  await page.goto(analyze("crowd").url);
  await page.locator(".card .chart button").first().click();
  await expectText(page.locator(".heat-map .chosen"), /^Selected: Rank 150, .* 100 µs$/);
  await page.getByRole("img", { name: "Locations" }).press("ArrowRight");
  await expectText(page.locator(".heat-map .chosen"), /^Selected: Rank 151, .* 0$/);
});

pageTest(
  "the heat map names its largest cell, and keeps a rank's threads together",
  async (page) => {
    await page.goto(`${analyze("teams").url}#view=explorer`);
    await expectText(page.locator(".largest"), /^Largest: Rank 21, .* 9.00 s$/);
    await page.locator(".largest button").click();
    const map = page.getByRole("img", { name: "Locations" });
    // A row has four whole ranks, so the cell below is the same thread of rank 25.
    await map.press("ArrowDown");
    await expectInUrl(page, "location", (location) => assert.equal(+location, 25 * 3 + 1));
    await map.press("ArrowRight");
    await map.press("ArrowRight");
    await expectInUrl(page, "location", (location) => assert.equal(+location, 26 * 3));
  },
);

pageTest("the system tree goes by value, or by rank", async (page) => {
  await page.goto(`${analyze("steps").url}#view=explorer&metric=comp`);
  await expectText(tree(page, "System"), /7.40 s Rank 0 3.60 s Rank 2 2.40 s Rank 1/);
  await press(page, "By rank");
  await expectText(tree(page, "System"), /Rank 0 2.40 s Rank 1 3.60 s Rank 2/);
});

pageTest("a search gives the same key by key as pasted, and marks its matches", async (page) => {
  await page.goto(`${analyze("namesakes").url}#view=explorer`);
  const calls = tree(page, "Call paths");
  await page.getByRole("searchbox").pressSequentially("Neighbor::build ");
  await expectText(calls, /^0 main 0 run 7.00 s Neighbor::build$/);
  await expectText(calls.locator("mark"), /^Neighbor::build$/);
  await expectText(page.locator(".found"), /^Found in 1 call path: 7.00 s/);
  await page.getByRole("searchbox").fill("neighbo");
  await expectText(calls, /^0 main 0 run 7.00 s Neighbor::build$/);
});

pageTest("clearing a search leaves the tree and its selection as they were", async (page) => {
  await page.goto(`${analyze("namesakes").url}#view=explorer`);
  const calls = tree(page, "Call paths");
  await calls.getByText("run", { exact: true }).click();
  const before = await calls.innerText();
  await page.getByRole("searchbox").pressSequentially("exch");
  await expectText(calls, /^0 main 0 run 22.0 s exchange$/);
  await page.getByRole("searchbox").fill("");
  await expectText(calls.getByRole("treeitem", { selected: true }), /^29.0 s run$/);
  assert.equal(await calls.innerText(), before);
  await page.getByRole("searchbox").fill("exch");
  await calls.getByText("exchange").click();
  await page.getByRole("searchbox").fill("");
  await expectText(calls.getByRole("treeitem", { selected: true }), /^22.0 s exchange$/);
});

for (const metric of ["mpi_latereceiver", "visits"]) {
  pageTest(
    `a function that is picked under ${metric} leads to its path with the time`,
    async (page) => {
      const { url } = analyze("namesakes");
      await page.goto(`${url}#view=explorer&calls=flat&metric=${metric}`);
      await tree(page, "Regions").getByText("MPI_Send").click();
      await expectInUrl(page, "path", (path) => assert.notEqual(path, null));
      await page.goto(page.url().replace(metric, "mpi_latereceiver"));
      await expectText(selectedValue(page, "Metrics"), /^21.0 s$/);
      await press(page, "Tree");
      await expectText(selectedValue(page, "Call paths"), /^21.0 s$/);
    },
  );
}

pageTest("an old search does not hide what another view selects", async (page) => {
  await page.goto(`${analyze("chain").url}#search=Solver`);
  await press(page, "Show in the timeline");
  await page.locator(".steps").waitFor();
  await press(page, "Explorer");
  await expectText(page.getByRole("treeitem", { selected: true }), /MPI_Recv/);
});

pageTest("an open selection keeps its values over a reload", async (page) => {
  await page.goto(`${analyze("chain").url}#view=explorer`);
  await tree(page, "Call paths").getByText("main", { exact: true }).click();
  await expectInUrl(page, "ownPath", (value) => assert.equal(value, "true"));
  const before = await selectedValue(page, "Call paths").innerText();
  await page.reload();
  await expectText(selectedValue(page, "Call paths"), new RegExp(`^${before}$`));
});

pageTest("a very deep call tree can be searched", async (page) => {
  await page.goto(`${analyze("recursion").url}#view=explorer&search=bottom`);
  await tree(page, "Call paths").getByText("bottom", { exact: true }).waitFor();
});
