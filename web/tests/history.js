// What a reload and the Back button must keep.
import assert from "node:assert/strict";
import { analyze, eventually, expectInUrl, expectText, pageTest, press, tree } from "./support.js";

pageTest("a selected rank that has threads is kept over a reload", async (page) => {
  await page.goto(`${analyze("teams").url}#view=explorer&system=tree`);
  await tree(page, "System").getByText("Rank 21").click();
  await expectInUrl(page, "branch", (node) => assert.notEqual(node, null));
  await page.reload();
  await expectText(
    tree(page, "System").getByRole("treeitem", { selected: true }),
    /^13.0 s Rank 21$/,
  );
});

function expectScroll(locator, top) {
  const read = () => locator.evaluate((element) => element.scrollTop);
  return eventually(read, (shown) => assert.equal(Math.round(shown), top));
}

for (const [trace, view, selector] of [
  ["steps", "overview", ".overview"],
  ["crowd", "explorer&system=tree", '[aria-label="System"]'],
  ["crowd", "timeline", ".scroller"],
  ["scatter", "communication", ".pairs .body"],
]) {
  pageTest(`Back keeps how far ${view} was scrolled`, async (page) => {
    await page.goto(`${analyze(trace).url}#view=${view}`);
    const scroller = page.locator(selector);
    const scrollTo = (top) => scroller.evaluate((element, to) => (element.scrollTop = to), top);
    const other = view === "overview" ? "Explorer" : "Overview";
    await scrollTo(200);
    await press(page, other);
    await page
      .locator("nav")
      .getByText(new RegExp(view.split("&")[0], "i"))
      .click();
    await expectScroll(scroller, 200);
    await scrollTo(100);
    await page.evaluate(() => history.go(-2));
    await expectScroll(scroller, 200);
  });
}

pageTest("Back has the timeline's selected row in sight", async (page) => {
  await page.goto(`${analyze("crowd").url}#view=timeline&location=170`);
  await expectText(page.locator(".labels .selected"), /Rank 170/);
  await press(page, "Explorer");
  await page.getByRole("img", { name: "Locations" }).press("ArrowUp");
  await page.evaluate(() => history.back());
  await expectText(page.locator(".labels .selected"), /Rank 170/);
});
