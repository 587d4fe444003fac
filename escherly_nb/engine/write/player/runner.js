// Runs a scene's passes on a canvas, as gl/runner.py does off screen, in a single tile.
import { matrixSide, setUniform } from "./programs.js";
import { Resources } from "./resources.js";

const ATTRIBUTES = 16;
const SLICE = 200_000; // corners, of which a software driver draws a few such slices in a second

export class Runner {
  /** Whether to use the rough draws, no square larger than the picture, and one sample a pixel. */
  rough = false;
  /** If a reader has moved it, the canvas is one tile of a picture that is `zoom` times as large. */
  view = null;

  /** The steps that are left of a picture which is being drawn gradually. */
  job = null;

  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
    if (!gl) throw new Error("it has no WebGL2");
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    this.gl = gl;
    this.resources = new Resources(gl);
    const limits = [gl.MAX_RENDERBUFFER_SIZE, gl.MAX_TEXTURE_SIZE].map((n) => gl.getParameter(n));
    this.largest = Math.min(...limits, 4096);
  }

  release() {
    if (!this.gl.isContextLost()) this.gl.getExtension("WEBGL_lose_context")?.loseContext();
  }

  /** Call back once the graphics card has done all that it has been given. */
  whenDrawn(then) {
    const { gl } = this;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    const look = () => {
      if (gl.isContextLost()) return;
      if (gl.getSyncParameter(fence, gl.SYNC_STATUS) !== gl.SIGNALED) return setTimeout(look, 5);
      gl.deleteSync(fence);
      then();
    };
    look();
  }

  /**
   * `live` gives the phases of a scene's oscillators, and any uniforms that a person sets.
   * With something to call `afterward`, it draws a slice at a time, and a later draw cuts it short.
   */
  draw({ scene, arrays }, size, time, still, live, afterward) {
    this.resources.arrays = arrays;
    const screen = { canvas: null, resolved: null, size };
    const job = (this.job = this.#play(scene, "", screen, time, still, live));
    const goOn = () => {
      if (job !== this.job) return;
      while (!job.next().done) if (afterward) return this.whenDrawn(goOn);
      this.job = null;
      this.resources.sweep();
      if (afterward) this.whenDrawn(afterward);
    };
    goOn();
  }

  /** Runs a scene onto a `screen`. An inset's `path` keeps its names apart from all others. */
  *#play(scene, path, screen, time, still, live) {
    const [{ gl, resources }, { size }] = [this, screen];
    const [textures, surfaces] = [new Map(), new Map()];
    for (const [name, texture] of Object.entries(scene.textures)) {
      textures.set(name, resources.texture(texture));
    }
    for (const [name, inset] of Object.entries(scene.insets)) {
      const sides = size.map((n, axis) => Math.min(Math.ceil(n * inset.share[axis]), this.largest));
      const surface = resources.surface(path, { name, target: {}, draws: [] }, sides);
      yield* this.#play(inset, `${path}${name}/`, surface, still ? inset.still : time, still, live);
      textures.set(name, surface.texture);
    }
    const { phases, uniforms } = live(scene, size, time);
    if (phases) textures.set("phases", resources.table(path, phases));
    for (const step of scene.passes) {
      const { side, still_scale } = step.target;
      const finer = still && !this.rough && Math.max(...size) * still_scale <= this.largest;
      const most = this.rough ? Math.max(...size) : this.largest;
      const sides = size.map((n) => Math.min((side ?? n) * (finer ? still_scale : 1), most));
      const target = { ...step.target, multisample: step.target.multisample && !this.rough };
      surfaces.set(step, resources.surface(path, { ...step, target }, sides));
      textures.set(step.name, surfaces.get(step).texture);
    }
    const { zoom = 1, x = 0, y = 0 } = !path && this.view || {};
    const [resolution, tile_box] = [size.map((n) => n * zoom), [x * size[0], y * size[1], ...size]];
    const frame = { ...scene.uniforms, ...uniforms, resolution, time, tile_box };
    const active = scene.passes.filter(({ active }) => active[0] <= time && time < active[1]);
    for (const step of active) {
      const surface = surfaces.get(step);
      textures.set(step.name, surface.texture); // passes of one name take turns
      if (time >= step.settles && surface.drawn === scene && surface.rough === this.rough) continue;
      [surface.rough, surface.drawn] = [this.rough, null];
      yield* this.#run(this.rough && step.rough || step.draws, surface, frame, textures);
      surface.drawn = time >= step.settles ? scene : null;
    }
    const { name, target } = active.at(-1);
    const show = {
      ...scene.screen,
      inputs: { picture: name },
      uniforms: { decoded: +target.srgb, resolution: size, tile_box: [0, 0, ...size] },
    };
    if (!path && (gl.canvas.width !== size[0] || gl.canvas.height !== size[1])) {
      [gl.canvas.width, gl.canvas.height] = size; // which clears it, and so comes last
    }
    yield* this.#run([show], screen, frame, textures);
    // A pass that is at rest may be wanted again at any moment, and so may the other draws.
    for (const { draws, rough } of scene.passes) {
      for (const draw of [...draws, ...rough ?? []]) resources.program(draw);
    }
  }

  *#run(draws, { canvas, resolved, size }, frame, textures) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, canvas);
    gl.viewport(0, 0, ...size);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    for (const draw of draws) {
      yield* this.#draw(draw, { ...frame, target_size: size, ...draw.uniforms }, textures);
    }
    if (resolved === canvas) return;
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, resolved);
    gl.blitFramebuffer(0, 0, ...size, 0, 0, ...size, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }

  *#draw(draw, values, textures) {
    const { gl, resources } = this;
    const { program, uniforms, attributes } = resources.program(draw);
    gl.useProgram(program);
    let units = 0;
    for (const uniform of uniforms) {
      if (uniform.type === gl.SAMPLER_2D) {
        gl.activeTexture(gl.TEXTURE0 + units); // first, since making a texture binds it
        const { name } = uniform;
        const own = draw.textures[name];
        const texture = own ? resources.texture(own) : textures.get(draw.inputs[name] ?? name);
        if (!texture) throw new Error(`the uniform ${name} was given no value`);
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.uniform1i(uniform.location, units++);
      } else setUniform(gl, uniform, values[uniform.name]);
    }
    for (let location = 0; location < ATTRIBUTES; location++) gl.disableVertexAttribArray(location);

    gl[draw.depth_test ? "enable" : "disable"](gl.DEPTH_TEST);
    gl[draw.cull ? "enable" : "disable"](gl.CULL_FACE);
    gl[draw.blend ? "enable" : "disable"](gl.BLEND);
    gl.depthMask(draw.depth_write);
    const rows = (table) => Object.values(table)[0]?.shape[0] ?? 1;
    const corners = draw.triangles ? 3 * draw.triangles.shape[0] : rows(draw.vertices);
    const use = gl.ELEMENT_ARRAY_BUFFER;
    if (draw.triangles) gl.bindBuffer(use, resources.buffer(use, draw.triangles));
    const counts = resources.arrays[draw.vertex].includes("gl_InstanceID"); // a slice starts it again
    const atOnce = counts ? Infinity : Math.ceil(SLICE / corners);
    for (let first = 0; first < rows(draw.instances); first += atOnce) {
      const count = Math.min(atOnce, rows(draw.instances) - first);
      for (const attribute of attributes) this.#feed(attribute, draw, first);
      if (draw.triangles) {
        gl.drawElementsInstanced(gl.TRIANGLES, corners, gl.UNSIGNED_INT, 0, count);
      } else gl.drawArraysInstanced(gl.TRIANGLES, 0, corners, count);
      if (count * corners > SLICE / 4) yield;
    }
  }

  #feed({ name, type, location }, { vertices, instances }, firstInstance) {
    const { gl } = this;
    const rows = vertices[name] ?? instances[name];
    if (!rows) return;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.resources.buffer(gl.ARRAY_BUFFER, rows));
    const [width, columns] = [
      rows.shape.slice(1).reduce((a, b) => a * b, 1),
      matrixSide(gl, type) || 1,
    ];
    for (let column = 0; column < columns; column++) {
      const [place, count] = [location + column, width / columns];
      gl.enableVertexAttribArray(place);
      const skipped = count * column + (name in instances ? firstInstance * width : 0);
      gl.vertexAttribPointer(place, count, gl.FLOAT, false, 4 * width, 4 * skipped);
      gl.vertexAttribDivisor(place, +(name in instances));
    }
  }
}
