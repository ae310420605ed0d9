// A model on loopback that says what the test tells it to.

import { once } from "node:events";
import http from "node:http";
import { text as readText } from "node:stream/consumers";
import { until } from "../../window/harness/wait.js";

export class Model {
  /** Requests of the conversation that the test has not taken yet. */
  waiting = [];
  /** While it is set, each of them fails with this message. */
  refusal;
  #replies = 0;

  /** `isAside` picks out the requests that an agent makes for itself, such as for a title. */
  constructor(wire, isAside = (body) => !body.tools?.length) {
    this.server = http.createServer(async (request, response) => {
      const text = await readText(request).catch(() => "");
      if (request.method !== "POST" || !wire.path.test(request.url)) return response.writeHead(404).end();
      const body = JSON.parse(text || "{}");
      const reply = (answer) => this.#stream(response, wire.events(answer, `reply_${++this.#replies}`, body));
      if (isAside(body)) reply({ text: "Greetings" });
      else if (this.refusal) this.#refuse(response);
      else this.waiting.push({ text, reply });
    });
  }

  async listen() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.server.address().port}`;
  }

  /** The agent's next request. It stays open until `reply({text})` or `reply({tool, input})`. */
  next() {
    return until(() => this.waiting.shift(), "a request to the model");
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }

  #refuse(response) {
    const error = { type: "invalid_request_error", code: 400, message: this.refusal };
    response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
  }

  #stream(response, events) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}
