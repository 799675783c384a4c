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
} from "./support.js";

function tree(page, name) {
  return page.getByRole("tree", { name });
}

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
  await expectText(selected, /86.0 s Late sender 86.0 s MPI_Recv 40.0 s Rank 1/);
  await expectText(page.locator(".explanation"), /begins before the send/);
  await press(page, "Percent");
  await expectInUrl(page, "percent", (value) => assert.equal(value, "true"));
  await page.reload();
  await expectText(selected, /55.1% Late sender 100.0% MPI_Recv 46.5% Rank 1/);
});

pageTest("a cause is shown whole, though its metric was open", async (page) => {
  await page.goto(analyze("chain").url);
  await press(page, "Explore the wait");
  await page.goBack();
  await press(page, "Explore the cause");
  await expectText(page.getByRole("treeitem", { selected: true }), /156 s Time 56.0 s .* 48.0 s/);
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
  await press(page, "Explore the cause");
  await expectText(page.locator(".heat-map .caption"), /^Rank 150, .* 100 µs$/);
  await page.getByRole("img", { name: "Locations" }).press("ArrowRight");
  await expectText(page.locator(".heat-map .caption"), /^Rank 151, .* 0$/);
});

pageTest("an old search does not hide what another view selects", async (page) => {
  await page.goto(`${analyze("chain").url}#search=Solver`);
  await press(page, "Show in the timeline");
  await page.locator(".steps").waitFor();
  await press(page, "Explorer");
  await expectText(page.getByRole("treeitem", { selected: true }), /MPI_Recv/);
});

function selectedValue(page, name) {
  return tree(page, name).locator('[aria-selected="true"] .value');
}

pageTest("an open selection keeps its values over a reload", async (page) => {
  await page.goto(`${analyze("chain").url}#view=explorer`);
  await tree(page, "Call paths").getByText("main", { exact: true }).click();
  await expectInUrl(page, "ownPath", (value) => assert.equal(value, "true"));
  const before = await selectedValue(page, "Call paths").innerText();
  await page.reload();
  await expectText(selectedValue(page, "Call paths"), new RegExp(`^${before}$`));
});

pageTest("a card leads to whole values, whatever was open", async (page) => {
  const { url, json } = analyze("chain");
  await page.goto(`${url}#view=explorer`);
  await tree(page, "Metrics").locator(".twisty").first().click();
  await expectText(selectedValue(page, "Metrics"), /^0$/);
  await page.getByText("Overview", { exact: true }).click();
  await press(page, "Explore the cause");
  await expectText(selectedValue(page, "Metrics"), / s$/);
  assertSeconds(await selectedValue(page, "Metrics").innerText(), json.metrics.time.total);
});

pageTest("a very deep call tree can be searched", async (page) => {
  await page.goto(`${analyze("recursion").url}#view=explorer&search=bottom`);
  await tree(page, "Call paths").getByText("bottom", { exact: true }).waitFor();
});
