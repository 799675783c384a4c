import { unlessToldAlready, type Server } from "../data/server";

/** Shows the answer to the latest question. It asks one at a time, and skips those that are out of date. */
export class Lookup<Question, Answer> {
  private key = "";
  private failedKey?: string;
  private wanted?: { question: Question };
  private isAsking = false;

  constructor(
    private readonly server: Server,
    private readonly find: (question: Question) => Promise<Answer>,
    private readonly show: (answer: Answer) => void,
    /** Takes the last answer away, which must not stand under a new question. */
    private readonly showFailure: () => void = () => undefined,
  ) {}

  get isBusy(): boolean {
    return this.isAsking;
  }

  /** Says whether the question is a new one. */
  want(question: Question): boolean {
    const key = JSON.stringify([question, this.server.attempt]);
    // A failed question is asked again once the server has answered another.
    const mayWorkNow = key === this.failedKey && this.server.failure === "";
    if (key === this.key && !mayWorkNow) {
      return false;
    }
    this.failedKey = undefined;
    this.key = key;
    this.wanted = { question };
    if (!this.isAsking) {
      void this.ask();
    }
    return true;
  }

  private async ask(): Promise<void> {
    this.isAsking = true;
    let found: { answer: Answer } | undefined;
    while (this.wanted) {
      const { question } = this.wanted;
      this.wanted = undefined;
      found = await this.find(question).then((answer) => ({ answer }), unlessToldAlready);
    }
    this.isAsking = false;
    if (found) {
      this.show(found.answer);
    } else {
      this.failedKey = this.key;
      this.showFailure();
    }
  }
}
