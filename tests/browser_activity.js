// Runs in a tab before the dashboard does, and notes what is under way, so that a test waits just long enough.
(() => {
  const DEBOUNCE_MS = 250; // a timer up to this long may be holding back an edit
  const IGNORED_MS = 5000; // the server never answers a poll for a part of the page that has gone
  const timers = new Set();
  let [acted, asked, unansweredSince, uploads] = [false, false, null, 0];

  // Only the timers between an action and its run count. Later ones are for fading out.
  for (const type of ["pointerdown", "pointerup", "keydown", "input", "focusout"]) {
    addEventListener(type, () => (acted = true), true);
  }
  const { setTimeout: start, clearTimeout: stop } = window;
  window.setTimeout = (work, delay, ...rest) => {
    const timer = start(() => (timers.delete(timer), work(...rest)), delay);
    if (acted && !(delay > DEBOUNCE_MS)) timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (timers.delete(timer), stop(timer));

  // Streamlit's messages, by their protobuf tags: rerun_script, and an empty session_status_changed.
  const asksForRun = (bytes) => bytes[0] === 0x5a;
  const endsRun = (bytes) => bytes.length === 2 && bytes[0] === 0x4a;

  // While `window.wholeRuns()` is true the page gets a run's messages together, and so draws itself only once.
  window.WebSocket = class extends WebSocket {
    #held = [];
    constructor(...address) {
      super(...address);
      this.addEventListener("message", (event) => event.isTrusted && this.#receive(event));
    }
    #receive(event) {
      event.stopImmediatePropagation();
      this.#held.push(event.data);
      unansweredSince = null;
      asked &&= !endsRun(new Uint8Array(event.data));
      if (asked && window.wholeRuns?.()) return;
      for (const data of this.#held.splice(0)) this.dispatchEvent(new MessageEvent("message", { data }));
    }
    send(bytes) {
      if (asksForRun(bytes)) [acted, asked] = [false, true];
      else if (unansweredSince) asked = false;
      unansweredSince = performance.now();
      super.send(bytes);
    }
  };
  window.XMLHttpRequest = class extends XMLHttpRequest {
    send(upload) {
      uploads++;
      this.addEventListener("loadend", () => uploads--);
      super.send(upload);
    }
  };

  const find = (selector) => document.querySelector(selector);
  const busy = () =>
    ((unansweredSince ? performance.now() - unansweredSince < IGNORED_MS : asked) && "the server") ||
    (uploads && "an upload") ||
    (timers.size && "a timer") ||
    (!find("[data-testid=stApp][data-test-script-state=notRunning]") && "a run") ||
    (!find("[data-testid=stMain] h1, [data-testid=stException]") && "the title") ||
    find("[class*=st-key-working-], [data-testid=stSkeleton], [data-stale=true], .threshold-moving")?.className;

  // Resolves once the page has drawn, and nothing has been under way or has changed for `quiet` milliseconds.
  window.settled = async (quiet, patience) => {
    const began = performance.now();
    let active = began;
    const watch = new MutationObserver(() => (active = performance.now()));
    watch.observe(document, { childList: true, subtree: true });
    while (performance.now() - active < quiet) {
      if (performance.now() - began > patience) throw new Error(`The page is still busy with ${busy()}.`);
      await new Promise((resume) => start(resume, 20));
      if (busy()) active = performance.now();
    }
    watch.disconnect();
  };
})();
