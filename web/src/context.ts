import type { Report } from "./data/report";
import type { Store } from "./state";
import type { Palette } from "./ui/palette";

/** What every view is made with. */
export interface Context {
  report: Report;
  store: Store;
  palette: Palette;
}

/** An index from the URL, which may be that of another report; -1 if it is out of range. */
export function checked(index: number, count: number): number {
  return index < count ? index : -1;
}
