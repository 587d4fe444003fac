// Inflates what the Packer deflated. A key's suffixes say what its bytes are.
const NUMBERS = { u1: Uint8Array, u4: Uint32Array, f4: Float32Array, f8: Float64Array };

/** Undoes the Packer's `_in_steps`. */
function fromSteps(buffer, Numbers) {
  const [width, depth] = new Float32Array(buffer, 0, 2);
  const steps = new Float32Array(buffer, 8, width);
  const planes = new Uint8Array(buffer, 8 + 4 * width);
  const numbers = new Numbers(planes.length / depth);
  const rows = numbers.length / width;
  for (let column = 0; column < width; column++) {
    let count = 0;
    for (let row = 0; row < rows; row++) {
      let change = 0;
      for (let plane = 0; plane < depth; plane++) {
        change |= planes[plane * numbers.length + column * rows + row] << 8 * plane;
      }
      count = (count + (change >>> 1 ^ -(change & 1))) | 0;
      numbers[row * width + column] = count * steps[column];
    }
  }
  return numbers;
}

async function inflate(key, bytes) {
  const [_, kind, steps] = key.split(".");
  const blob = new Blob([bytes]);
  if (kind === "jpeg") return createImageBitmap(blob, { colorSpaceConversion: "none" });
  const whole = new Response(blob.stream().pipeThrough(new DecompressionStream("deflate")));
  if (!(kind in NUMBERS)) return whole[kind]();
  const buffer = await whole.arrayBuffer();
  return steps ? fromSteps(buffer, NUMBERS[kind]) : new NUMBERS[kind](buffer);
}

/** By key, reusing whatever is `known` already. */
export async function unpack(blobs, known = {}) {
  const entry = async ([key, bytes]) => [key, known[key] ?? (await inflate(key, bytes))];
  return Object.fromEntries(await Promise.all(Object.entries(blobs).map(entry)));
}

/** A copy of a scene, with the value at the end of each of the patch's paths replaced. */
export function patched(scene, patch) {
  const copy = structuredClone(scene);
  for (const [path, value] of patch) {
    path.slice(0, -1).reduce((part, key) => part[key], copy)[path.at(-1)] = value;
  }
  return copy;
}
