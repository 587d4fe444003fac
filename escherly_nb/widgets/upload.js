// Sends the chosen file in parts, since Jupyter drops the connection on a message over 10 MB.
const PART = 2 ** 21;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = Object.assign(document.createElement("button"), {
    className: "jupyter-widgets jupyter-button widget-button",
    textContent: "Upload",
    onclick: () => input.click(),
  });
  button.style.width = "80px";
  input.accept = "image/*,video/*,.heic,.heif";
  input.onchange = async () => {
    const [file] = input.files;
    for (let start = 0; file && start <= file.size; start += PART) {
      const part = await file.slice(start, start + PART).arrayBuffer();
      const last = start + PART > file.size;
      model.send({ name: file.name, first: start === 0, last }, undefined, [part]);
    }
    input.value = "";
  };
  el.append(button, input);
}

export default { render };
