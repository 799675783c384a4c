import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium, firefox } from "playwright-core";

export const laptop = { width: 1366, height: 720 };

function pathOf(program) {
  return execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();
}

export function launchChromium() {
  return chromium.launch({
    executablePath: pathOf("chromium"),
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
}

/**
 * The system's own Firefox, through WebDriver BiDi. Playwright's usual one is a patched build. From 1.65
 * on, Playwright sends a command that Firefox 153 ESR lacks, so package.json stays at 1.64.
 */
export function launchFirefox() {
  return firefox.launch({ channel: "moz-firefox", executablePath: pathOf("firefox") });
}

/** Starts `waitscope view`, and waits for its URL. */
export async function serve(waitscope, ...words) {
  const child = spawn(waitscope, ["view", ...words], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  if (typeof url !== "string") {
    throw new Error(`waitscope view ${words.join(" ")} has failed`);
  }
  return { url, stop: () => child.kill() && ended };
}
