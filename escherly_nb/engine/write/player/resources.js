// What a scene keeps on the graphics card. Each thing is made when first asked for, and freed
// after a frame that does without it, so a changed scene uploads only what has changed.
import { link } from "./programs.js";

const SAMPLES = 4;
const TABLE_ROW = 1024;

/** RGBA bytes, or a decoded photograph, at the next mipmap level. */
function halved(pixels, width, height) {
  const [across, down] = [width >> 1 || 1, height >> 1 || 1];
  if (!(pixels instanceof Uint8Array)) {
    const canvas = new OffscreenCanvas(across, down);
    canvas.getContext("2d").drawImage(pixels, 0, 0, across, down);
    return [canvas, across, down];
  }
  const [right, below] = [4 * (width > 1), 4 * width * (height > 1)];
  const half = Uint8Array.from({ length: 4 * across * down }, (_, n) => {
    const [column, row] = [(n >> 2) % across, Math.floor(n / 4 / across)];
    const at = 8 * (row * width + column) + n % 4;
    return (pixels[at] + pixels[at + right] + pixels[at + below] + pixels[at + right + below] +
      2) >> 2;
  });
  return [half, across, down];
}

/** A `Painted` texture. Each polygon is outlined too, or cracks would show between them. */
function painted({ background, ...parts }, arrays, side) {
  const [points, starts, colors] = ["points", "starts", "colors"].map((n) => arrays[parts[n].key]);
  const canvas = new OffscreenCanvas(side, side);
  const pen = canvas.getContext("2d", { willReadFrequently: true }); // which keeps it on the CPU
  pen.lineJoin = "bevel";
  pen.fillStyle = background;
  pen.fillRect(0, 0, side, side);
  for (let number = 0; number + 1 < starts.length; number++) {
    pen.fillStyle = pen.strokeStyle = `rgb(${colors.subarray(3 * number, 3 * number + 3)})`;
    pen.beginPath();
    for (let at = starts[number]; at < starts[number + 1]; at++) {
      pen.lineTo(points[2 * at], points[2 * at + 1]);
    }
    pen.closePath();
    pen.fill();
    pen.stroke();
  }
  return canvas;
}

export class Resources {
  #kept = new Map();
  #wanted = new Set();

  constructor(gl) {
    this.gl = gl;
    this.arrays = {};
  }

  sweep() {
    for (const [key, { parts }] of this.#kept) {
      if (this.#wanted.has(key)) continue;
      for (const [kind, part] of parts) this.gl[`delete${kind}`](part);
      this.#kept.delete(key);
    }
    this.#wanted.clear();
  }

  /** `make` gets a function that creates an object of a kind, or takes charge of one. */
  #keep(names, make) {
    const [key, parts] = [names.join(), []];
    const own = (kind, part = this.gl[`create${kind}`]()) => (parts.push([kind, part]), part);
    if (!this.#kept.has(key)) this.#kept.set(key, { parts, value: make(own) });
    this.#wanted.add(key);
    return this.#kept.get(key).value;
  }

  program({ vertex, fragment }) {
    return this.#keep([vertex, fragment], (own) => {
      const linked = link(this.gl, this.arrays[vertex], this.arrays[fragment]);
      own("Program", linked.program);
      return linked;
    });
  }

  buffer(use, { key }) {
    return this.#keep([use, key], (own) => {
      const buffer = own("Buffer");
      this.gl.bindBuffer(use, buffer);
      this.gl.bufferData(use, this.arrays[key], this.gl.STATIC_DRAW);
      return buffer;
    });
  }

  texture({ pixels: { key, shape }, polygons, srgb, repeat, mipmaps, nearest }) {
    return this.#keep(
      [key ?? JSON.stringify(polygons), shape, srgb, repeat, mipmaps, nearest],
      (own) => {
        const { gl } = this;
        let [pixels, height, width, parts = 1] = [this.arrays[key], ...shape];
        if (polygons) pixels = painted(polygons, this.arrays, width);
        // WebGL2 guarantees only 2,048 px. A picture with mipmaps can do without its finest.
        while (mipmaps && Math.max(width, height) > gl.getParameter(gl.MAX_TEXTURE_SIZE)) {
          [pixels, width, height] = halved(pixels, width, height);
        }
        if (pixels instanceof Float32Array) {
          const [layout, channels] = parts === 1 ? [gl.R32F, gl.RED] : [gl.RGBA32F, gl.RGBA];
          const texture = this.#blank(own, [width, height], layout, gl.NEAREST);
          gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, channels, gl.FLOAT, pixels);
          return texture;
        }
        const blend = mipmaps ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR;
        const filter = nearest ? gl.NEAREST : blend;
        const texture = this.#blank(own, [width, height], this.#layout(srgb), filter, repeat);
        gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        if (mipmaps) gl.generateMipmap(gl.TEXTURE_2D);
        return texture;
      },
    );
  }

  /** A long list of numbers that changes with every frame. */
  table(path, numbers) {
    const { gl } = this;
    const size = [TABLE_ROW, Math.ceil(numbers.length / TABLE_ROW)];
    const texture = this.#keep(
      ["table", path, size],
      (own) => this.#blank(own, size, gl.R32F, gl.NEAREST),
    );
    const rows = new Float32Array(size[0] * size[1]);
    rows.set(numbers);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, ...size, gl.RED, gl.FLOAT, rows);
    return texture;
  }

  /** A pass draws into `canvas`. Its `texture` is in `resolved`, which may be the same. */
  surface(path, { name, target: { srgb, multisample }, draws }, size) {
    const deep = draws.some((draw) => draw.depth_test);
    return this.#keep(["surface", path, name, size, srgb, multisample, deep], (own) => {
      const { gl } = this;
      const framebuffer = () => {
        const made = own("Framebuffer");
        gl.bindFramebuffer(gl.FRAMEBUFFER, made);
        return made;
      };
      const attach = (place, layout) => {
        const buffer = own("Renderbuffer");
        gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
        gl.renderbufferStorageMultisample(gl.RENDERBUFFER, multisample * SAMPLES, layout, ...size);
        gl.framebufferRenderbuffer(gl.FRAMEBUFFER, place, gl.RENDERBUFFER, buffer);
      };
      const texture = this.#blank(own, size, this.#layout(srgb), gl.LINEAR);
      const resolved = framebuffer();
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      const canvas = multisample ? framebuffer() : resolved;
      if (multisample) attach(gl.COLOR_ATTACHMENT0, this.#layout(srgb));
      if (deep) attach(gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24);
      return { canvas, resolved, texture, size };
    });
  }

  #layout(srgb) {
    return srgb ? this.gl.SRGB8_ALPHA8 : this.gl.RGBA8;
  }

  #blank(own, size, layout, filter, repeat = false) {
    const { gl } = this;
    const [longest, limit] = [Math.max(...size), gl.getParameter(gl.MAX_TEXTURE_SIZE)];
    if (longest > limit) throw new Error(`a texture of ${longest} px is past its ${limit}`);
    const texture = own("Texture");
    const levels = filter === gl.LINEAR_MIPMAP_LINEAR ? 32 - Math.clz32(longest) : 1;
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, levels, layout, ...size);
    const set = (name, value) => gl.texParameteri(gl.TEXTURE_2D, gl[`TEXTURE_${name}`], value);
    set("MIN_FILTER", filter);
    set("MAG_FILTER", filter === gl.NEAREST ? filter : gl.LINEAR);
    for (const axis of "ST") set(`WRAP_${axis}`, repeat ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    return texture;
  }
}
