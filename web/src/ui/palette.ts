import type { Metric, Region } from "../data/types";

// Okabe and Ito's colours, which stay apart for the colour-blind, each with its text's.
const waitColours = [
  { fill: "#d55e00", ink: "#fff" },
  { fill: "#0072b2", ink: "#fff" },
  { fill: "#e69f00", ink: "#000" },
  { fill: "#cc79a7", ink: "#000" },
  { fill: "#009e73", ink: "#000" },
  { fill: "#56b4e9", ink: "#000" },
  { fill: "#f0e442", ink: "#000" },
];

export const colouredPatterns = waitColours.length;
export const otherWaits = { fill: "#7a4b2a", ink: "#fff" };

// Samples of Viridis, whose brightness rises evenly.
const ramp = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

function viridis(share: number): string {
  const position = Math.min(Math.max(share, 0), 1) * (ramp.length - 1);
  const low = Math.min(Math.floor(position), ramp.length - 2);
  const mixed = ramp[low].map(
    (from, part) => from + (ramp[low + 1][part] - from) * (position - low),
  );
  return `rgb(${mixed.map(Math.round).join()})`;
}

/** The patterns that occur, largest first, without those that refine another. */
export function patternsOf(metrics: Metric[]): number[] {
  const isPattern = ({ isWait, total, parent }: Metric): boolean =>
    isWait && total > 0 && !(parent >= 0 && metrics[parent].isWait);
  return [...metrics.keys()]
    .filter((metric) => isPattern(metrics[metric]))
    .sort((a, b) => metrics[b].total - metrics[a].total);
}

/** Only waits have strong colours. */
export class Palette {
  private readonly patterns: number[];
  private readonly variables = new Map<string, string>();
  private readonly shades = new Map<Region, string>();

  constructor(private readonly metrics: Metric[]) {
    this.patterns = patternsOf(metrics);
  }

  forgetTheme(): void {
    this.variables.clear();
  }

  /** A variable of the style sheet, for a canvas. */
  of(variable: string): string {
    const colour =
      this.variables.get(variable) ??
      getComputedStyle(document.documentElement).getPropertyValue(`--${variable}`);
    this.variables.set(variable, colour);
    return colour;
  }

  /** Large values stand out from the ground: they are bright in the dark theme, and dark in the light one. */
  heat(share: number): string {
    return viridis(document.documentElement.dataset.theme === "dark" ? share : 1 - share);
  }

  heatGradient(): string {
    const stops = ramp.map((_, stop) => this.heat(stop / (ramp.length - 1)));
    return `linear-gradient(90deg,${stops.join()})`;
  }

  wait(metric: number): { fill: string; ink: string } {
    const place = this.patterns.indexOf(metric);
    if (place < 0 && this.metrics[metric].parent >= 0) {
      return this.wait(this.metrics[metric].parent);
    }
    return place >= 0 && place < colouredPatterns ? waitColours[place] : otherWaits;
  }

  /** The name of a region's variable. */
  shade(region: Region): string {
    let shade = this.shades.get(region);
    if (shade === undefined) {
      let hash = 0;
      for (let index = 0; index < region.name.length; index++) {
        hash = (hash * 31 + region.name.charCodeAt(index)) % 65521;
      }
      shade = region.kind === "user" || region.isWork ? `work-${hash % 5}` : region.kind;
      this.shades.set(region, shade);
    }
    return shade;
  }
}
