// `view` behind a tunnel that is slow, or drops requests.
import { once } from "node:events";
import { createServer, get } from "node:http";
import { expectText, pageTest, press, type, viewOf } from "./support.js";

/** Runs `body` with the URL of a proxy, which asks `gate` before it passes a request of the page's on. */
async function throughTunnel(trace, gate, body) {
  const target = new URL(await viewOf(trace));
  const proxy = createServer(async (request, response) => {
    if (!request.url.startsWith("/?") && !(await gate(request.url))) {
      // A browser repeats a request by itself if the connection closes before any answer.
      response.writeHead(200, { "content-length": 9 }).write("[", () => response.destroy());
      return;
    }
    get(new URL(request.url, target), { agent: false }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    await body(`http://127.0.0.1:${proxy.address().port}/${target.search}`);
  } finally {
    proxy.close();
    proxy.closeAllConnections();
  }
}

const ofDroppedRequests = { expected: /Failed to load resource/ };

pageTest("a slow server shows that it is loading, and loses no keys", async (page) => {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  await throughTunnel(
    "steps",
    () => opened,
    async (url) => {
      await page.goto(`${url}#view=timeline&location=1`);
      await page.getByRole("application").waitFor();
      for (const key of "nnny") {
        await page.keyboard.press(key);
      }
      await expectText(page.locator(".activity"), /^Loading…$/);
      open(true);
      await expectText(
        page.locator(".steps"),
        /^Rank 1 waits 400 ms .* at 1.80 s Rank 0 spends 500 ms in assemble/,
      );
      await expectText(page.locator(".activity"), /^$/);
    },
  );
});

pageTest(
  "a dropped request is asked again, without a word",
  async (page) => {
    const seen = new Set();
    const dropsEachOnce = (url) => seen.has(url) || !seen.add(url);
    await throughTunnel("chain", dropsEachOnce, async (url) => {
      await page.goto(url);
      await press(page, "Show in the timeline");
      await expectText(page.locator(".steps"), /^Rank 1 waits 40.0 s/);
      await expectText(page.locator(".activity"), /^$/);
    });
  },
  ofDroppedRequests,
);

pageTest(
  "a server that stays away is told of, and the page goes on when it is back",
  async (page) => {
    let isUp = false;
    await throughTunnel(
      "chain",
      () => isUp,
      async (url) => {
        await page.goto(`${url}#view=timeline&waiter=1&wait=10000000000`);
        await expectText(page.locator(".activity"), /^waitscope view does not answer.* Try again$/);
        isUp = true;
        await press(page, "Try again");
        await expectText(page.locator(".steps"), /^Rank 1 waits 40.0 s/);
        await expectText(page.locator(".activity"), /^$/);
      },
    );
  },
  ofDroppedRequests,
);

pageTest(
  "a stretch whose request has failed does not show the one before",
  async (page) => {
    let isUp = true;
    await throughTunnel(
      "chain",
      (url) => isUp || !url.startsWith("/contents"),
      async (url) => {
        await page.goto(`${url}#view=timeline&stretch=0,40000000000`);
        await expectText(page.locator(".patterns .entries"), /Late sender/);
        isUp = false;
        await type(page, "Shift+ArrowRight");
        await expectText(page.locator(".stretch .lists"), /^$/);
        isUp = true;
        await press(page, "Try again");
        await expectText(page.locator(".patterns .entries"), /Late sender/);
      },
    );
  },
  ofDroppedRequests,
);
