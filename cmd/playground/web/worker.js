// Runs a Go program with messages for its standard streams. The first message is the
// compiled program, and each later one is a request.

importScripts("wasm_exec.js");

/** @type {Uint8Array} */
let unread = new Uint8Array();
/** @type {(() => void) | undefined} */
let waiting;
let complaint = "";

fs.read = (descriptor, buffer, offset, length, position, done) => {
  if (unread.length === 0) {
    waiting = () => fs.read(descriptor, buffer, offset, length, position, done);
    return;
  }
  const part = unread.subarray(0, length);
  buffer.set(part, offset);
  unread = unread.subarray(part.length);
  done(null, part.length);
};

// The program writes each answer at one go.
fs.write = (descriptor, buffer, _offset, length, _position, done) => {
  const text = new TextDecoder().decode(buffer);
  if (descriptor === 1) {
    postMessage({ answer: text });
  } else {
    complaint += text;
  }
  done(null, length);
};

/** @param {WebAssembly.Module} program */
async function run(program) {
  try {
    const go = new Go();
    await go.run(await WebAssembly.instantiate(program, go.importObject));
  } catch (error) {
    complaint += String(error);
  }
  postMessage({ failure: complaint.split("\n")[0] });
}

self.onmessage = ({ data }) => {
  if (typeof data !== "string") {
    void run(data);
    return;
  }
  unread = new TextEncoder().encode(data);
  const resume = waiting;
  waiting = undefined;
  resume?.();
};
