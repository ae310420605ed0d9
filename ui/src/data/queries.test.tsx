import { act, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { createConnection } from "../host/connection";
import { engineQuery, fetchFresh, subscribe } from "./queries";
import { ConnectionContext, useEngineQuery } from "./useEngineQuery";

let hosts = 0;

/** A real connection to an engine that the test plays. It answers `subscribe` by itself. */
function engine() {
  const requests = [];
  let onData, onEnd;
  const send = (value) => onData(new TextEncoder().encode(`${JSON.stringify(value)}\n`), () => {});
  const connection = createConnection(`host ${++hosts}`, async () => {
    let isOpen = true;
    return {
      isOpen: () => isOpen,
      read: (data, end) => ([onData, onEnd] = [data, () => ((isOpen = false), end())]),
      write(bytes) {
        const request = JSON.parse(new TextDecoder().decode(bytes));
        if (request.method === "subscribe") send({ reply: { id: request.id, value: null } });
        else requests.push(request);
      },
    };
  });
  return {
    connection,
    requests,
    restart: () => onEnd(),
    emit: (event) => send({ event }),
    async answer(value) {
      await vi.waitFor(() => expect(requests).toHaveLength(1));
      await act(async () => send({ reply: { id: requests.shift().id, value } }));
    },
  };
}

const CHANGED = { type: "builtin_runs", session: "1" };
/** By the next task, every request that was going to be made has been. */
const nextTask = () => new Promise((done) => setTimeout(done));

function Turns({ name = "turns", ...settings }) {
  return <p data-testid={name}>{useEngineQuery("list_builtin_turns", { session: "1" }, settings).value?.join()}</p>;
}

const on = ({ connection }, child) => <ConnectionContext value={connection}>{child}</ConnectionContext>;
const shown = (name = "turns") => screen.getByTestId(name).textContent;

test("two engines' answers to the same request stay apart, and so do their events", async () => {
  const [here, there] = [engine(), engine()];
  render(
    <>
      {on(here, <Turns name="here" />)}
      {on(there, <Turns name="there" />)}
    </>,
  );
  await here.answer([1]);
  await there.answer([7]);
  expect([shown("here"), shown("there")]).toEqual(["1", "7"]);

  there.emit(CHANGED);
  await there.answer([7, 8]);
  expect([shown("here"), shown("there")]).toEqual(["1", "7,8"]);
  expect(here.requests).toEqual([]);
});

test("events during a fetch, the first or a later one, let its answer show and bring exactly one more", async () => {
  const host = engine();
  render(on(host, <Turns />));
  for (const turn of [1, 2]) {
    await vi.waitFor(() => expect(host.requests).toHaveLength(1));
    for (let count = 0; count < 50; count++) host.emit(CHANGED);
    await host.answer([turn]);
    expect(shown()).toBe(String(turn));
  }
  await host.answer([3]);
  expect(shown()).toBe("3");
  await nextTask();
  expect(host.requests).toEqual([]);
});

test("an answer that outlasts its readers is fetched again for the next, if an event came during its fetch", async () => {
  const host = engine();
  const { unmount } = render(on(host, <Turns gcTime={Infinity} />));
  await vi.waitFor(() => expect(host.requests).toHaveLength(1));
  unmount();
  host.emit(CHANGED);
  await host.answer([1]);
  await nextTask();
  expect(host.requests).toEqual([]);

  render(on(host, <Turns gcTime={Infinity} />));
  await host.answer([2]);
  expect(shown()).toBe("2");
});

test("readers share a request, which other sessions' events, the focus and the network leave alone", async () => {
  const host = engine();
  render(
    on(
      host,
      <>
        <Turns name="one" />
        <Turns name="two" />
      </>,
    ),
  );
  await host.answer([1]);
  expect([shown("one"), shown("two")]).toEqual(["1", "1"]);

  host.emit({ ...CHANGED, session: "2" });
  host.emit({ type: "settings" });
  for (const type of ["visibilitychange", "offline", "online"]) window.dispatchEvent(new Event(type));
  await nextTask();
  expect(host.requests).toEqual([]);
});

test("a frozen answer stays as it was read, and a live one is fetched again when the engine is back", async () => {
  const host = engine();
  render(on(host, <Turns name="frozen" isFrozen />));
  await host.answer([1]);
  host.emit(CHANGED);
  render(on(host, <Turns />));
  await host.answer([2]);
  host.restart();
  await host.answer([3]);
  expect([shown("frozen"), shown()]).toEqual(["1", "3"]);
});

test("a fresh answer is never that of a request which was already on its way", async () => {
  const host = engine();
  const query = engineQuery("list_builtin_turns", { session: "1" }, { connection: host.connection });
  const heard = [];
  const stop = subscribe(query, (turns) => heard.push(turns));
  const fresh = fetchFresh(query);
  await host.answer([1]);
  await host.answer([2]);
  expect(await fresh).toEqual([2]);
  expect(heard).toEqual([[1], [2]]);
  stop();
});
