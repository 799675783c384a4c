import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { laptop, launchChromium, launchFirefox, serve } from "./browser.js";

export const program = join(process.env.BUILD_TREE, "bin/waitscope");
export const folder = mkdtempSync(join(tmpdir(), "waitscope-page-"));
export const samples = new URL("../../tests/samples/", import.meta.url).pathname;
export const hostile = "</script><img src=x onerror=document.title=1>";

execFileSync(join(process.env.BUILD_TREE, "tests/write_traces"), [folder]);
export const isFirefox = process.env.PAGE_BROWSER === "firefox";
const browser = await (isFirefox ? launchFirefox() : launchChromium());
const servers = new Map();
after(async () => {
  await Promise.all([...servers.values()].map(async (server) => (await server).stop()));
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function waitscope(...words) {
  return execFileSync(program, words, { cwd: folder, stdio: "pipe", maxBuffer: 1 << 28 });
}

/** Why a test that needs these programs is skipped, or false. */
export function lacking(...programs) {
  const missing = programs.filter(
    (name) => spawnSync("sh", ["-c", `command -v ${name}`]).status !== 0,
  );
  return missing.length > 0 && `${missing.join(", ")} was not found`;
}

/** The report's URL, and the same result as JSON. */
export function analyze(input, ...options) {
  const file = join(folder, `${input.split("/").at(-1)}.html`);
  const json = JSON.parse(waitscope("analyze", input, ...options, "--html", file, "--json", "-"));
  return { url: pathToFileURL(file).href, file, json };
}

/** The URL of `waitscope view` on one of the folder's traces. All tests share its server. */
export async function viewOf(trace) {
  if (!servers.has(trace)) {
    servers.set(trace, serve(program, resolve(folder, trace)));
  }
  return (await servers.get(trace)).url;
}

/** The same test of a trace's file and of its `view`. Its body also gets the URL. */
export function fileAndViewTest(name, trace, body) {
  pageTest(`${name}, in a file`, (page) => body(page, analyze(trace).url));
  pageTest(`${name}, in view`, async (page) => body(page, await viewOf(trace)));
}

/**
 * A test that also fails at any request to another place, and at any message in the console but those
 * that `expected` matches.
 */
export function pageTest(name, body, { skip = false, expected = /^$/ } = {}) {
  test(name, { skip }, async () => {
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
      assert.deepEqual(
        complaints.filter((text) => !expected.test(text)),
        [],
      );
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

export function plot(page) {
  return page.locator('[role="application"][aria-busy="false"]');
}

export async function type(page, ...keys) {
  await plot(page).waitFor();
  for (const key of keys) {
    await page.keyboard.press(key);
  }
}

/** A point of the timeline: in the middle of a row or a counter, at a share of the width. */
export async function pointIn(page, label, share) {
  const canvas = await plot(page).boundingBox();
  const row = await page.locator(".labels").getByText(label, { exact: true }).boundingBox();
  return [canvas.x + share * canvas.width, row.y + row.height / 2];
}

export function tree(page, name) {
  return page.getByRole("tree", { name });
}

export function selectedValue(page, name) {
  return tree(page, name).locator('[aria-selected="true"] .value');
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

/** The first time in a text must be the true one, to the digits that it has. */
export function assertSeconds(text, expected) {
  const [, whole, decimals = "", unit] = /(\d+)(?:\.(\d+))?(?: (s|ms|[µu]s|ns)\b|$)/.exec(
    text.replaceAll(",", ""),
  );
  const size = { s: 1, ms: 1e-3, µs: 1e-6, us: 1e-6, ns: 1e-9 }[unit ?? "ns"];
  const error = Math.abs(Number(`${whole}.${decimals}`) * size - expected);
  assert.ok(error <= 0.51 * size * 10 ** -decimals.length, `${text} is not ${expected} s`);
}
