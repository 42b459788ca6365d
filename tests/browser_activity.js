// Runs in a tab before the dashboard does, and notes what is under way, so that a test waits no longer than it must.
(() => {
  const DEBOUNCE_MS = 250; // a timer up to this long may be holding back an edit
  const timers = new Set();
  let [acted, asked, requests] = [false, false, 0];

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

  // In Streamlit's protocol a request for a run starts with field 11, and the end of a run ends with field 6.
  const asksForRun = (bytes) => bytes[0] === 0x5a;
  const endsRun = (bytes) => bytes.length < 80 && bytes.at(-2) === 0x30 && [0, 1, 3].includes(bytes.at(-1));
  window.WebSocket = class extends WebSocket {
    constructor(...address) {
      super(...address);
      this.addEventListener("message", ({ data }) => (asked &&= !endsRun(new Uint8Array(data))));
    }
    send(bytes) {
      if (asksForRun(bytes)) [acted, asked] = [false, true];
      super.send(bytes);
    }
  };
  window.XMLHttpRequest = class extends XMLHttpRequest {
    send(upload) {
      requests++;
      this.addEventListener("loadend", () => requests--);
      super.send(upload);
    }
  };

  const find = (selector) => document.querySelector(selector);
  const busy = () =>
    (asked && "a run") ||
    (requests && "an upload") ||
    (timers.size && "a timer") ||
    (!find("[data-testid=stApp][data-test-script-state=notRunning]") && "a script") ||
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
      await new Promise((resume) => start(resume, 15));
      if (busy()) active = performance.now();
    }
    watch.disconnect();
  };
})();
