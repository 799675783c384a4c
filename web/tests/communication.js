import { analyze, expectText, pageTest, press, samples } from "./support.js";

pageTest("the matrix and the histogram count the messages", async (page) => {
  await page.goto(analyze("chain").url);
  await press(page, "Show in the timeline");
  await press(page, "Communication");
  const cell = page.locator(".heat-map .chosen");
  await expectText(
    cell,
    /^Selected: From rank 0 to rank 1 · 4 KiB in 1 message · 40.0 s of waiting/,
  );
  await press(page, "Waiting time");
  await expectText(page.locator(".scale"), /0 s ?46.0 s/);
  await page.getByRole("img", { name: "Rank by rank" }).press("ArrowDown");
  await page.getByRole("img", { name: "Rank by rank" }).press("ArrowRight");
  await expectText(cell, /^Selected: From rank 1 to rank 2 · 8 B in 1 message · 46.0 s of waiting/);
  await expectText(page.locator(".histogram"), /2 messages 8 B to under 16 B 1 .* 8 KiB 1$/);
});

pageTest(
  "512 ranks have their collectives, their exact pairs, and groups that open",
  async (page) => {
    await page.goto(`${analyze("scatter").url}#view=communication`);
    const cell = page.locator(".heat-map .chosen");
    await expectText(page.locator(".pairs .body"), /^Rank 301 to 77 48 MiB Rank 0 to 1 24 MiB/);
    await press(page, "Waiting time");
    await expectText(page.locator(".pairs .body"), /^Rank 77 waits for 301 40.0 s$/);
    await expectText(page.locator(".pairs h2"), /^Largest pairs of 1$/);
    await page.locator(".largest button").click();
    await expectText(cell, /From ranks 300–301 to ranks 76–77 · 48 MiB in 1 message · 40.0 s/);
    await press(page, "Open the selected group");
    await expectText(
      page.locator(".largest"),
      /From rank 301 to rank 77 · 48 MiB in 1 message · 40.0 s/,
    );
    await press(page, "Show all ranks");
    await press(page, "Bytes");
    await press(page, "Rank 0 to 9");
    await expectText(cell, /From rank 0 to rank 9 · 24 MiB in 1 message/);
  },
);

pageTest("waits within ranks are told apart from the matrix", async (page) => {
  await page.goto(
    `${analyze(`${samples}score-p/hybrid`).url}#view=communication&matrix=waited&location=0&peer=0`,
  );
  await expectText(page.locator(".axes"), /Left out: [\d.]+ m?s of waits within ranks/);
  await expectText(page.locator(".heat-map .chosen"), /From rank 0 to rank 0 .* 0 s of waiting/);
});
