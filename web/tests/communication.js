import { analyze, expectText, pageTest, press } from "./support.js";

pageTest("the matrix and the histogram count the messages", async (page) => {
  await page.goto(analyze("chain").url);
  await press(page, "Show in the timeline");
  await press(page, "Communication");
  const cell = page.locator(".heat-map .caption");
  await expectText(cell, /^From rank 0 to rank 1 · 4 KiB in 1 message · 40.0 s of waiting/);
  await press(page, "Waiting time");
  await expectText(page.locator(".scale"), /0 s ?46.0 s/);
  await page.getByRole("img", { name: "Rank by rank" }).press("ArrowDown");
  await page.getByRole("img", { name: "Rank by rank" }).press("ArrowRight");
  await expectText(cell, /^From rank 1 to rank 2 · 8 B in 1 message · 46.0 s of waiting/);
  await expectText(page.locator(".histogram"), /2 messages 8 B to under 16 B 1 .* 8 KiB 1$/);
});
