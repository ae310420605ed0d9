import { beforeEach, expect, test, vi } from "vitest";

let links = [];

/** A link whose far end the test plays. It answers `subscribe` by itself. */
function fakeLink() {
  let open = true;
  const link = {
    requests: [],
    isOpen: () => open,
    read(onData, onEnd) {
      // A byte at a time, so that lines and characters are split everywhere.
      link.send = (value) =>
        new TextEncoder().encode(`${JSON.stringify(value)}\n`).forEach((byte) => onData(Uint8Array.of(byte), () => {}));
      link.die = () => {
        open = false;
        onEnd();
      };
    },
    write(bytes) {
      const request = JSON.parse(new TextDecoder().decode(bytes));
      if (request.method === "subscribe") link.send({ reply: { id: request.id, value: null } });
      else link.requests.push(request);
    },
  };
  links.push(link);
  return link;
}

vi.mock("./link", () => ({ openEngineLink: async () => fakeLink() }));

beforeEach(() => {
  links = [];
  vi.resetModules();
});

test("replies find their calls in any order, with events between", async () => {
  const { call, onEvent } = await import("./connection");
  const events = [];
  onEvent((event) => events.push(event));
  const calls = [call("read_terminal", { terminal: "1" }), call("read_terminal", { terminal: "2" })];
  await vi.waitFor(() => expect(links[0].requests).toHaveLength(2));
  const [first, second] = links[0].requests;
  links[0].send({ reply: { id: second.id, value: "日本語" } });
  links[0].send({ event: { type: "agents" } });
  links[0].send({
    failure: { id: first.id, error: { code: "not-found", message: "Gone.", hint: "Look.", paths: [] } },
  });

  await expect(calls[0]).rejects.toMatchObject({ code: "not-found", message: "Gone.", hint: "Look." });
  expect(await calls[1]).toBe("日本語");
  expect(events).toEqual([{ type: "agents" }]);
});

test("when the engine dies, calls fail rather than being sent twice, and the link comes back", async () => {
  const { call, onReconnect } = await import("./connection");
  const back = new Promise((resolve) => onReconnect(resolve));
  const pending = call("list_sessions", {});
  await vi.waitFor(() => expect(links[0].requests).toHaveLength(1));
  links[0].die();
  await expect(pending).rejects.toMatchObject({ code: "disconnected" });
  await back;
  expect(links[1].requests).toEqual([]);
});

test("an engine that keeps dying is not restarted for ever", async () => {
  const { reconnect, useConnection } = await import("./connection");
  reconnect();
  while (useConnection.getState().connection.status !== "failed") {
    expect(links.length).toBeLessThan(10);
    await vi.waitFor(() => expect(useConnection.getState().connection.status).toBe("connected"));
    links.at(-1).die();
  }
  expect(useConnection.getState().connection.error.message).toMatch(/keeps stopping/);
});
