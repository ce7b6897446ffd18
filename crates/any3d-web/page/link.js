// Calls to the server.

const token = new URLSearchParams(location.search).get("token");
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** The server answered, and said no. */
class Refusal extends Error {}

/** Longer than the server holds a call for news. A tunnel that has died gives no other sign. */
const STATE_TIMEOUT_MILLISECONDS = 30_000;

async function call(name, request) {
  const signal = name === "state" ? AbortSignal.timeout(STATE_TIMEOUT_MILLISECONDS) : null;
  const response = await fetch(`/${name}?token=${token}`, { method: "POST", body: JSON.stringify(request), signal });
  if (!response.ok) throw Object.assign(new Refusal(await response.text()), { status: response.status });
  return response;
}

const ask = async (name, request) => (await call(name, request)).json();

function notify(message) {
  Object.assign(byId("notice"), { textContent: message, hidden: !message });
}

/** A server that has gone is for `follow` to tell of. */
function report(error) {
  if (error instanceof Refusal) notify(error.message);
  else console.warn(error);
}

/** Calls `update` with each new state of the server. The server holds a call until there is one. */
async function follow(update) {
  for (let since = null; ; ) {
    while (document.hidden) await new Promise((resolve) => (document.onvisibilitychange = resolve));
    try {
      const state = await ask("state", { since });
      if (since === null) notify("");
      document.body.classList.remove("gone");
      await update(state, since === null);
      since = state.version;
      await pause(30);
    } catch (error) {
      report(error);
      document.body.classList.add("gone");
      if (!(error instanceof Refusal)) notify("The viewer has stopped, or cannot be reached.");
      // Another run has the port, and another token.
      if (error.status === 403) return;
      since = null;
      await pause(1500);
    }
  }
}
