import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { laptop, launchChromium } from "./browser.js";

export const program = join(process.env.BUILD_TREE, "bin/waitscope");
export const folder = mkdtempSync(join(tmpdir(), "waitscope-page-"));
export const samples = new URL("../../tests/samples/", import.meta.url).pathname;
export const hostile = "</script><img src=x onerror=document.title=1>";

execFileSync(join(process.env.BUILD_TREE, "tests/write_traces"), [folder]);
const browser = await launchChromium();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function waitscope(...words) {
  return execFileSync(program, words, { cwd: folder, stdio: "pipe", maxBuffer: 1 << 28 });
}

/** The report's URL, and the same result as JSON. */
export function analyze(input) {
  const file = join(folder, `${input.split("/").at(-1)}.html`);
  const json = JSON.parse(waitscope("analyze", input, "--html", file, "--json", "-"));
  return { url: pathToFileURL(file).href, file, json };
}

/** A test that also fails at any message in the console, and any request to another place. */
export function pageTest(name, body) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: laptop });
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.stack));
    page.on("request", (request) => {
      const isOwn = page.url().startsWith("http") && request.url().startsWith(originOf(page));
      if (!request.isNavigationRequest() && !isOwn) {
        complaints.push(`a request for ${request.url()}`);
      }
    });
    try {
      await body(page);
      assert.deepEqual(complaints, []);
    } finally {
      await page.close();
    }
  });
}

function originOf(page) {
  return `${new URL(page.url()).origin}/`;
}

export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).first().click();
}

/** Waits until what `read` returns passes `check`, since the page draws a moment later. */
export async function eventually(read, check) {
  for (const deadline = Date.now() + 20_000; ;) {
    try {
      return check(await read());
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}

export function expectText(locator, pattern) {
  const read = async () => (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " ");
  return eventually(read, (text) => assert.match(text, pattern));
}

export function expectInUrl(page, key, check) {
  return eventually(() => new URLSearchParams(new URL(page.url()).hash.slice(1)).get(key), check);
}

/** A time as the page shows it must be the true one, to its three digits. */
export function assertSeconds(text, expected) {
  const [number, unit = "s"] = text.replaceAll(",", "").split(" ");
  const shown = Number(number) * { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9 }[unit];
  assert.ok(
    Math.abs(shown - expected) <= 0.0051 * expected + 1e-12,
    `${text} is not ${expected} s`,
  );
}
