// node measure.js paint FILE               prints the seconds until the first card is painted
// node measure.js zoom WAITSCOPE TRACE     prints the median and the longest seconds of a zoom
import { pathToFileURL } from "node:url";
import { laptop, launchChromium, serve } from "../tests/browser.js";

async function paint(page, file) {
  await page.goto(pathToFileURL(file).href);
  await page.locator(".card").first().waitFor();
  // Nothing with content is painted before the overview, so its first paint is the page's.
  const entry = await page.waitForFunction(
    () => performance.getEntriesByName("first-contentful-paint")[0]?.startTime,
  );
  return [await entry.jsonValue()];
}

// From the turn of the wheel until the answer is drawn.
function timeZoom(canvas, deltaY) {
  const { x, y, width } = canvas.getBoundingClientRect();
  const start = performance.now();
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (canvas.ariaBusy === "false") {
        observer.disconnect();
        resolve(performance.now() - start);
      }
    });
    observer.observe(canvas, { attributeFilter: ["aria-busy"] });
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaY, clientX: x + width / 3, clientY: y }));
  });
}

async function zoom(page, waitscope, trace) {
  const server = await serve(waitscope, trace);
  try {
    await page.goto(`${server.url}#view=timeline`);
    const canvas = page.locator('[role="application"][aria-busy="false"]');
    const times = [];
    const halvings = 18;
    for (let step = 0; step < 2 * halvings; step++) {
      await page.waitForTimeout(300);
      times.push(await canvas.evaluate(timeZoom, step < halvings ? -240 : 240));
    }
    times.sort((a, b) => a - b);
    return [times[halvings], times.at(-1)];
  } finally {
    await server.stop();
  }
}

const [what, ...words] = process.argv.slice(2);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: laptop });
const milliseconds = await { paint, zoom }[what](page, ...words);
console.log(milliseconds.map((each) => each / 1000).join(" "));
await browser.close();
