// Every figure on the overview must be on the screen that its link opens.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import {
  analyze,
  assertSeconds,
  eventually,
  expectText,
  folder,
  lacking,
  pageTest,
  program,
  samples,
  selectedValue,
  viewOf,
  waitscope,
} from "./support.js";

const aTime = /[\d.,]+ (s|ms|[µu]s|ns)\b/;

// Whatever the user has left selected must not matter.
const leftOver =
  "#metric=mpi&ownMetric=true&path=0&ownPath=true&location=0&search=zzz&percent=true&system=tree" +
  "&from=1&to=99&waiter=0&wait=0&why=3&only=0&stretch=1,2";

function expectValue(page, pane, figure) {
  return eventually(
    () => selectedValue(page, pane).innerText(),
    (value) => assert.equal(value, figure),
  );
}

function expectWords(locator, words) {
  return eventually(
    () => locator.innerText(),
    (text) => assert.ok(text.includes(words), `${text} lacks ${words}`),
  );
}

// A headline has fewer digits than the explorer, so both are held to the true value.
async function expectTotal(page, headline, seconds) {
  assertSeconds(aTime.exec(headline)[0], seconds);
  await eventually(
    () => selectedValue(page, "Metrics").innerText(),
    (value) => assertSeconds(value, seconds),
  );
}

/** What a button of the overview is, and the texts around it. */
function describe(button) {
  const kinds = [".shares li", ".part", "figcaption", ".chart", ".actions"];
  const kind = kinds.find((selector) => button.closest(selector));
  const card = button.closest(".card");
  return {
    kind,
    text: button.textContent,
    figure: button.closest(kind)?.querySelector(".number")?.textContent,
    headline: card?.querySelector("h3").lastChild.textContent,
    card: [...document.querySelectorAll(".card")].indexOf(card),
    worst: card?.querySelector("figcaption button")?.textContent,
  };
}

async function expectAction(page, { text, headline, card, worst }, json) {
  const findings = [...json.findings, ...(json.shutdown ? [json.shutdown] : [])];
  if (text === "Show in the timeline") {
    await (worst
      ? expectWords(page.locator(".steps"), `waits ${worst}`)
      : page.locator(".labels .selected").waitFor());
  } else if (text === "Explore the wait") {
    // The page may put a lack of cores first, so the card's number is not the JSON's.
    const shown = await eventually(
      () => selectedValue(page, "Metrics").innerText(),
      (value) => value,
    );
    const finding = findings.find(({ seconds }) => isNear(shown, seconds));
    assert.ok(finding, `card ${card + 1} opens ${shown}, which no finding has`);
    await expectTotal(page, headline, finding.seconds);
    await expectText(selectedValue(page, "Call paths"), aTime);
  } else if (text === "Explore the pattern") {
    await expectTotal(page, headline, json.metrics[/\((\w+)\)/.exec(headline)[1]].total);
  } else {
    assert.match(text, /^Explore (the cause|its causes)$/);
    await expectText(selectedValue(page, "Metrics"), aTime);
    if (text === "Explore the cause") {
      await expectText(selectedValue(page, "Call paths"), aTime);
    }
  }
}

function isNear(text, seconds) {
  try {
    assertSeconds(text, seconds);
    return true;
  } catch {
    return false;
  }
}

async function expectScreen(page, link, json) {
  const { kind, text, figure } = link;
  if (kind === ".shares li" || kind === ".part") {
    await expectValue(page, "Metrics", figure);
    const path = selectedValue(page, "Call paths");
    assert.ok((await path.count()) === 0 || (await path.innerText()) === figure);
    assert.equal(await page.getByRole("searchbox").inputValue(), "");
  } else if (kind === "figcaption") {
    await expectWords(page.locator(".steps"), `waits ${text}`);
  } else if (kind === ".chart" && text.startsWith("Step")) {
    await expectWords(page.locator(".stretch h2"), text.split(": ")[0]);
    await expectWords(page.locator(".stretch h2"), text.split(": ")[1]);
  } else if (kind === ".chart") {
    await expectValue(page, "System", text.endsWith(": 0 s") ? "0" : text.split(": ").at(-1));
  } else {
    assert.equal(kind, ".actions", `"${text}" is a link that this test does not know`);
    await expectAction(page, link, json);
  }
}

/** Follows each link, and a chart's also from its last bar. Returns how many there are of each kind. */
async function followAll(page, { url, json }) {
  await page.goto(url + leftOver);
  await page.locator(".overview").waitFor();
  const counts = {};
  const follow = async (button) => {
    const link = await button.evaluate(describe);
    await button.dispatchEvent("click");
    await expectScreen(page, link, json);
    await page.evaluate(() => history.back());
    await page.locator(".overview").waitFor();
    counts[link.kind] = (counts[link.kind] ?? 0) + 1;
  };
  for (const button of await page.locator(".overview button").all()) {
    await follow(button);
  }
  for (const chart of await page.locator(".chart").all()) {
    await chart.locator("canvas").press("End");
    await follow(chart.locator("button"));
  }
  return counts;
}

function record(name, ...command) {
  spawnSync(program, ["record", "-o", name, ...command], { cwd: folder });
  return analyze(name);
}

pageTest("the figures of a run with steps are on the screens that they open", async (page) => {
  const counts = await followAll(page, analyze("steps"));
  assert.deepEqual(counts, {
    ".shares li": 3,
    ".chart": 10,
    ".part": 2,
    ".actions": 6,
    figcaption: 6,
  });
});

pageTest("so are those of view", async (page) => {
  const counts = await followAll(page, { ...analyze("crowd"), url: await viewOf("crowd") });
  assert.ok(counts[".chart"] >= 4);
});

pageTest("so are those of a chain of waits, and of a user's pattern", async (page) => {
  writeFileSync(
    `${folder}/small.sql`,
    "-- name: small\n-- title: Waits of rank 2\n" +
      "select location, callpath, seconds, start, causer from waits where location = 2",
  );
  const counts = await followAll(page, analyze("chain", "--pattern-file", "small.sql"));
  assert.equal(counts[".actions"], 5);
});

pageTest("so are those of a profile", async (page) => {
  waitscope("analyze", "chain", "--cube", "profile.cubex");
  assert.ok((await followAll(page, analyze("profile.cubex")))[".actions"] >= 2);
});

pageTest("so are those of a threaded run", async (page) => {
  const counts = await followAll(page, analyze(`${samples}score-p/hybrid`));
  assert.ok(counts[".chart"] >= 4);
  await expectText(page.locator(".chart h4"), /on each thread/);
});

pageTest("so are those of a device", async (page) => {
  const span = (cat, name, ts, dur, correlation) => {
    const pid = cat === "kernel" ? 0 : 9;
    return { ph: "X", cat, name, pid, tid: 9, ts, dur, args: { correlation } };
  };
  const traceEvents = [0, 1000, 2000].flatMap((start) => [
    span("cpu_op", "prepare", start, 400),
    span("cuda_runtime", "cudaLaunchKernel", start + 400, 5, start + 1),
    span("kernel", "solve", start + 410, 580, start + 1),
    span("cuda_runtime", "cudaDeviceSynchronize", start + 410, 590, start + 2),
  ]);
  writeFileSync(`${folder}/gpu.json`, JSON.stringify({ traceEvents }));
  assert.equal((await followAll(page, analyze("gpu.json")))[".actions"], 6);
});

pageTest("a healthy run has steps, and no cards", async (page) => {
  assert.deepEqual(await followAll(page, analyze("healthy")), { ".shares li": 2, ".chart": 2 });
  await expectText(page.locator(".verdict"), /healthy/);
});

const scripts = `${samples}../programs/python`;

pageTest(
  "a Python run has its functions on the card, and its figures on their screens",
  async (page) => {
    const counts = await followAll(
      page,
      record("pool", "--", "python3", `${scripts}/pools.py`, "starving", "fork"),
    );
    assert.ok(counts[".part"] >= 1);
    await expectText(page.locator(".card .part"), /prepare_tasks/);
    await expectText(page.locator(".card .source"), /Caused at pools.py:\d+/);
  },
  { skip: lacking("python3") },
);

pageTest(
  "a hung run says where it stood, and all its views open",
  async (page) => {
    await followAll(
      page,
      record("hung", "--timeout", "5", "--", "python3", `${scripts}/hangs.py`, "pool", "spin"),
    );
    await expectText(page.locator(".standstill"), /Where it stood.*spin/);
    for (const view of ["Explorer", "Timeline", "Communication"]) {
      await page.locator("nav").getByText(view).click();
      await page.locator(`.view.${view.toLowerCase()}`).waitFor();
    }
  },
  { skip: lacking("python3") },
);

pageTest(
  "the figures of LAMMPS are on the screens that they open",
  async (page) => {
    const input = `${samples}../../examples/imbalanced.lmp`;
    const mpirun = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "2"];
    const counts = await followAll(
      page,
      record("lammps", "--", ...mpirun, "lmp", "-log", "none", "-in", input),
    );
    assert.ok(counts[".chart"] >= 6 && counts[".part"] >= 1);
  },
  { skip: lacking("lmp", "mpirun.openmpi") },
);
