/** The error of a request that was stopped. */
export class Stopped extends Error {}

/** One of the Go programs, in a worker so that the page never waits for it. */
export class Solver {
  /** @type {Promise<WebAssembly.Module> | undefined} */
  #program;
  /** @type {Worker | undefined} */
  #worker;
  /** @type {((error: Error) => void) | undefined} */
  #reject;
  /**
   * The files that the worker has.
   * @type {State | undefined}
   */
  #files;
  /** When the request that is running began, or Infinity if none is. */
  began = Infinity;
  loaded = false;

  /** @param {string} url of the program, compressed by gzip */
  constructor(url) {
    this.url = url;
  }

  async #compile() {
    const response = await fetch(this.url);
    if (!response.ok || !response.body) {
      throw new Error(`${this.url} is missing (${response.status})`);
    }
    const unpacked = response.body.pipeThrough(new DecompressionStream("gzip"));
    return WebAssembly.compileStreaming(new Response(unpacked, { headers: { "Content-Type": "application/wasm" } }));
  }

  /**
   * Asks one question. The last must have been answered or stopped.
   * @param {Question} question
   * @param {State | undefined} files in base 64, by name; a new object whenever they change
   * @returns {Promise<Scene>}
   */
  ask(question, files) {
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      this.#program ??= this.#compile();
      this.#program.then(
        (program) => {
          this.loaded = true;
          if (this.#reject === reject) {
            this.#send(program, question, files, resolve);
          }
        },
        (error) => {
          this.#program = undefined;
          reject(error);
        },
      );
    });
  }

  /**
   * @param {WebAssembly.Module} program
   * @param {Question} question
   * @param {State | undefined} files
   * @param {(scene: Scene) => void} resolve
   */
  #send(program, question, files, resolve) {
    if (!this.#worker) {
      this.#worker = new Worker("worker.js");
      this.#worker.onerror = () => this.stop(new Error("its worker did not start"));
      this.#worker.postMessage(program);
    }
    this.#worker.onmessage = ({ data }) => {
      if (data.answer === undefined) {
        this.stop(new Error(data.failure));
        return;
      }
      this.began = Infinity;
      this.#reject = undefined;
      resolve(JSON.parse(data.answer));
    };
    this.#worker.postMessage(JSON.stringify(files === this.#files ? question : { ...question, files }));
    this.#files = files;
    this.began = performance.now();
  }

  /**
   * Ends the request that is running, if one is. A busy worker reads no messages, so it is replaced.
   * @param {Error} reason
   */
  stop(reason = new Stopped()) {
    this.#worker?.terminate();
    this.#reject?.(reason);
    this.#worker = this.#reject = this.#files = undefined;
    this.began = Infinity;
  }
}
