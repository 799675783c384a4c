import { parseData } from "./parts";
import type { Link, PackedContents, PackedPiece, SqlTable, TableSchema } from "./types";

/** A mistake of the user's, in words. */
export interface Refusal {
  error: string;
}

/** What `waitscope view` answers on the routes that the page asks. */
interface Answers {
  window: PackedPiece[];
  waits: number[];
  links: Link[];
  contents: PackedContents[];
  whatif: { verdict: string; limits: string } | Refusal;
  sql: { tables: SqlTable[]; hasMore: boolean } | Refusal;
  schema: TableSchema[];
}

// A tunnel may drop a request now and then. These are the milliseconds before each further try.
const pauses = [200, 600, 1500];

async function fetchText(url: string): Promise<{ status: number; text: string } | undefined> {
  for (const pause of [0, ...pauses]) {
    if (pause > 0) {
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
    try {
      const response = await fetch(url);
      // These come from a proxy in between.
      if (![502, 503, 504].includes(response.status)) {
        return { status: response.status, text: await response.text() };
      }
    } catch {
      continue;
    }
  }
  return undefined;
}

function urlOf(route: keyof Answers, parameters: Record<string, string>): string {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return `${route}?${new URLSearchParams({ token, ...parameters }).toString()}`;
}

function failureOf(answer: { status: number; text: string } | undefined): string {
  if (!answer) {
    return "waitscope view does not answer. Check that it runs, and any tunnel to it.";
  }
  if (answer.status === 403) {
    return "waitscope view has been started again. Use its new URL.";
  }
  return answer.status === 414
    ? "That is too long to send from a browser. waitscope query takes any length."
    : `waitscope view has failed: ${answer.text}`;
}

/** The line to `waitscope view`. It keeps the state that the page's header shows. */
export class Server {
  /** How many requests are on their way. */
  pending = 0;
  /** Why the last request has failed, if it has. */
  failure = "";
  /** Grows when the user asks to try again, so that views repeat their requests. */
  attempt = 0;

  constructor(private readonly onChange: () => void) {}

  async ask<Route extends keyof Answers>(
    route: Route,
    parameters: Record<string, string> = {},
  ): Promise<Answers[Route]> {
    this.pending++;
    this.onChange();
    const answer = await fetchText(urlOf(route, parameters));
    this.pending--;
    this.failure = answer?.status === 200 ? "" : failureOf(answer);
    this.onChange();
    if (answer?.status !== 200) {
      throw new ServerFailure(this.failure);
    }
    return parseData(answer.text) as Answers[Route];
  }

  /** For a page that is closing, and cannot wait for the answer. */
  tell(route: keyof Answers, parameters: Record<string, string>): void {
    fetch(urlOf(route, parameters), { keepalive: true }).catch(() => undefined);
  }
}

export class ServerFailure extends Error {}

/** For a promise's `catch`. The header tells of a failed request, so there is no more to do. */
export function unlessToldAlready(error: unknown): undefined {
  if (!(error instanceof ServerFailure)) {
    throw error;
  }
  return undefined;
}
