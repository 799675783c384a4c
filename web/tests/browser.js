import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const laptop = { width: 1366, height: 720 };

export function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
}

/** Starts `waitscope view`, and waits for its URL. */
export async function serve(waitscope, trace) {
  const child = spawn(waitscope, ["view", trace], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  if (typeof url !== "string") {
    throw new Error(`waitscope view ${trace} has failed`);
  }
  return { url, stop: () => child.kill() && ended };
}
