// JSON-RPC with a language server, over its standard input and output.
const { spawn } = require("child_process");

class Connection {
  #process;
  #unread = Buffer.alloc(0);
  #awaited = new Map();
  #lastId = 0;
  #ended = false;

  // `onEnd` is told why, unless `close` was the cause.
  constructor(program, parameters, onNotification, onEnd) {
    this.#process = spawn(program, parameters, { stdio: ["pipe", "pipe", "inherit"] });
    const fail = (reason) => this.#end() && onEnd(reason);
    this.#process.on("error", (error) => fail(error.message));
    this.#process.on("exit", (status, signal) => fail(`it ended with ${signal ?? `status ${status}`}`));
    this.#process.stdin.on("error", (error) => fail(error.message));
    this.#process.stdout.on("data", (bytes) => {
      this.#unread = Buffer.concat([this.#unread, bytes]);
      for (let message; (message = this.#take()); ) {
        if (message.method) onNotification(message.method, message.params);
        else this.#settle(message);
      }
    });
  }

  notify(method, params) {
    this.#send({ method, params });
  }

  // Gives null once the server has ended.
  request(method, params) {
    if (this.#ended) return Promise.resolve(null);
    const id = ++this.#lastId;
    this.#send({ id, method, params });
    return new Promise((resolve, reject) => this.#awaited.set(id, { resolve, reject }));
  }

  async close() {
    await this.request("shutdown");
    this.notify("exit");
    this.#end();
  }

  #send(message) {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    if (!this.#ended) this.#process.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  #take() {
    const gap = this.#unread.indexOf("\r\n\r\n");
    if (gap < 0) return null;
    const start = gap + 4;
    const end = start + Number(/Content-Length: (\d+)/i.exec(this.#unread.toString("ascii", 0, gap))?.[1]);
    if (!(end <= this.#unread.length)) return null;
    const body = this.#unread.toString("utf8", start, end);
    this.#unread = this.#unread.subarray(end);
    return JSON.parse(body);
  }

  #settle({ id, result, error }) {
    const caller = this.#awaited.get(id);
    this.#awaited.delete(id);
    if (error) caller?.reject(new Error(error.message));
    else caller?.resolve(result);
  }

  // Whether it was still running.
  #end() {
    const wasRunning = !this.#ended;
    this.#ended = true;
    for (const id of this.#awaited.keys()) this.#settle({ id, result: null });
    return wasRunning;
  }
}

module.exports = { Connection };
