// Shader programs, and their uniforms.

/** A compiler's line numbers count our own preamble too, so quote each line in their place. */
function withLinesQuoted(log, source) {
  const lines = source.split("\n");
  const quoted = (_, number, complaint) => `${complaint}, in: ${lines[number - 1]?.trim()}`;
  return log.replace(/^ERROR: \d+:(\d+): (.*)/gm, quoted);
}

/** The linked pair, with what it reads. */
export function link(gl, vertex, fragment) {
  const program = gl.createProgram();
  const shaders = [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]].map((source) => {
    const shader = gl.createShader(source[0]);
    gl.shaderSource(shader, source[1]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    gl.deleteShader(shader); // it lasts as long as the program
    return shader;
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    const logs = shaders.map((shader, n) =>
      withLinesQuoted(gl.getShaderInfoLog(shader), [vertex, fragment][n])
    );
    throw new Error(logs.join("") || gl.getProgramInfoLog(program));
  }
  const active = (count, describe, locate) =>
    Array.from({ length: gl.getProgramParameter(program, count) }, (_, index) => {
      const { name, type } = gl[describe](program, index);
      return { name: name.replace(/\[0\]$/, ""), type, location: gl[locate](program, name) };
    });
  return {
    program,
    uniforms: active(gl.ACTIVE_UNIFORMS, "getActiveUniform", "getUniformLocation"),
    attributes: active(gl.ACTIVE_ATTRIBUTES, "getActiveAttrib", "getAttribLocation")
      .filter(({ location }) => location >= 0),
  };
}

/** The side of a square matrix of this type, or 0. */
export function matrixSide(gl, type) {
  return [2, 3, 4].find((side) => type === gl[`FLOAT_MAT${side}`]) ?? 0;
}

const LETTERS = { FLOAT: "f", INT: "i", BOOL: "i", UNSIGNED_INT: "ui" };
const SETTERS = Object.entries(LETTERS).flatMap(([kind, letter]) =>
  [1, 2, 3, 4].map((n) => [n > 1 ? `${kind}_VEC${n}` : kind, `uniform${n}${letter}v`])
);

/** A matrix may come as rows. */
export function setUniform(gl, { name, type, location }, value) {
  if (value === undefined) throw new Error(`the uniform ${name} was given no value`);
  const [numbers, side] = [[value].flat(3), matrixSide(gl, type)];
  if (side) gl[`uniformMatrix${side}fv`](location, Array.isArray(value[0]), numbers);
  else gl[SETTERS.find(([kind]) => gl[kind] === type)[1]](location, numbers);
}
