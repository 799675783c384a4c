import { readPart } from "./parts";
import { Profile } from "./profile";
import type { Server } from "./server";
import { Structure } from "./structure";
import { Timeline } from "./timeline";
import type { CommunicationPart, Overview, StructurePart, TimelinePart, ValuesPart } from "./types";

function once<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => (made ??= make());
}

/** All that the file holds. A large part is unpacked when a view first needs it. */
export class Report {
  constructor(
    readonly overview: Overview,
    readonly server: Server,
  ) {}

  readonly structure = once(async () => new Structure(await readPart<StructurePart>("structure")));

  readonly profile = once(async () => {
    const values = await readPart<ValuesPart>("values");
    return new Profile(this.overview.metrics, await this.structure(), values.metrics);
  });

  readonly timeline = once(
    async () => new Timeline(await readPart<TimelinePart>("timeline"), this.server),
  );

  readonly communication = once(() => readPart<CommunicationPart>("communication"));
}
