function digits(value: number): string {
  return Math.abs(value) >= 99.95 ? count(value) : value.toPrecision(3);
}

export function count(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

const timeUnits: [name: string, seconds: number][] = [
  ["s", 1],
  ["ms", 1e-3],
  ["µs", 1e-6],
  ["ns", 1e-9],
];

export function seconds(value: number): string {
  const [name, size] =
    timeUnits.find((unit) => Math.abs(value) >= unit[1] * 0.9995) ?? timeUnits[3];
  return value === 0 ? "0 s" : `${digits(value / size)} ${name}`;
}

export function nanoseconds(value: number): string {
  return seconds(value / 1e9);
}

/** A point in time, with the digits that tell it from one that is `step` later. */
export function instant(time: number, step: number, largest = time): string {
  const [name, size] = timeUnits.find((unit) => largest / 1e9 >= unit[1]) ?? timeUnits[3];
  const decimals = Math.ceil(Math.log10((size * 1e9) / Math.max(step, 1)) - 1e-9);
  return `${(time / 1e9 / size).toFixed(Math.max(decimals, 0))} ${name}`;
}

export function bytes(value: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(value), 1)) / 10), 6);
  const scaled = value / 1024 ** power;
  return `${Number.isInteger(scaled) ? count(scaled) : digits(scaled)} ${units[power]}`;
}

export function percent(share: number): string {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

export function amount(value: number, unit: string): string {
  if (unit === "s") {
    return seconds(value);
  }
  if (unit === "bytes") {
    return bytes(value);
  }
  const plain = Number.isInteger(value) ? count(value) : digits(value);
  const number = Math.abs(value) >= 1e12 ? value.toExponential(2) : plain;
  return ["count", "#", ""].includes(unit) ? number : `${number} ${unit.replace(/^#/, "")}`;
}

/** The terminal's words have "<-" between a function and its caller. */
export function withArrows(text: string): string {
  return text.replaceAll(" <- ", " ← ");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
