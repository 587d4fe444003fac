// Every widget's messages to Python go through here.

/** Drops the message if the kernel has gone. A film plays on then, and timers still fire. */
export function tellPython(model, message, buffers) {
  try {
    model.send(message, undefined, buffers);
  } catch (error) {
    console.debug("Escherly could not reach the kernel.", error);
  }
}
