/** Settles when the browser has read the whole file. */
const whole = new Promise<void>((resolve) => {
  document.addEventListener("DOMContentLoaded", () => resolve());
});

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) {
    bytes[index] = text.charCodeAt(index);
  }
  return bytes;
}

/** A mark of direction in a name would turn the words around it backward, so it is shown as a stand-in. */
export function parseData(json: string): unknown {
  return JSON.parse(json.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd"));
}

/** A part is JSON, deflated, in base64. Only the overview comes before this script. */
export async function readPart<Part>(name: string): Promise<Part> {
  if (name !== "overview") {
    await whole;
  }
  try {
    const bytes = bytesOf(document.getElementById(`part-${name}`)?.textContent ?? "");
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return parseData(await new Response(stream).text()) as Part;
  } catch (cause) {
    throw new Error(
      "DecompressionStream" in window
        ? `This file is cut short or damaged: its ${name} cannot be read.`
        : "This report needs a browser from 2023 or later.",
      { cause },
    );
  }
}
